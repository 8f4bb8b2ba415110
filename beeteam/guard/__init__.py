"""The guards on every tool call. They import only the standard library, and little of it, to start quickly."""
