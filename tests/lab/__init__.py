"""Runs the published Claude Code against a scripted model on loopback."""
