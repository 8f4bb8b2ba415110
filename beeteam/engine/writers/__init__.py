"""The engine's own checks of work that is written into the project."""
