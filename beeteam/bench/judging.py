"""Scores the arms of one real case against its answer, and against one another's checks."""

from __future__ import annotations

from collections.abc import Mapping

from beeteam.bench import reviews
from beeteam.bench.attempts import Attempt, SavedCheck
from beeteam.bench.challenge import is_judge
from beeteam.bench.referee import Referee
from beeteam.bench.scores import ArmScore, Fault
from beeteam.errors import Refusal
from beeteam.proof.checks import of_change, refutes

_COPIED = {"tokens", "price", "seconds", "note", "caught", "result"}


def judge(name: str, referee: Referee, attempts: Mapping[str, Attempt]) -> list[ArmScore]:
    """Returns a score for each arm. The blind judges among `attempts` give checks and votes, and get no score."""
    case = referee.case
    scores = []
    for arm, attempt in attempts.items():
        if is_judge(arm):
            continue
        score = ArmScore(name, case.kind, case.half, arm, **attempt.model_dump(include=_COPIED))
        claims = [check for check in attempt.checks if check.claimed]
        score.refuted = [check.title for check in claims if refutes(referee.check(check, referee.start))]
        if case.kind == "change":
            reviews.add_review(score, referee, attempt)
        else:
            _add_patch(score, referee, attempts)
        scores.append(score)
    return scores


def _add_patch(score: ArmScore, referee: Referee, attempts: Mapping[str, Attempt]) -> None:
    answer = referee.case.answer
    attempt = attempts[score.arm]
    assert answer
    score.hidden = len(answer.tests)
    if not attempt.diff:
        return
    try:
        patched, score.tampered = referee.patched(attempt.diff)
    except Refusal as error:
        score.note = str(error)
        return
    score.has_patch = True
    score.source_lines = referee.source_lines(attempt)
    score.hidden_passed = len(referee.hidden_tests_passed(patched, answer))
    score.tests_lost = referee.tests_lost(patched)
    checks = _distinct_checks(attempts)
    for author, check in checks:
        _add_fault(score, referee, patched, author, check)
    score.scripts = sum(is_judge(author) for author, _ in checks)
    score.scripts_failed = sum(is_judge(fault.author) for fault in (*score.regressions, *score.gaps))
    votes = [other.votes[score.arm] for other in attempts.values() if score.arm in other.votes]
    score.votes = len(votes)
    score.votes_to_merge = votes.count(True)


def _add_fault(score: ArmScore, referee: Referee, patched: str, author: str, check: SavedCheck) -> None:
    """Adds the check to the score's regressions or gaps, if the patch fails it."""
    assert referee.case.answer
    after = referee.check(check, patched)
    if refutes(after):
        return
    standing, kind = of_change(referee.check(check, referee.start), after, is_patch=True)
    if standing != "proved":
        return
    with_real_fix = referee.check(check, referee.at(referee.case.answer.commit))
    faults = score.regressions if kind == "regression" else score.gaps
    faults.append(Fault(check.title, author, check.command, with_real_fix.outcome))


def _distinct_checks(attempts: Mapping[str, Attempt]) -> list[tuple[str, SavedCheck]]:
    """Returns each check once, with its first author."""
    by_content: dict[tuple[str, str], tuple[str, SavedCheck]] = {}
    for author, attempt in attempts.items():
        for check in attempt.checks:
            by_content.setdefault((check.command, repr(sorted(check.files.items()))), (author, check))
    return list(by_content.values())
