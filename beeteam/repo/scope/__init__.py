"""Works out the diff or the files that a run covers."""
