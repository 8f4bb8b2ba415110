"""Writes the brief: all that a worker needs for its step."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from beeteam.engine import assignments
from beeteam.names import LEAD, PROBE_FRAGMENT, PROBE_STEP
from beeteam.run.conditions import to_confirm
from beeteam.run.recipe import Step
from beeteam.run.state import Run
from beeteam.store.runs import RunFolder
from beeteam.templating import fill

_TEMPLATE = Path(__file__).parent / "templates" / "brief.md.j2"
_EXAMPLES: dict[str, Any] = {
    "root_cause": "what is wrong and why it gives the symptom, or that you found no fault",
    "repro": "how to make it happen: the input or command, observed against expected",
    "verdict": "fixes_required",
    "document": "your full text, in Markdown",
    "timeline": [{"time": "ISO 8601, with its zone", "event": "what happened", "source": "where you saw it"}],
    "hypotheses": [{"claim": "a cause", "outcome": "survived, refuted or open", "reason": "the evidence that decided"}],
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
    if run.probe and step_id == PROBE_STEP:
        return _probe_question(run.probe.name)
    progress = run.steps[step_id]
    step = progress.step
    if step.scratch:
        folder.scratch(step_id).mkdir(parents=True, exist_ok=True)
    takers = assignments.takers(run, step_id)
    return fill(
        _TEMPLATE,
        run=run,
        step=step,
        name=progress.worker,
        role=run.role(step_id),
        root=run.recipe.base(folder.root),
        diff=folder.diff if folder.diff.exists() else None,
        writes=run.writes(step_id),
        takers=takers,
        bounds=assignments.bounds(takers) if takers else None,
        required=["status", "summary", *step.returns],
        lead=LEAD,
        checks=folder.load("checks") or {},
        scratch=folder.scratch(step_id) if step.scratch else None,
        questions=_questions(run, step_id),
        earlier=[
            (run.steps[name], _handoff_text(folder, run, name))
            for name in run.ancestors(step_id)
            if not run.steps[name].rounds
        ],
        example=json.dumps(_example(run, step, takers), indent=1),
    )


def _probe_question(name: str) -> str:
    return (
        f"Team: {name}\nStep: {PROBE_STEP}\n\n{PROBE_FRAGMENT} in what you already have in context. "
        "Quote the one line in that section's code block, exactly and with nothing else. If you have no such "
        f"section, say NONE, and do not guess. Send your answer to {LEAD} with SendMessage."
    )


def _example(run: Run, step: Step, takers: list[Step]) -> dict[str, Any]:
    summary = "your result in a few sentences, with what you could not check"
    example: dict[str, Any] = {"status": "done", "summary": summary, "flags": []}
    if run.needs_plan(step.id):
        return {**example, "plan": "the changes that you intend, file by file, and how you will test them"}
    if step.judges:
        return {"status": "done", "summary": "your reasons", "approved": True}
    if step.proof == "red" and "tests" not in run.recipe.gates:
        example["tests"] = {"command": "a command that runs only the new tests"}
    if takers:
        role: dict[str, Any] = (
            {"role": run.recipe.assignable[0]} if any(not (taker.role or taker.claim) for taker in takers) else {}
        )
        role.update({"owns": ["dir/file.ext", "other-dir/**"]} if run.recipe.may_write else {})
        example["assignments"] = [
            {"id": "short-name", **role, "task": "all that its worker needs to know", "after": []}
        ]
    if step.claim:
        example["messages"] = []
    if step.files:
        example["not_covered"] = []
    return {
        **example,
        **{
            name: _EXAMPLES[name]
            for name in _EXAMPLES
            if name in step.returns or (name == "findings" and not run.writes(step.id))
        },
    }


def _questions(run: Run, step_id: str) -> list[tuple[str, str]]:
    later = (progress.step for name, progress in run.steps.items() if step_id in run.ancestors(name))
    return [asked for step in later if step.id not in run.forced for asked in to_confirm(step.when, run.task)]


def _handoff_text(folder: RunFolder, run: Run, step_id: str) -> str:
    if not run.handed_off(step_id):
        return ""
    return json.dumps(folder.load(f"handoffs/{step_id}"), ensure_ascii=False)
