"""Chooses the sweep that a solver gets with its feedback, and tells it what that sweep has shown."""

from __future__ import annotations

import shlex

from beeteam import shell
from beeteam.engine.actions.sweeps.results import SweepResult
from beeteam.engine.actions.verdict import LaneVerdict
from beeteam.engine.handoffs import stored_handoffs
from beeteam.proof.sweep import wording
from beeteam.run.sweeps import Loan
from beeteam.text import code_span, fenced, one_line

_MAX_SUMMARY = 1000  # characters


def add_loan(verdict: LaneVerdict, results: list[SweepResult]) -> None:
    """Adds a sweep to a verdict that sends a patch back. One that shows a regression goes before the others."""
    if not verdict.feedback:
        return
    lendable = [result for result in results if _can_be_lent(result)]
    if not lendable:
        return
    result = max(lendable, key=lambda result: bool(result.kinds("regression")))
    verdict.loan = _loan(result)
    verdict.feedback += "\n\n" + "\n".join([*_authors_summary(result), *_still_wrong(result), _how_to_run(result)])


def _loan(result: SweepResult) -> Loan:
    runs = result.runs
    subject = result.subject
    of_patch = runs.referee.snapshots.changed(subject.base, subject.candidate)
    written = sorted(runs.written_files(subject.candidate).difference(of_patch))
    return Loan(result.progress.sweep, subject.base, runs.baseline_files(), result.progress.calls, written)


def _can_be_lent(result: SweepResult) -> bool:
    """A sweep in a file of the project, the patch or a check would overwrite the solver's work."""
    subject = result.subject
    if subject.is_users or not result.behaviour:
        return False
    referee = result.runs.referee
    paths = result.progress.sweep.files
    if any(path in claim.files for claim in referee.run.claims for path in paths):
        return False
    states = (subject.base, subject.candidate)
    return all(referee.snapshots.read(state, path) is None for state in states for path in paths)


def _authors_summary(result: SweepResult) -> list[str]:
    """Returns what the author said of this very patch, which may hold the cause of a regression."""
    handoff = stored_handoffs.ACCEPTED.of(result.step).read(result.runs.referee.folder)
    if not handoff or result.progress.seen[-1:] != [result.subject.candidate]:
        return []
    return ["The sweep's author says, unchecked:", fenced(one_line(handoff.summary, _MAX_SUMMARY))]


def _still_wrong(result: SweepResult) -> list[str]:
    assert result.behaviour
    listing = wording.still_wrong(result.behaviour)
    if not listing:
        return []
    return [
        "These inputs of the sweep are wrong with your patch and without it. If a few lines will do, also mend those "
        "that show your bug's symptom, and leave the others.",
        fenced(listing),
    ]


def _how_to_run(result: SweepResult) -> str:
    command = result.progress.sweep.command
    if not shell.simple_words(command):
        command = shlex.quote(command)
    return (
        f"The sweep is now in your copy, and stays out of your patch. Send {code_span(f'bee-team sweep -- {command}')} "
        "with your edit, and write no trial of your own: it shows what the engine will find."
    )
