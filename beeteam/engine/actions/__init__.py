"""The steps that the engine runs with no model: one file for each value of `run` in a recipe."""
