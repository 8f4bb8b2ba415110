"""Turns the engine's verdicts into the report's proof, and into the patch that `apply` takes."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from beeteam.engine.actions import bisect, conclusions, stack
from beeteam.engine.actions.change import verdicts as change_verdicts
from beeteam.engine.actions.change.verdicts import AS_GIVEN, LATEST
from beeteam.engine.actions.verdict import LaneVerdict, final_verdict, last_with_patch, seeks_a_bug
from beeteam.engine.finishing import change_proof, follow_ups, stored_patch
from beeteam.engine.states import States
from beeteam.engine.transaction import LiveRun
from beeteam.evidence.handoff import Handoff
from beeteam.proof.sweep.behaviour import Behaviour, total
from beeteam.report.proof import Bug, CheckResult, FindingResult, Proof
from beeteam.store import files, side_files
from beeteam.text import one_line


class Proved(NamedTuple):
    proof: Proof | None  # None for a run that is not about a bug
    results: dict[str, FindingResult]
    reruns: dict[str, bool]
    gaps: list[str]  # what a run that was to fix bugs has left undone
    loose_checks: Sequence[CheckResult] = ()  # of a run with no bug to prove: those that came with no finding
    behaviour: Behaviour | None = None  # what the sweeps of such a run show
    unswept: Sequence[str] = ()


def gather(live: LiveRun, handoffs: Mapping[str, Handoff]) -> Proved:
    run = live.run
    lanes = list(run.bugs) if len(run.bugs) > 1 else [""]
    verdicts = {lane: final_verdict(live.folder, run, lane) for lane in lanes}
    results = {id: result for verdict in verdicts.values() for id, result in verdict.results.items()}
    for verdict in verdicts.values():
        follow_ups.hand_over(live, verdict)
    stored_patch.delete(live.folder)
    if run.recipe.proves_change and not run.recipe.has_solver:
        return _of_users_change(live, verdicts[""])
    if not seeks_a_bug(run) or not any(step.action == "checks" for step in run.recipe.steps):
        verdict = verdicts[lanes[0]]
        loose_checks = [check for check in verdict.proof.checks if not check.id]
        return Proved(None, results, verdict.reruns, [], loose_checks, verdict.proof.behaviour, verdict.proof.unswept)
    if len(lanes) > 1:
        proof = _of_many(live, verdicts, handoffs)
        return Proved(proof, results, {}, [f"{bug.bug} is {bug.state}" for bug in proof.bugs if bug.state != "proved"])
    proof = _of_one(live, verdicts[""], handoffs)
    if _has(live, "bugs", "done") and not run.bugs:
        return Proved(proof.model_copy(update={"why": "No test fails, so there is nothing to fix."}), {}, {}, [])
    return Proved(
        proof, results, {}, ["no patch was proved"] if run.recipe.about == "bugs" and proof.state != "proved" else []
    )


def _of_users_change(live: LiveRun, challenged: LaneVerdict) -> Proved:
    as_given, examined = (change_verdicts.stored(live.folder, file) for file in (AS_GIVEN, LATEST))
    has_new_tests = change_proof.adds_coverage(as_given, examined)
    proof = change_proof.combined(examined if has_new_tests else as_given, challenged)
    proof.tried = side_files.TRIED_INPUTS.read(live.folder) or []
    gaps = [as_given.not_run] if as_given.not_run and proof.state == "unproved" else []
    if has_new_tests:
        proof.why = f"With the new tests: {proof.why}"
        reviewed = States(live.folder, live.run).reviewed()
        _save_patch(live, proof, [(reviewed, examined.with_tests, "Test the untested parts of the change")])
    elif examined.with_tests:
        gaps.append("no new test was shown to notice an untested part")
    return Proved(proof, {**change_proof.lost_tests(proof), **challenged.results}, {}, gaps)


def _has(live: LiveRun, action: str, state: str) -> bool:
    return any((progress.step.action, progress.state) == (action, state) for progress in live.run.steps.values())


def _of_one(live: LiveRun, verdict: LaneVerdict, handoffs: Mapping[str, Handoff]) -> Proof:
    proof = verdict.proof
    if live.run.claimed[""] > live.run.judged[""] and _has(live, "checks", "failed"):
        proof.why = f"The latest claims were not tested. {proof.why}".strip()
    if verdict.patched:
        message = _message(live, "", verdict, handoffs)
        _save_patch(live, proof, [(verdict.base, verdict.patched, message)])
        _save_other_patch(live, verdict, message)
    if _has(live, "bisect", "done"):
        culprit = bisect.CULPRIT.read(live.folder) or bisect.Culprit()
        proof.introduced_by = culprit.commit or None
        proof.bisect_note = culprit.title or culprit.note
    proof.tried = side_files.TRIED_INPUTS.read(live.folder) or []
    return proof


def _of_many(live: LiveRun, verdicts: Mapping[str, LaneVerdict], handoffs: Mapping[str, Handoff]) -> Proof:
    run, snapshots = live.run, States(live.folder, live.run).snapshots
    stacked = stack.STACKED.read(live.folder) if _has(live, "stack", "done") else None
    stacked = stacked or stack.Stacked()
    layers = {lane: (before, after) for lane, before, after in stacked.layers}
    proof = Proof(suites=[stacked.suite] if stacked.suite and layers else [])
    for lane, verdict in verdicts.items():
        bug, path = run.bugs[lane], None
        state, note = str(verdict.proof.state), bug.trouble or verdict.proof.why
        with_patch = last_with_patch(live.folder, lane) if bug.base and not verdict.patched else verdict
        if with_patch.patched:
            path = live.folder.path / f"fix-{lane}.patch"
            files.replace(path, snapshots.diff(with_patch.base, with_patch.patched))
        if lane in layers or lane in stacked.covered:
            state, note = "proved", "Another bug's patch fixes it too." if lane not in layers else ""
        elif lane in stacked.conflicts:
            state, note = "in conflict", stacked.conflicts[lane]
        elif with_patch is not verdict:
            state, note = "in conflict", "Its patch does not hold with the others, and was not made again."
        elif state == "proved":
            state, note = "not stacked", "It is proved by itself, but was not tried with the others."
        cause = _cause(live, lane, verdict, handoffs)
        proof.bugs.append(
            Bug(bug=bug.title, state=state, cause=cause, patch=str(path) if path else None, note=one_line(note, 300))
        )
        proof.checks += verdict.proof.checks
        proof.lints += [one for one in verdict.proof.lints if lane in layers and one not in proof.lints]
        proof.open += verdict.proof.open
        proof.declined += verdict.proof.declined
        proof.unswept += verdict.proof.unswept
        if lane in layers:
            proof.changed_tests += verdict.proof.changed_tests
            proof.removed_tests += verdict.proof.removed_tests
            proof.broken_tests += verdict.proof.broken_tests
    swept = (verdicts[lane].proof.behaviour for lane in layers)
    proof.behaviour = total([behaviour for behaviour in swept if behaviour])
    fixed = sum(bug.state == "proved" for bug in proof.bugs)
    reproduced = any(verdict.proof.state != "unproved" for verdict in verdicts.values())
    proof.state = "proved" if fixed else "reproduced" if reproduced else "unproved"
    proof.why = f"{fixed} of {len(proof.bugs)} bugs have a patch that is proved, by itself and with the others."
    if layers:
        results = [result for lane in layers for result in verdicts[lane].results.values()]
        proof.why = " ".join([proof.why, *conclusions.caveats(proof, results)])
        _save_patch(live, proof, [(*layers[lane], _message(live, lane, verdicts[lane], handoffs)) for lane in layers])
    return proof


def _cause(live: LiveRun, lane: str, verdict: LaneVerdict, handoffs: Mapping[str, Handoff]) -> str:
    steps = [verdict.solver, *(step for step in handoffs if live.run.steps[step].step.lane == lane)]
    return next((handoffs[step].root_cause for step in steps if step in handoffs and handoffs[step].root_cause), "")


def _message(live: LiveRun, lane: str, verdict: LaneVerdict, handoffs: Mapping[str, Handoff]) -> str:
    bug = live.run.bugs.get(lane)
    subject = one_line(bug.title if bug else live.run.task.strip().partition("\n")[0], 66)
    return f"Fix: {subject}\n\n{one_line(_cause(live, lane, verdict, handoffs), 2000)}".strip()


def _save_patch(live: LiveRun, proof: Proof, commits: list[tuple[str, str, str]]) -> None:
    """Several commits are written as a mailbox, which both `git am` and `git apply` take."""
    snapshots = States(live.folder, live.run).snapshots
    parts = [(_mail_header(message) if commits[1:] else b"") + snapshots.diff(a, b) for a, b, message in commits]
    patch, path = b"\n".join(parts), live.folder.path / "fix.patch"
    files.replace(path, patch)
    stored_patch.save(live.folder, commits)
    proof.patch, proof.diff = str(path), patch.decode("utf-8", "surrogateescape")


def _save_other_patch(live: LiveRun, verdict: LaneVerdict, message: str) -> None:
    other = verdict.proof.other
    if other is None:
        return
    path = live.folder.path / f"fix-{other.size}.patch"
    files.replace(path, States(live.folder, live.run).snapshots.diff(verdict.base, verdict.other))
    other.patch = str(path)
    commits = [(verdict.base, verdict.other, message)]
    stored_patch.save_other(live.folder, commits, stored_patch.OtherPatch(f"Apply the {other.size} patch", other.about))


def _mail_header(message: str) -> bytes:
    subject, _, body = message.partition("\n\n")
    lines = [
        f"From {'0' * 40} Mon Sep 17 00:00:00 2001",
        "From: bee-team <bee-team@example.invalid>",
        f"Date: {time.strftime('%Y-%m-%d %H:%M:%S +0000', time.gmtime())}",
        f"Subject: [PATCH] {subject}",
        "Content-Type: text/plain; charset=UTF-8",
        "",
        f"Cause: {body}" if body else "",  # With this word first, a model's text cannot pass for a header or a diff.
        "---\n",
    ]
    return "\n".join(lines).encode("utf-8", "replace")
