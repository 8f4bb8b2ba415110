"""A run's status, for programs and for people."""

from __future__ import annotations

from typing import Any

from beeteam.run import schedule
from beeteam.run.state import Run
from beeteam.store.runs import RunFolder
from beeteam.text import one_line


def status(folder: RunFolder, run: Run) -> dict[str, Any]:
    return {
        "run": run.name,
        "state": run.state,
        "recipe": run.plan.name,
        "backend": run.seat.backend,
        "result": run.result or None,
        "report": str(folder.report) if run.result else None,
        "steps": {name: _step(run, name) for name in run.steps},
    }


def _step(run: Run, name: str) -> dict[str, Any]:
    progress = run.steps[name]
    worker = run.workers.get(progress.worker)
    return {
        "state": schedule.step_state(run, name),
        "role": progress.step.role,
        "worker": worker.name if worker else None,
        "reason": progress.reason or None,
        "awaits_permission": (worker.awaits_permission or None) if worker else None,
    }


def status_text(status: dict[str, Any]) -> str:
    rows = [(name, step["state"], step["worker"] or "-", _remark(step)) for name, step in status["steps"].items()]
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    lines = ["  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in rows]
    ending = [f"Report: {status['report']}"] if status["report"] else []
    return "\n".join([f"{status['run']}: {status['state']}", *lines, *ending])


def _remark(step: dict[str, Any]) -> str:
    if step["awaits_permission"]:
        return one_line(f"waits for your permission: {step['awaits_permission']}", 100)
    return one_line(step["reason"] or "", 100)
