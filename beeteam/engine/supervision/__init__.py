"""Watches the workers: their starts, their faults, their cost and their ends."""
