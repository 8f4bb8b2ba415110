"""Measures what the plugin costs. Run scripts/benchmark."""
