"""`bee-team note`: passes a hint to running workers and to every later brief."""

from __future__ import annotations

import sys
from argparse import Namespace

from beeteam.cli.selection import chosen_run, read_stdin
from beeteam.engine import steering
from beeteam.engine.transaction import changing


def note(options: Namespace) -> None:
    text = " ".join(options.text) or ("" if sys.stdin.isatty() else read_stdin(4 * steering.MAX_NOTE))
    with changing(chosen_run(options)) as live:
        print(steering.note(live, text))
