"""bee-team: code decides, models investigate."""

__version__ = "0.1.0"
