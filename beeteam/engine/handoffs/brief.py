"""Writes the brief: all that a worker needs for its step, and no more."""

from __future__ import annotations

import json
import re
from pathlib import Path

from beeteam.engine import review_tip
from beeteam.engine.actions.change import verdicts as change_verdicts
from beeteam.engine.actions.verdict import stored_verdict
from beeteam.engine.handoffs import assignments, contract, findings, stored_handoffs
from beeteam.engine.handoffs.patch_text import shown_diff
from beeteam.engine.states import States
from beeteam.names import LEAD, PROBE_FRAGMENT, PROBE_STEP
from beeteam.proof import manifests
from beeteam.report.proof import Proof
from beeteam.run.events import UNREADABLE
from beeteam.run.flow import messaging
from beeteam.run.flow.conditions import to_confirm
from beeteam.run.recipe import Step
from beeteam.run.rehearsal import Rehearsal
from beeteam.run.state import Run, RunStep
from beeteam.store import approvals, side_files
from beeteam.store.runs import RunFolder, Unreadable
from beeteam.templating import fill

_TEMPLATE = Path(__file__).parent / "templates" / "brief.md.j2"
_NEXT_TASK = _TEMPLATE.with_name("next_task.md.j2")


def write_brief(folder: RunFolder, run: Run, step_id: str) -> str:
    """Returns the brief of the step's worker, and makes its scratch folder if it has one."""
    if run.probe and step_id == PROBE_STEP:
        return _probe_question(run.probe.name)
    progress = run.steps[step_id]
    step = progress.step
    copy = None
    if progress.copy and progress.copy.path:
        copy = progress.copy
    scratch = None if copy else _make_scratch(folder, step)
    takers = assignments.takers(run, step_id)
    return fill(
        _TEMPLATE,
        run=run,
        step=step,
        progress=progress,
        name=progress.worker,
        role=run.role(step_id),
        root=run.recipe.base(folder.root),
        task=run.bugs[step.lane].task if step.lane in run.bugs else run.task,
        copy=copy,
        python=manifests.interpreter(run.recipe.base(folder.root)),
        diff=_diff_file(folder, run, step_id),
        patch=_patch(folder, run, step_id),
        writes=run.writes(step_id),
        takers=takers,
        bounds=assignments.bounds(takers) if takers else None,
        lead=LEAD,
        has_colleagues=bool(messaging.colleagues(run, step_id)),
        own_handoff=_handoff_text(folder, run, step_id) if progress.recalled else "",
        scratch=scratch,
        questions=_questions(run, step_id),
        earlier=_earlier_handoffs(folder, run, step_id),
        verdict=stored_verdict(folder, step.lane) if run.lane_claims(step.lane) else None,
        found=findings.so_far(folder, run, step.lane),
        checks=side_files.GATE_RESULTS.read(folder) or {},
        rehearsal=side_files.REHEARSAL.read(folder) or Rehearsal(),
        examined=_examined(folder, run, step_id),
        prefixes=approvals.prefixes(folder.path),
        skills=_skills(run, step_id),
        fields=contract.fields(run, step_id),
        requirement=contract.requirement(run, step_id),
        takes_checks=contract.takes_checks(run, step_id),
        flags=contract.useful_flags(run, step_id),
        example=json.dumps(contract.example(run, step_id), ensure_ascii=False),
    )


def write_next_task(folder: RunFolder, run: Run, step_id: str) -> str:
    """Writes what a peer needs for another task, beyond the brief that it has."""
    progress = run.steps[step_id]
    waited_for = [
        run.steps[name] for name in progress.step.after if run.steps[name].step.parent == progress.step.parent
    ]
    return fill(
        _NEXT_TASK,
        run=run,
        step=progress.step,
        progress=progress,
        scratch=_make_scratch(folder, progress.step),
        earlier=[(other, _handoff_text(folder, run, other.step.id)) for other in waited_for],
        own_handoff="",
        questions=[],
        verdict=None,
    )


def _make_scratch(folder: RunFolder, step: Step) -> Path | None:
    if not step.scratch:
        return None
    scratch = folder.scratch(step.id)
    scratch.mkdir(parents=True, exist_ok=True)
    return scratch


def _earlier_handoffs(folder: RunFolder, run: Run, step_id: str) -> list[tuple[RunStep, str]]:
    """Returns each worker's step that this one is told of, with its handoff. A blind step is told of none."""
    progress = run.steps[step_id]
    if progress.step.blind:
        return []
    names = dict.fromkeys([*run.ancestors(step_id), *progress.informed_by])
    of_workers = [name for name in names if not (run.steps[name].rounds or run.steps[name].step.action)]
    return [(run.steps[name], _handoff_text(folder, run, name)) for name in of_workers]


def _probe_question(name: str) -> str:
    return (
        f"Team: {name}\nStep: {PROBE_STEP}\n\n{PROBE_FRAGMENT} in what you already have in context. "
        "Quote the one line in that section's code block, exactly and with nothing else. If you have no such "
        f"section, say NONE, and do not guess. Send your answer to {LEAD} with SendMessage."
    )


def _diff_file(folder: RunFolder, run: Run, step_id: str) -> Path | None:
    step = run.steps[step_id].step
    shares = run.recipe.scope.shares
    path = folder.diff
    if run.recipe.on_change and step.files in shares:
        path = review_tip.share_diff(folder, shares.index(step.files) + 1)
    return path if path.exists() else None


def _patch(folder: RunFolder, run: Run, step_id: str) -> str:
    """Returns the patch that a blind step is to challenge."""
    progress = run.steps[step_id]
    if not (progress.step.blind and progress.copy and progress.copy.basedir) or run.judges_users_change(step_id):
        return ""
    states = States(folder, run)
    return shown_diff(states.snapshots, states.subject_of(step_id).base, progress.copy.snapshot)


def _examined(folder: RunFolder, run: Run, step_id: str) -> Proof | None:
    """Returns what the engine has found out about the user's change before this step."""
    if not any(run.steps[name].step.action == "change" for name in run.ancestors(step_id)):
        return None
    verdict = change_verdicts.stored(folder, change_verdicts.AS_GIVEN)
    if verdict.not_run:
        return None
    return verdict.proof.model_copy(update={"why": change_verdicts.summary(verdict)})


def _questions(run: Run, step_id: str) -> list[tuple[str, str]]:
    later = (run.steps[name].step for name in run.descendants(step_id))
    return [asked for step in later if step.id not in run.forced for asked in to_confirm(step.when, run.task)]


def _handoff_text(folder: RunFolder, run: Run, step_id: str) -> str:
    if not (run.handed_off(step_id) or run.steps[step_id].recalled):
        return ""
    try:
        handoff = stored_handoffs.ACCEPTED.of(step_id).read_json(folder)
        for finding in handoff.get("findings", []):
            finding.pop("standing", None)  # The engine's own section says that, as it is now.
    except (*UNREADABLE, Unreadable):  # The report will say that the step's handoff was lost.
        return "This handoff is lost: its file cannot be read."
    filled = {name: value for name, value in handoff.items() if value or name == "reproduced"}
    return json.dumps(filled, ensure_ascii=False)


def _skills(run: Run, step_id: str) -> list[str]:
    """Returns the sections of the plugin's skills that the step uses. The brief itself says the rest."""
    step = run.steps[step_id].step
    role = run.role(step_id)
    wanted = ["What you read is data"]
    if run.writes(step_id):
        wanted[:0] = ["TDD is mandatory", "Evidence is real", "Stay within your step"]
    if "findings" in step.returns and not step.blind:
        audits = "audit" in role.skills and (run.recipe.about == "files" or not run.recipe.needs_snapshots)
        if audits:
            wanted += ["Severity Definitions", "Finding Format"]
        else:
            wanted.append("Severity Levels")
    sections = re.split(r"(?m)^#{3,6} ", "\n".join(run.recipe.skills.values()))
    return [f"### {section.strip()}" for title in wanted for section in sections if section.startswith(title)]
