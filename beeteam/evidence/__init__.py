"""Handoffs, citation checks, merging findings and reports."""
