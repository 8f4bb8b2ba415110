"""The commands that only look at runs."""

from __future__ import annotations

import json
import sys
import time
from argparse import Namespace

from beeteam.cli.selection import chosen_run, project_root
from beeteam.engine import status as run_status
from beeteam.engine import subjects
from beeteam.engine.live import changing
from beeteam.errors import Refusal
from beeteam.store import runs
from beeteam.text import one_line, table

_CLEAR_SCREEN = "\x1b[H\x1b[2J"


def status(options: Namespace) -> None:
    folder = runs.choose(project_root(), options.run)
    if folder is None:
        print(json.dumps({"run": None, "state": "none", "steps": {}}) if options.json else "There is no run yet.")
    elif options.watch:
        _watch(folder)
    else:
        if folder.marker.exists() and folder.read().head:
            with changing(folder) as live:
                subjects.follow_tip(live, online=False)
        found = run_status.status(folder, folder.read())
        print(json.dumps(found, indent=2) if options.json else run_status.status_text(found))


def _watch(folder: runs.RunFolder) -> None:
    shown = ""
    while True:
        found = run_status.status(folder, folder.read())
        if shown != (shown := run_status.status_text(found)):
            print(_CLEAR_SCREEN * sys.stdout.isatty() + shown, flush=True)
        if found["result"]:
            return
        time.sleep(1)


def list_runs(options: Namespace) -> None:
    found = sorted((run for _, run in runs.readable(runs.all_runs(project_root()))), key=lambda run: -run.opened)
    listed = [
        {
            "run": run.name,
            "recipe": run.plan.name,
            "opened": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(run.opened)),
            "state": run.state,
            "result": run.result or None,
            "task": run.task,
        }
        for run in found
    ]
    if options.json:
        print(json.dumps({"runs": listed}, indent=2))
        return
    rows: list[tuple[str, ...]] = [
        (run.name, time.strftime("%H:%M", time.localtime(run.opened)), run.result or run.state, one_line(run.task, 60))
        for run in found
    ]
    print(table(rows) or "There is no run yet.")


def report(options: Namespace) -> None:
    reported = [folder for folder in runs.all_runs(project_root()) if folder.report.exists()]
    folder = reported[-1] if reported and not options.run else chosen_run(options)
    if not folder.report.exists():
        raise Refusal(f"{folder.name} has no report yet. See: bee-team status. For a partial one: bee-team cancel")
    if options.format == "md":
        print(folder.report.read_text(encoding="utf-8"), end="")
        return
    # These load pydantic and Jinja, which the other views do without.
    from beeteam.evidence.formats import formatted
    from beeteam.evidence.report import Report

    stored = folder.load("report")
    if not stored:
        raise Refusal(f"{folder.path / 'report.json'} is gone, so this report can be had only with --format md.")
    print(formatted(Report.model_validate(stored), options.format), end="")
