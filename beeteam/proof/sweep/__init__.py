"""Reads what a sweep prints, compares two states of the project by it, and groups what differs."""
