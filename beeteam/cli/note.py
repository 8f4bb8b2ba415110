"""`bee-team note`: passes a hint to running workers and to every later brief."""

from __future__ import annotations

import sys
from argparse import Namespace

from beeteam.cli.selection import chosen_run, read_stdin
from beeteam.engine import steering
from beeteam.engine.transaction import changing


def note(options: Namespace) -> None:
    """Adds a note to the run, from the arguments or else from stdin."""
    text = " ".join(options.text)
    if not text and not sys.stdin.isatty():
        text = read_stdin(4 * steering.MAX_NOTE)  # A character takes up to four bytes.
    with changing(chosen_run(options)) as live:
        print(steering.note(live, text))
