"""Turns the engine's verdicts into the report's proof, and into the patch that `apply` takes."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from beeteam.engine.actions import bisect, conclusions, stack
from beeteam.engine.actions.change import verdicts as change_verdicts
from beeteam.engine.actions.change.verdicts import AS_GIVEN, LATEST
from beeteam.engine.actions.verdict import LaneVerdict, best_with_patch, final_verdict, seeks_a_bug
from beeteam.engine.finishing import change_proof, follow_ups, stored_patch
from beeteam.engine.states import States
from beeteam.engine.transaction import LiveRun
from beeteam.evidence.handoff import Handoff
from beeteam.proof.sweep.behaviour import Behaviour
from beeteam.report.proof import Bug, CheckResult, FindingResult, Proof
from beeteam.store import files, side_files
from beeteam.text import one_line


class Proved(NamedTuple):
    """What the engine's verdicts give the report."""

    proof: Proof | None  # None for a run that is not about a bug
    results: dict[str, FindingResult]
    reruns: dict[str, bool]
    gaps: list[str]  # what a run that was to fix bugs has left undone
    loose_checks: Sequence[CheckResult] = ()  # of a run with no bug to prove: those that came with no finding
    behaviour: Behaviour | None = None  # what the sweeps of such a run show
    unswept: Sequence[str] = ()


def gather(live: LiveRun, handoffs: Mapping[str, Handoff]) -> Proved:
    """Returns what the run has proved, and writes its patch files anew."""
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
    if _has_step(live, "bugs", "done") and not run.bugs:
        return Proved(proof.model_copy(update={"why": "No test fails, so there is nothing to fix."}), {}, {}, [])
    if run.recipe.about == "bugs" and proof.state != "proved":
        return Proved(proof, results, {}, ["no patch was proved"])
    return Proved(proof, results, {}, [])


def _of_users_change(live: LiveRun, challenged: LaneVerdict) -> Proved:
    as_given, examined = (change_verdicts.stored(live.folder, file) for file in (AS_GIVEN, LATEST))
    has_new_tests = change_proof.adds_coverage(as_given, examined)
    proof = change_proof.combined(examined if has_new_tests else as_given, challenged)
    proof.tried = side_files.TRIED_INPUTS.read(live.folder) or []
    gaps = []
    if as_given.not_run and proof.state == "unproved":
        gaps.append(as_given.not_run)
    if has_new_tests:
        proof.why = f"With the new tests: {proof.why}"
        reviewed = States(live.folder, live.run).reviewed()
        _save_patch(live, proof, [(reviewed, examined.with_tests, "Test the untested parts of the change")])
    elif examined.with_tests:
        gaps.append("no new test was shown to notice an untested part")
    return Proved(proof, {**change_proof.lost_tests(proof), **challenged.results}, {}, gaps)


def _has_step(live: LiveRun, action: str, state: str) -> bool:
    return any((progress.step.action, progress.state) == (action, state) for progress in live.run.steps.values())


def _of_one(live: LiveRun, verdict: LaneVerdict, handoffs: Mapping[str, Handoff]) -> Proof:
    proof = verdict.proof
    if live.run.claimed[""] > live.run.judged[""] and _has_step(live, "checks", "failed"):
        proof.why = f"The latest claims were not tested. {proof.why}".strip()
    if verdict.patched:
        message = _message(live, "", verdict, handoffs)
        _save_patch(live, proof, [(verdict.base, verdict.patched, message)])
        _save_other_patch(live, verdict, message)
    if _has_step(live, "bisect", "done"):
        culprit = bisect.CULPRIT.read(live.folder) or bisect.Culprit()
        proof.introduced_by = culprit.commit or None
        proof.bisect_note = culprit.title or culprit.note
    proof.tried = side_files.TRIED_INPUTS.read(live.folder) or []
    return proof


def _of_many(live: LiveRun, verdicts: Mapping[str, LaneVerdict], handoffs: Mapping[str, Handoff]) -> Proof:
    """Returns the proof of a run about several bugs, and saves the patch of those that hold together."""
    stacked = stack.Stacked()
    if _has_step(live, "stack", "done"):
        stacked = stack.STACKED.read(live.folder) or stacked
    in_patch = [layer.lane for layer in stacked.layers]
    proof = Proof(behaviour=stacked.behaviour, unswept=stacked.unswept)
    if stacked.suite and in_patch:
        proof.suites = [stacked.suite]
    for lane, verdict in verdicts.items():
        proof.bugs.append(_bug(live, lane, verdict, stacked, _cause(live, lane, verdict, handoffs)))
        _add_lane(proof, verdict.proof, is_in_patch=lane in in_patch)
    fixed = sum(bug.state == "proved" for bug in proof.bugs)
    if fixed:
        proof.state = "proved"
    elif any(verdict.proof.state != "unproved" for verdict in verdicts.values()):
        proof.state = "reproduced"
    else:
        proof.state = "unproved"
    proof.why = f"{fixed} of {len(proof.bugs)} bugs have a patch that is proved, by itself and with the others."
    if in_patch:
        results = [result for lane in in_patch for result in verdicts[lane].results.values()]
        proof.why = " ".join([proof.why, *conclusions.caveats(proof, results)])
        commits = [
            (before, after, _message(live, lane, verdicts[lane], handoffs)) for lane, before, after in stacked.layers
        ]
        _save_patch(live, proof, commits)
    return proof


def _bug(live: LiveRun, lane: str, verdict: LaneVerdict, stacked: stack.Stacked, cause: str) -> Bug:
    """Returns what the report says of the lane's bug, and saves that bug's own patch."""
    bug = live.run.bugs[lane]
    was_not_made_again = bool(bug.base) and not verdict.patched
    with_patch = best_with_patch(live.folder, lane) if was_not_made_again else verdict
    patch = None
    if with_patch.patched:
        path = live.folder.path / f"fix-{lane}.patch"
        files.replace(path, States(live.folder, live.run).snapshots.diff(with_patch.base, with_patch.patched))
        patch = str(path)

    def described(state: str, note: str) -> Bug:
        return Bug(bug=bug.title, state=state, cause=cause, patch=patch, note=one_line(note, 300))

    if any(layer.lane == lane for layer in stacked.layers):
        return described("proved", "")
    if lane in stacked.covered:
        return described("proved", "Another bug's patch fixes it too.")
    if lane in stacked.conflicts:
        return described("in conflict", stacked.conflicts[lane])
    if was_not_made_again:
        return described("in conflict", "Its patch does not hold with the others, and was not made again.")
    if verdict.proof.state == "proved":
        return described("not stacked", "It is proved by itself, but was not tried with the others.")
    return described(verdict.proof.state, bug.trouble or verdict.proof.why)


def _add_lane(proof: Proof, of_lane: Proof, *, is_in_patch: bool) -> None:
    proof.checks += of_lane.checks
    proof.open += of_lane.open
    proof.declined += of_lane.declined
    if is_in_patch:
        proof.lints += [lint for lint in of_lane.lints if lint not in proof.lints]
        proof.changed_tests += of_lane.changed_tests
        proof.removed_tests += of_lane.removed_tests
        proof.broken_tests += of_lane.broken_tests


def _cause(live: LiveRun, lane: str, verdict: LaneVerdict, handoffs: Mapping[str, Handoff]) -> str:
    steps = [verdict.solver, *(step for step in handoffs if live.run.steps[step].step.lane == lane)]
    return next((handoffs[step].root_cause for step in steps if step in handoffs and handoffs[step].root_cause), "")


def _message(live: LiveRun, lane: str, verdict: LaneVerdict, handoffs: Mapping[str, Handoff]) -> str:
    bug = live.run.bugs.get(lane)
    title = bug.title if bug else live.run.task.strip().partition("\n")[0]
    subject = one_line(title, 66)
    return f"Fix: {subject}\n\n{one_line(_cause(live, lane, verdict, handoffs), 2000)}".strip()


def _save_patch(live: LiveRun, proof: Proof, commits: list[tuple[str, str, str]]) -> None:
    """Saves the patch. Several commits are written as a mailbox, which both `git am` and `git apply` take."""
    snapshots = States(live.folder, live.run).snapshots
    parts = []
    for before, after, message in commits:
        header = b""
        if len(commits) > 1:
            header = _mail_header(message)
        parts.append(header + snapshots.diff(before, after))
    patch = b"\n".join(parts)
    path = live.folder.path / "fix.patch"
    files.replace(path, patch)
    stored_patch.save(live.folder, commits)
    proof.patch = str(path)
    proof.diff = patch.decode("utf-8", "surrogateescape")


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
