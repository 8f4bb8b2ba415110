"""Writes the brief: all that a worker needs for its step."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from beeteam.names import LEAD
from beeteam.run.conditions import to_confirm
from beeteam.run.state import Run
from beeteam.store.runs import RunFolder
from beeteam.templating import fill

_TEMPLATE = Path(__file__).parent / "templates" / "brief.md.j2"
_EXAMPLES: dict[str, Any] = {
    "root_cause": "what is wrong and why it gives the symptom, or that you found no fault",
    "repro": "how to make it happen: the input or command, observed against expected",
    "verdict": "fixes_required",
    "findings": [
        {
            "title": "the fault in one line",
            "severity": "high",
            "category": "bug",
            "detail": "why it matters",
            "fix": "the change to make",
            "evidence": [
                {"path": "dir/file.ext", "line": 12, "quote": "that line, copied exactly"},
                {"command": "a command that you ran", "output": "the part of its output that shows the fault"},
            ],
        }
    ],
}


def write_brief(folder: RunFolder, run: Run, step_id: str) -> str:
    progress = run.steps[step_id]
    step = progress.step
    if step.scratch:
        folder.scratch(step_id).mkdir(parents=True, exist_ok=True)
    example = {
        "status": "done",
        "summary": "your result in a few sentences, with what you could not check",
        "flags": [],
    }
    example.update({name: _EXAMPLES[name] for name in _EXAMPLES if name in step.returns or name == "findings"})
    return fill(
        _TEMPLATE,
        run=run,
        step=step,
        name=progress.worker,
        role=run.role(step_id),
        root=folder.root,
        lead=LEAD,
        scratch=folder.scratch(step_id) if step.scratch else None,
        questions=_questions(run, step_id),
        earlier=[(run.steps[name], _handoff_text(folder, run, name)) for name in run.ancestors(step_id)],
        example=json.dumps(example, indent=1),
    )


def _questions(run: Run, step_id: str) -> list[tuple[str, str]]:
    later = (progress.step for name, progress in run.steps.items() if step_id in run.ancestors(name))
    return [asked for step in later if step.id not in run.forced for asked in to_confirm(step.when, run.task)]


def _handoff_text(folder: RunFolder, run: Run, step_id: str) -> str:
    if run.steps[step_id].state != "done":
        return ""
    return json.dumps(folder.load(f"handoffs/{step_id}"), ensure_ascii=False)
