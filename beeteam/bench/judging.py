"""Scores the arms of one real case against its answer, and against one another's checks."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from beeteam.bench.attempts import Attempt, SavedCheck
from beeteam.bench.referee import Referee
from beeteam.bench.scoring import cites
from beeteam.errors import Refusal
from beeteam.proof.checks import of_change, refutes
from beeteam.run.checks import Outcome

CHALLENGER = "challenger"  # It gives checks, and is no arm.


@dataclass(frozen=True)
class Fault:
    """A check that a patch fails."""

    title: str
    author: str
    command: str
    with_real_fix: Outcome  # If the real fix fails it too, the check may ask for more than the project wants.


@dataclass
class ArmScore:
    case: str
    kind: str
    half: str
    arm: str
    tokens: int | None
    seconds: float | None
    note: str
    caught: int
    refuted: list[str] = field(default_factory=list)  # its claims whose check passes where it was said to fail
    # For a bug:
    has_patch: bool = False
    hidden_passed: int = 0
    hidden: int = 0
    tests_lost: list[str] = field(default_factory=list)
    regressions: list[Fault] = field(default_factory=list)
    gaps: list[Fault] = field(default_factory=list)
    tampered: list[str] = field(default_factory=list)
    # For a change:
    fault_cited: bool | None = None  # None where no fault is known
    fault_shown: bool | None = None  # by a check that fails on the change, and passes with the real fix
    other_findings: int = 0
    other_grave: int = 0

    @property
    def broken(self) -> bool:
        return bool(self.tests_lost or self.regressions or self.gaps)


def judge(name: str, referee: Referee, attempts: Mapping[str, Attempt]) -> list[ArmScore]:
    case, patches, scores = referee.case, {}, {}
    for arm, attempt in attempts.items():
        told = attempt.model_dump(include={"tokens", "seconds", "note", "caught"})
        score = scores[arm] = ArmScore(name, case.kind, case.half, arm, **told)
        if case.kind == "bug" and attempt.diff:
            try:
                patches[arm], score.tampered = referee.patched(attempt.diff)
            except Refusal as error:
                score.note = str(error)
    for arm, score in scores.items():
        for check in attempts[arm].checks:
            target = patches.get(check.against) if check.against else referee.start
            if target and check.claimed and refutes(referee.check(check, target)):
                score.refuted.append(check.title)
        if case.kind == "change":
            _judge_review(score, referee, attempts[arm])
        elif case.answer:
            score.hidden = len(case.answer.tests)
            if arm in patches:
                _judge_patch(score, referee, patches[arm], attempts)
    return [score for arm, score in scores.items() if arm != CHALLENGER]


def _judge_patch(score: ArmScore, referee: Referee, patched: str, attempts: Mapping[str, Attempt]) -> None:
    answer = referee.case.answer
    assert answer
    score.has_patch = True
    score.hidden_passed = len(referee.hidden_tests_passed(patched, answer))
    score.tests_lost = referee.tests_lost(patched)
    for author, check in _distinct_checks(attempts):
        after = referee.check(check, patched)
        if refutes(after):
            continue
        before = referee.check(check, referee.start)
        standing, kind = of_change(before, after, is_patch=True)
        if standing == "proved":
            fault = Fault(check.title, author, check.command, referee.check(check, referee.at(answer.commit)).outcome)
            (score.regressions if kind == "regression" else score.gaps).append(fault)


def _distinct_checks(attempts: Mapping[str, Attempt]) -> list[tuple[str, SavedCheck]]:
    found: dict[tuple[str, str], tuple[str, SavedCheck]] = {}
    for author, attempt in attempts.items():
        for check in attempt.checks:
            found.setdefault((check.command, repr(sorted(check.files.items()))), (author, check))
    return list(found.values())


def _judge_review(score: ArmScore, referee: Referee, attempt: Attempt) -> None:
    answer = referee.case.answer
    standing = [finding for finding in attempt.findings if finding.title not in score.refuted]
    on_the_place = [finding for finding in standing if answer and cites(finding, answer.causes)]
    shown = set()
    if answer:
        fixed = referee.at(answer.commit)
        for check in attempt.checks:
            if referee.check(check, referee.start).outcome == "fails" and refutes(referee.check(check, fixed)):
                shown.add(check.title)
        score.fault_cited = bool(on_the_place)
        score.fault_shown = any(finding.title in shown for finding in standing)
    others = [finding for finding in standing if finding not in on_the_place and finding.title not in shown]
    score.other_findings, score.other_grave = len(others), sum(finding.must_fix for finding in others)
