"""The lead driver: the session's own model starts the workers, from bee-next blocks."""
