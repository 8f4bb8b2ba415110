"""`bee-team runs`: lists the project's runs."""

from __future__ import annotations

import json
import sys
import time
from argparse import Namespace

from beeteam.cli.selection import project_root
from beeteam.run.state import Run
from beeteam.store import runs
from beeteam.text import one_line, table


def list_runs(options: Namespace) -> None:
    """Prints the project's runs, newest first, and names on stderr those that cannot be read."""
    folders = runs.all_runs(project_root())
    readable = [run for _, run in runs.readable(folders)]
    readable.sort(key=lambda run: -run.opened)
    unreadable = {folder.name for folder in folders} - {run.name for run in readable}
    for name in sorted(unreadable):
        print(f"{name} is left out, since its log cannot be read.", file=sys.stderr)
    if options.json:
        print(json.dumps({"runs": [_as_json(run) for run in readable]}, indent=2))
    else:
        print(table([_as_row(run) for run in readable]) or "There is no run yet.")


def _as_json(run: Run) -> dict[str, str | None]:
    return {
        "run": run.name,
        "recipe": run.recipe.name,
        "opened": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(run.opened)),
        "state": run.state,
        "result": run.result or None,
        "task": run.task,
    }


def _as_row(run: Run) -> tuple[str, ...]:
    opened = time.strftime("%H:%M", time.localtime(run.opened))
    return run.name, opened, run.result or run.state, one_line(run.task, 60)
