"""Ends a run: its proof, its report, its patch, and what may follow."""
