"""The words and numbers of the live view. module/view.tsx lays them out."""

from __future__ import annotations

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from beeteam.claude.module.channel import Message
from beeteam.engine.status import status
from beeteam.run import estimate
from beeteam.run.state import Run
from beeteam.store.runs import RunFolder
from beeteam.text import duration, one_line

_MARKS = {
    "waiting": ("○", "inactive"),
    "ready": ("○", "inactive"),
    "if needed": ("·", "inactive"),
    "running": ("●", "claude"),
    "done": ("✓", "success"),
    "skipped": ("-", "inactive"),
    "failed": ("✗", "error"),
}
_ENGINE_WORK = {
    "rehearse": "trying the tests in a copy",
    "baseline": "running the tests as they are",
    "bugs": "reading the bugs",
    "checks": "running the checks and the tests",
    "change": "testing the change",
    "bisect": "looking for the commit that brought the bug",
    "stack": "proving the patches together",
}
_NEEDS_USER = ("!", "warning")
_ROLE_COLORS = {"purple": "#af87ff", "orange": "#ff8700", "pink": "#ff87af"}  # The terminal knows the others by name.
_SUBJECTS = ("command", "file_path", "notebook_path", "pattern", "url", "query", "description")
_BAND_LINES = 3


def activity(call: Mapping[str, Any], *folders: Path | str) -> str:
    """Returns a tool call in a few words, with paths given from the first of the folders that they lie in."""
    arguments = call["input"] if isinstance(call.get("input"), dict) else {}
    subject = next((str(arguments[key]) for key in _SUBJECTS if key in arguments), "")
    for folder in filter(None, folders):
        subject = subject.replace(f"{folder}/", "")
    return one_line(f"{call['name'].rpartition('__')[2]} {subject}", 120)


def view(folder: RunFolder, run: Run, activities: Mapping[str, str], cost: str = "") -> Message | None:
    """Returns the view, or None once the run has its report. `activities` has what each worker did last."""
    if run.result:
        return None
    summary = status(folder, run)
    steps = {name: step for name, step in summary["steps"].items() if not run.children(name)}
    _mark_unlikely(run, steps)
    rows = {name: _row(run, name, step, activities) for name, step in steps.items()}
    states = [step["state"] for step in steps.values() if step["state"] not in ("skipped", "if needed")]
    totals = [
        f"{states.count('done')} of {len(states)} steps done",
        duration(time.time() - run.opened),
        f"{_short(summary['tokens'])} of {_short(summary['budget'])} tokens",
    ]
    busy = [f"{name}: {rows[name]['doing']}" for name, step in steps.items() if step["state"] == "running"]
    if len(busy) > _BAND_LINES:
        busy[_BAND_LINES - 1 :] = [f"and {len(busy) - _BAND_LINES + 1} more"]
    pause = _pause(run)
    title = run.recipe.name
    if run.task:
        title += f": {run.task}"
    return {
        "title": one_line(title, 200),
        "rows": list(rows.values()),
        "totals": " · ".join(filter(None, [*totals, cost])),
        "footer": pause or "/team:note TEXT to steer · /team:cancel to stop",
        "now": [pause] if pause else busy,
    }


def _mark_unlikely(run: Run, steps: Mapping[str, dict[str, Any]]) -> None:
    """Changes the state of each waiting step that the estimate does not expect to run."""
    expected = {step.id for step in estimate.expected_steps(run.recipe, run.task, run.forced)}
    unlikely = {step.id for step in run.recipe.steps} - expected
    for name in unlikely & steps.keys():
        if steps[name]["state"] == "waiting":
            steps[name]["state"] = "skipped" if name in run.forced else "if needed"


def _row(run: Run, name: str, step: Mapping[str, Any], activities: Mapping[str, str]) -> Message:
    mark, color = _MARKS[step["state"]]
    doing = _doing(run, name, step, activities)
    if step["state"] == "running":
        color = _role_color(run, name) or color
    if step["awaits_permission"]:
        mark, color = _NEEDS_USER
        doing = f"needs your permission: {step['awaits_permission']}"
    elif any(question.step == name for question in run.questions):
        mark, color = _NEEDS_USER
        doing = "needs your answer"
    return {
        "mark": mark,
        "color": color,
        "step": name,
        "doing": one_line(doing, 200),
        "time": "" if step["seconds"] is None else duration(step["seconds"]),
        "tokens": _short(step["tokens"]) if step["tokens"] else "",
    }


def _doing(run: Run, name: str, step: Mapping[str, Any], activities: Mapping[str, str]) -> str:
    """Returns what a running step is doing, or why another does not run."""
    state: str = step["state"]
    if state in ("skipped", "if needed"):
        return state
    if state == "failed":
        return step["reason"] or state
    if state != "running":
        return ""
    worker = run.workers.get(step["worker"])
    if worker and worker.state == "parked":
        return "waits"
    return activities.get(step["worker"]) or _ENGINE_WORK.get(run.steps[name].step.action, "working")


def _role_color(run: Run, step: str) -> str:
    """The client ignores an agent's color, and picks a teammate's itself."""
    if not run.steps[step].step.role:
        return ""
    name = run.role(step).color.lower()
    return _ROLE_COLORS.get(name, name)


def _pause(run: Run) -> str:
    if run.retry_at:
        return f"Paused: the provider is busy. Trying again in {duration(max(0, run.retry_at - time.time()))}."
    if run.over_budget:
        return "The budget is spent. /team:resume --budget N goes on, /team:cancel ends it."
    if run.questions and not run.announced:
        return "Waits for your answer."
    if run.paused:
        return "Paused. /team:resume goes on, /team:cancel ends it."
    return ""


def _short(tokens: int) -> str:
    if tokens >= 999_500:
        return f"{tokens / 1e6:.3g}m"
    if tokens >= 1000:
        return f"{tokens / 1e3:.3g}k"
    return str(tokens)
