"""Shows that a copy is equal to the project, before a token is spent, and finds what it lacks."""
