"""bee-team: code decides, models investigate."""

__version__ = "0.2.0"
