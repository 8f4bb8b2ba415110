"""The commands that only look at runs."""

from __future__ import annotations

import json
from argparse import Namespace

from beeteam.cli.selection import project_root
from beeteam.engine import status as run_status
from beeteam.store import runs


def status(options: Namespace) -> None:
    folder = runs.choose(project_root(), options.run)
    if folder is None:
        print(json.dumps({"run": None, "state": "none", "steps": {}}) if options.json else "There is no run yet.")
        return
    found = run_status.status(folder, folder.read())
    print(json.dumps(found, indent=2) if options.json else run_status.status_text(found))
