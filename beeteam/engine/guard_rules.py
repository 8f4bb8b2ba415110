"""Works out what the guards need, so that they read one small file and never the log.

The file also marks the run as open: without one, hooks leave before Python starts.
"""

from __future__ import annotations

import json
from typing import Any

from beeteam.run import ownership
from beeteam.run.claims import WorkCopy
from beeteam.run.state import Run
from beeteam.run.worker import Worker, WorkerState
from beeteam.store import approvals, files
from beeteam.store.runs import FORMAT, RunFolder

# For the reviewers of a fork's code, if that may not be run.
_ONLY_READING = [
    "Read",
    "Grep",
    "Glob",
    *(f"Bash({words}:*)" for words in ("cd", "cat", "git log", "git show", "git diff")),
]


def publish(folder: RunFolder, run: Run) -> None:
    """Writes the run's rules if they have changed, and deletes them once the run is closed."""
    if run.closed:
        folder.marker.unlink(missing_ok=True)
        return
    rules = json.dumps(_rules(folder, run)).encode()
    if not folder.marker.exists() or folder.marker.read_bytes() != rules:
        files.replace(folder.marker, rules)


def metered(run: Run) -> list[str]:
    """Returns the transcripts whose growth the run pays for."""
    if run.result:
        return []
    transcripts = [path for worker in run.workers.values() for path in worker.transcripts]
    if run.state == "running" and run.abilities.works_through_lead:
        return [run.session.transcript, *transcripts]
    return transcripts


def _hides_workers(run: Run) -> bool:
    """An old client may not say who calls, and then a worker's call would be taken for the lead's."""
    return run.session.makes_team and not any(worker.agent_id or worker.session for worker in run.workers.values())


def _restricts_lead(run: Run) -> bool:
    return run.abilities.works_through_lead and run.state == "running" and not _hides_workers(run)


def _approved_suite(folder: RunFolder, run: Run) -> str:
    suite = run.settings.proof.suite or run.recipe.gates.get("tests")
    if suite and any(approvals.approved(place, suite.run) for place in (folder.root, folder.path)):
        return suite.run
    return ""


def _owners(run: Run) -> list[dict[str, Any]]:
    """Returns the writers that own files. Those at work come first, since a message can reach them."""
    owning = [
        progress for step, progress in run.steps.items() if progress.step.owns and progress.worker and run.writes(step)
    ]
    return [
        {
            "worker": owner.worker,
            "step": owner.step.id,
            "at_work": owner.state == "running",
            "owns": ownership.compiled(owner.step.owns),
        }
        for owner in sorted(owning, key=lambda progress: progress.state != "running")
    ]


def _workers(run: Run) -> dict[str, Worker]:
    """Returns the run's workers. By hand they start with no hook to see it, so each step's counts as started."""
    workers = dict(run.workers)
    if run.session.id:
        return workers
    for step, progress in run.steps.items():
        if progress.worker:
            state: WorkerState = "ended" if progress.settled else "working"
            workers.setdefault(progress.worker, Worker(progress.worker, step, "", step, state=state))
    return workers


def _rules(folder: RunFolder, run: Run) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "run": run.name,
        "driver": run.driver,
        "session": run.session.id,
        "hides_workers": _hides_workers(run),
        "pid": run.session.pid,
        "suite": _approved_suite(folder, run),
        "takes_turns": not run.settings.proof.parallel,
        "base": str(run.recipe.base(folder.root)),
        "has_writers": run.has_writers,
        "frozen": run.frozen,
        "owners": _owners(run),
        "lead_held": _restricts_lead(run),
        "budget": run.settings.budget,
        "metered": metered(run),
        "workers": {name: _worker_rules(folder, run, worker) for name, worker in _workers(run).items()},
    }


def _worker_rules(folder: RunFolder, run: Run, worker: Worker) -> dict[str, Any]:
    rules: dict[str, Any] = {
        "step": worker.step,
        "team": run.name,
        "agent_id": worker.agent_id,
        "session": worker.session,
        "transcripts": worker.transcripts,
        "finished": not (worker.needed and worker.present),
        "awaits_permission": bool(worker.awaits_permission),
        "tools": [],
        "deny": [],
        "ask": [],
        "subagents": False,
        "writes": False,
        "needs_plan": False,
        "owns": [],
        "scratch": "",
    }
    if worker.step not in run.steps:  # the probe
        return {**rules, "team": worker.name}
    progress = run.steps[worker.step]
    role = run.role(worker.step)
    copy = progress.copy or WorkCopy("", "")
    if progress.step.scratch:
        rules["scratch"] = str(folder.scratch(worker.step))
    if worker.needed:
        rules["owns"] = [ownership.compiled(patterns) for patterns in run.owns(worker.step)]
    return {
        **rules,
        "tools": role.tools if run.may_run_code else _ONLY_READING,
        "deny": [*role.disallowed, *role.permission.get("deny", [])],
        "ask": role.permission.get("ask", []),
        "subagents": role.subagents,
        "writes": run.writes(worker.step),
        "needs_plan": run.needs_plan(worker.step),
        "watched": bool(progress.unread or progress.awaits),
        "workdir": copy.path,
        "basedir": copy.basedir,
        "shared": copy.shared,
        "copy_env": copy.env,
    }
