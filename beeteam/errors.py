"""The error that is meant for a person's eyes."""


class Refusal(Exception):
    """Says what is wrong, where, and what to do next. Shown without a traceback."""
