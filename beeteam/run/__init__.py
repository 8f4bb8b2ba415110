"""The state machine: values in, values out, with no I/O and nothing of Claude Code."""
