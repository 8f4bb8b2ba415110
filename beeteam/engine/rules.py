"""Works out what the guards need, so that they read one small file and never the log.

The file also marks the run as open: without one, hooks leave before Python starts.
"""

from __future__ import annotations

from typing import Any

from beeteam.run import schedule
from beeteam.run.state import Run, Worker
from beeteam.store import files
from beeteam.store.runs import FORMAT, RunFolder


def publish(folder: RunFolder, run: Run) -> None:
    if run.closed:
        folder.marker.unlink(missing_ok=True)
        return
    rules = _rules(folder, run)
    if files.read_json(folder.marker) != rules:
        files.write_json(folder.marker, rules)


def _rules(folder: RunFolder, run: Run) -> dict[str, Any]:
    workers = dict(run.workers)
    if not run.seat.session:  # Driven by hand: workers start with no hook to see it.
        for step, progress in run.steps.items():
            workers.setdefault(progress.worker, Worker(progress.worker, step, "", step, released=progress.settled))
    return {
        "format": FORMAT,
        "run": run.name,
        "session": run.seat.session,
        "lead_held": run.state == "running" and not run.lead.user_turn,
        "prompted_in": run.lead.prompted_in,
        "probe_deadline": schedule.probe_deadline(run),
        "workers": {name: _worker_rules(folder, run, worker) for name, worker in workers.items()},
    }


def _worker_rules(folder: RunFolder, run: Run, worker: Worker) -> dict[str, Any]:
    rules: dict[str, Any] = {
        "step": worker.step,
        "team": run.name,
        "agent_id": worker.agent_id,
        "session": worker.session,
        "finished": worker.released or worker.ended,
        "awaits_permission": bool(worker.awaits_permission),
        "tools": [],
        "scratch": "",
    }
    if worker.step not in run.steps:  # the probe
        return {**rules, "team": worker.name}
    scratch = str(folder.scratch(worker.step)) if run.steps[worker.step].step.scratch else ""
    return {**rules, "tools": run.role(worker.step).tools, "scratch": scratch}
