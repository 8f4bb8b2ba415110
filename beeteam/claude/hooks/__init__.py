"""Acts on the client's events that change a run."""
