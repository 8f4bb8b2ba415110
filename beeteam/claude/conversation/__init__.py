"""Takes a run's task from the user's conversation."""
