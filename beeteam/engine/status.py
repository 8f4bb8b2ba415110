"""A run's status, for programs and for people."""

from __future__ import annotations

import time
from typing import Any

from beeteam.engine.supervision.budget import Spent, measure
from beeteam.run import schedule
from beeteam.run.claims import WorkCopy
from beeteam.run.gates import review_gates
from beeteam.run.state import Run, RunStep
from beeteam.store.runs import RunFolder
from beeteam.text import duration, one_line, table


def status(folder: RunFolder, run: Run) -> dict[str, Any]:
    """Returns the run's status as JSON data."""
    spent = measure(folder, run)
    return {
        "run": run.name,
        "state": run.state,
        "recipe": run.recipe.name,
        "driver": run.driver,
        "backend": run.session.backend,
        "result": run.result or None,
        "report": str(folder.report) if run.result else None,
        "tokens": spent.tokens,
        "lead_tokens": spent.lead,
        "cache_reads": spent.cached,
        "budget": run.settings.budget,
        "estimate": run.settings.estimate,
        "history": run.settings.history or None,
        "gates": review_gates(run),
        "notes": run.notes,
        "paused": run.paused or None,
        "retry_at": run.retry_at or None,
        "questions": [question.text for question in run.questions],
        "steps": {name: _step(run, name, spent) for name in run.visible_steps},
    }


def _step(run: Run, name: str, spent: Spent) -> dict[str, Any]:
    progress = run.steps[name]
    worker = run.workers.get(progress.worker)
    copy = WorkCopy("", "")
    if progress.copy and not progress.settled:
        copy = progress.copy
    awaited = worker.awaits_permission if worker else ""
    pid = 0
    if progress.state == "running":
        pid = progress.pid
    tokens, cached = spent.steps.get(name, (0, 0))
    return {
        "state": schedule.step_state(run, name),
        "role": progress.step.role,
        "worker": worker.name if worker else None,
        "seconds": _seconds(progress),
        "tokens": tokens,
        "cache_reads": cached,
        "reason": progress.reason or None,
        "workdir": copy.path or None,
        "basedir": copy.basedir or None,
        "outcome": progress.outcomes.get(progress.step.lane) or None,
        "pid": pid or None,
        "awaits_permission": awaited or None,
    }


def _seconds(progress: RunStep) -> float | None:
    if not progress.started:
        return None
    ended = progress.ended or time.time()
    return round(ended - progress.started, 1)


def status_text(status: dict[str, Any]) -> str:
    """Returns a table of the steps and a few lines on the run, from what `status` gives."""
    rows = [("step", "state", "worker", "time", "tokens", "cache reads", "")]
    rows += [_row(name, step) for name, step in status["steps"].items()]
    history = ""
    if status["history"]:
        history = f" ({status['history']})"
    lines = [
        f"{status['run']}: {status['state']}",
        table([*rows], indent="  "),
        f"Tokens: {status['tokens']:,} of a budget of {status['budget']:,}, of which the lead used "
        f"{status['lead_tokens']:,}. Estimate: {status['estimate']:,}{history}.",
        *(f"Gate {name}: {gate['state']}" for name, gate in status["gates"].items()),
        *(f"Waits for your answer: {one_line(question, 200)}" for question in status["questions"]),
    ]
    if status["state"] == "paused":
        lines.append("Go on with /team:resume, or end it with /team:cancel.")
    if status["report"]:
        lines.append(f"Report: {status['report']}")
    return "\n".join(lines)


def _row(name: str, step: dict[str, Any]) -> tuple[str, str, str, str, str, str, str]:
    remark = step["reason"] or ""
    if step["awaits_permission"]:
        remark = f"waits for your permission: {step['awaits_permission']}"
    took = "-" if step["seconds"] is None else duration(step["seconds"])
    worker = tokens = cache_reads = "-"
    if step["worker"]:
        worker = step["worker"]
        tokens = f"{step['tokens']:,}"
        cache_reads = f"{step['cache_reads']:,}"
    return name, step["state"], worker, took, tokens, cache_reads, one_line(remark, 100)
