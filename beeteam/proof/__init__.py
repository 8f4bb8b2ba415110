"""Runs commands and tests, and says what their results prove."""
