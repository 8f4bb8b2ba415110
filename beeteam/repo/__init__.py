"""The user's project: its files, git and GitHub."""
