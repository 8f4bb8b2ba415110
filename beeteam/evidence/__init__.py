"""Handoffs, the verifying of their evidence, and the merging of findings."""
