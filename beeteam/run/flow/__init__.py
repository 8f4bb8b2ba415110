"""The rules that `schedule` applies: when a step runs, how it fans out, and when it is done again."""
