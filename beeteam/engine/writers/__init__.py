"""The engine's own tests of work that is written into the project."""
