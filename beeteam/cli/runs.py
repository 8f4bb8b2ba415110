"""`bee-team runs`: lists the project's runs."""

from __future__ import annotations

import json
import sys
import time
from argparse import Namespace

from beeteam.cli.selection import project_root
from beeteam.store import runs
from beeteam.text import one_line, table


def list_runs(options: Namespace) -> None:
    found = sorted((run for _, run in runs.readable(runs.all_runs(project_root()))), key=lambda run: -run.opened)
    listed = [
        {
            "run": run.name,
            "recipe": run.recipe.name,
            "opened": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(run.opened)),
            "state": run.state,
            "result": run.result or None,
            "task": run.task,
        }
        for run in found
    ]
    for name in sorted({folder.name for folder in runs.all_runs(project_root())} - {run.name for run in found}):
        print(f"{name} is left out, since its log cannot be read.", file=sys.stderr)
    if options.json:
        print(json.dumps({"runs": listed}, indent=2))
        return
    rows: list[tuple[str, ...]] = [
        (run.name, time.strftime("%H:%M", time.localtime(run.opened)), run.result or run.state, one_line(run.task, 60))
        for run in found
    ]
    print(table(rows) or "There is no run yet.")
