"""The bee-team command."""
