"""Reads YAML frontmatter and JSON as people write them, and finds the line of a key."""
