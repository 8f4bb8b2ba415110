"""`bee-team status`: shows each step's state."""

from __future__ import annotations

import json
import sys
import time
from argparse import Namespace

from beeteam.cli.selection import project_root
from beeteam.engine import review_tip
from beeteam.engine import status as run_status
from beeteam.engine.transaction import changing
from beeteam.store import runs

_CLEAR_SCREEN = "\x1b[H\x1b[2J"


def status(options: Namespace) -> None:
    """Prints the state of the chosen run, once or with --watch until it ends."""
    folder = runs.choose(project_root(), options.run)
    if folder is None:
        print(json.dumps({"run": None, "state": "none", "steps": {}}) if options.json else "There is no run yet.")
    elif options.watch:
        _watch(folder)
    else:
        if folder.marker.exists() and folder.read().head:
            with changing(folder) as live:
                review_tip.follow_tip(live, online=False)
        view = run_status.status(folder, folder.read())
        print(json.dumps(view, indent=2) if options.json else run_status.status_text(view))


def _watch(folder: runs.RunFolder) -> None:
    on_screen = ""
    while True:
        view = run_status.status(folder, folder.read())
        text = run_status.status_text(view)
        if text != on_screen:
            if sys.stdout.isatty():
                print(_CLEAR_SCREEN, end="")
            print(text, flush=True)
            on_screen = text
        if view["result"]:
            return
        time.sleep(1)
