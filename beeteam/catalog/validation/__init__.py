"""Finds the errors and warnings in an assembled recipe, and in an agent file."""
