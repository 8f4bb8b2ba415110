"""A run's status, for programs and for people."""

from __future__ import annotations

import time
from typing import Any

from beeteam.engine.supervision.budget import Spent, measure
from beeteam.run import schedule
from beeteam.run.gates import review_gates
from beeteam.run.state import Run
from beeteam.store.runs import RunFolder
from beeteam.text import duration, one_line, table


def status(folder: RunFolder, run: Run) -> dict[str, Any]:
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
    copy = None if progress.settled else progress.copy
    tokens, cached = spent.steps.get(name, (0, 0))
    return {
        "state": schedule.step_state(run, name),
        "role": progress.step.role,
        "worker": worker.name if worker else None,
        "seconds": round((progress.ended or time.time()) - progress.started, 1) if progress.started else None,
        "tokens": tokens,
        "cache_reads": cached,
        "reason": progress.reason or None,
        "workdir": (copy and copy.path) or None,
        "basedir": (copy and copy.basedir) or None,
        "outcome": progress.outcomes.get(progress.step.lane) or None,
        "pid": progress.pid if progress.state == "running" and progress.pid else None,
        "awaits_permission": (worker.awaits_permission or None) if worker else None,
    }


def status_text(status: dict[str, Any]) -> str:
    rows = [("step", "state", "worker", "time", "tokens", "cache reads", "")]
    rows += [_row(name, step) for name, step in status["steps"].items()]
    history = f" ({status['history']})" if status["history"] else ""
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
    return "\n".join(lines + ([f"Report: {status['report']}"] if status["report"] else []))


def _row(name: str, step: dict[str, Any]) -> tuple[str, str, str, str, str, str, str]:
    waits = step["awaits_permission"] and f"waits for your permission: {step['awaits_permission']}"
    spent = [f"{step[key]:,}" if step["worker"] else "-" for key in ("tokens", "cache_reads")]
    took = "-" if step["seconds"] is None else duration(step["seconds"])
    return (
        name,
        step["state"],
        step["worker"] or "-",
        took,
        spent[0],
        spent[1],
        one_line(waits or step["reason"] or "", 100),
    )
