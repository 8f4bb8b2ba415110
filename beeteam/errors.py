"""The error that is meant for a person's eyes."""


class Refusal(Exception):
    """Says what is wrong, where, and what to do next. Shown without a traceback."""


class CannotRun(Exception):
    """Says why a command could not be run, which proves and refutes nothing."""


class CopyNotReady(CannotRun):
    """Says why a copy could not be made ready, so that no command at all can be run in it."""
