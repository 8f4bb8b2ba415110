"""Finds test runners, and reads their results."""
