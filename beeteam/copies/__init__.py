"""Copies of the project, in which its commands work and cannot disturb the user."""
