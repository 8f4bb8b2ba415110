"""Tries one claim on the states of the project that it is about."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

from beeteam.engine.actions import patch_proof
from beeteam.engine.referee import trials
from beeteam.engine.referee.running import Referee
from beeteam.proof import checks
from beeteam.proof.trials import Goal, Trial
from beeteam.report.proof import CheckResult, Counts
from beeteam.run.checks import Kind, Standing
from beeteam.run.claims import Claim
from beeteam.run.subject import Subject
from beeteam.text import count, one_line

NOT_RUN = Trial("not run")
OPEN: tuple[Kind, ...] = ("regression", "gap", "new fault")


@dataclass(frozen=True)
class Tried:
    """A claim, with its trials without and with the patch or the change."""

    claim: Claim
    before: Trial
    after: Trial
    standing: Standing
    kind: Kind = ""

    def result(self) -> CheckResult:
        """Returns what a report keeps of it."""
        claim = self.claim
        before = self.before
        after = self.after
        return CheckResult(
            **dataclasses.asdict(claim.as_check()),
            id=claim.finding,
            step=claim.step,
            before=before.outcome,
            after=after.outcome,
            note=one_line(self._note(), 400),
            counts_before=Counts(before.runs, before.failures) if claim.flaky else None,
            counts_after=Counts(after.runs, after.failures) if claim.flaky else None,
        )

    def _note(self) -> str:
        for trial in (self.before, self.after):
            if trial.outcome == "not run" and trial.output:
                return trial.output
            if trial.outcome == "fails" and trial.code is None:
                return f"it fails by running for more than {self.claim.timeout:g} s"
        skipped = self.after.skipped or self.before.skipped
        if self.standing == "quoted" and skipped:
            return f"it skipped {count(len(skipped), 'test')}"
        return ""


def of_project(claim: Claim, before: Trial, after: Trial) -> Tried:
    """Judges a claim that the project has a fault."""
    return Tried(claim, before, after, checks.of_project(before))


def of_change(referee: Referee, claim: Claim, subject: Subject) -> Tried:
    """Judges a claim against the patch or the change that its author saw."""
    tried = _on_both_sides(referee, claim, subject)
    if (tried.before.outcome, tried.after.outcome) == ("passes", "flaky") and not claim.flaky:
        # The change may have brought a race, which its author took for a steady fault.
        sampled = _on_both_sides(referee, dataclasses.replace(claim, flaky=True), subject)
        if sampled.kind == "regression":
            return sampled
    return tried


def _on_both_sides(referee: Referee, claim: Claim, subject: Subject) -> Tried:
    after = trials.trial(referee, claim, claim.against)
    before = NOT_RUN
    if checks.needs_the_base(after):
        goal = None
        if claim.flaky:
            goal = Goal(Goal.after(after).runs)
        before = checks.before_change(trials.trial(referee, claim, subject.base, goal), after)
    if before.code is not None and trials.was_cold_start(referee, claim, claim.against, after):
        after = dataclasses.replace(after, outcome="flaky")
    return Tried(claim, before, after, *checks.of_change(before, after, is_patch=not subject.is_users))


def _regression_of_later_patch(referee: Referee, claim: Claim, base: str, patch: str) -> Tried | None:
    """A check that the patch of its own round passed may still catch a later one."""
    now = _on_both_sides(referee, dataclasses.replace(claim, against=patch), Subject(base, patch, claim.step))
    if now.kind != "regression":
        return None
    return dataclasses.replace(now, claim=claim)


def on_later_patch(referee: Referee, tried: Tried, base: str, patch: str) -> Tried:
    """Judges whether a later patch mends the fault that a claim showed. It may also have made it graver."""
    if tried.standing == "refuted" and patch != tried.claim.against:
        return _regression_of_later_patch(referee, tried.claim, base, patch) or tried
    if tried.kind not in OPEN:
        return tried
    goal = checks.goal_of_mending(tried.before, tried.after)
    now = trials.trial(referee, tried.claim, patch, goal)
    if now.outcome == "passes" and not patch_proof.passes_only_with(referee, base, patch, tried.claim, goal):
        return dataclasses.replace(tried, after=now, kind="mended")
    _, kind = checks.of_change(tried.before, now, is_patch=True)
    return dataclasses.replace(tried, after=now, kind=kind or tried.kind)
