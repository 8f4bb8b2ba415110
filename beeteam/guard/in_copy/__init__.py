"""The guards of a worker that has a copy of the project."""
