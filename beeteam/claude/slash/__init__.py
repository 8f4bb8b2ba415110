"""The /team: commands."""
