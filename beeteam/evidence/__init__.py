"""Handoffs, the checks of their citations and commands, and the merging of findings."""
