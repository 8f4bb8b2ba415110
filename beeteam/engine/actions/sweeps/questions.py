"""Decides what goes back to a sweep's author. Each thing is asked once, and all else needs no model."""

from __future__ import annotations

from typing import NamedTuple

from beeteam.engine.actions.sweeps import noticing
from beeteam.engine.actions.sweeps.judging import disputes_of, is_answered
from beeteam.engine.actions.sweeps.results import SweepResult
from beeteam.engine.handoffs.patch_text import shown_diff
from beeteam.errors import CannotRun
from beeteam.proof.sweep import wording
from beeteam.proof.sweep.lines import Unusable
from beeteam.run.events.sweeps import SweepQuestioned
from beeteam.run.flow import repeats
from beeteam.run.state import Run
from beeteam.text import fenced, one_line

_JUDGING = (
    "No property of your sweep explains these changes. Call each intended or a regression, with "
    '"judged": [{"id": "…", "judgement": "intended", "reason": "…"}]. One that you leave out is reported as not judged.'
)
_DISPUTED = (
    "The solver holds that these lines are right, and that your sweep is wrong. If so, mend the sweep's property, or "
    "judge the kind anew. To stand by it, change nothing."
)
_KEPT = "Your last handoff stands, with its findings, so give only what is new."


class Question(NamedTuple):
    event: SweepQuestioned
    is_dispute: bool


def to_ask(run: Run, results: list[SweepResult], *, is_offered: bool) -> list[Question]:
    """Returns the questions for the authors of these sweeps.

    `is_offered` says that the patch is the best so far. One that is not is worth only a dispute.
    """
    askable = [result for result in results if repeats.may_repeat(run.steps[result.step], "sweep")]
    return [question for question in map(_question, askable) if question and (is_offered or question.is_dispute)]


def _question(result: SweepResult) -> Question | None:
    unexplained = [kind for kind in result.kinds("unjudged") if kind.id not in result.progress.asked]
    disputed = [kind for kind in result.kinds("regression") if disputes_of(result, kind)]
    disputed = [kind for kind in disputed if not is_answered(result, kind)]
    reasons = {name: why for kind in disputed for name, why in disputes_of(result, kind).items()}
    unnoticed = _unnoticed(result)
    if not (unexplained or disputed or unnoticed):
        return None
    lines = _mend(result, unnoticed)
    if unexplained:
        lines += [_JUDGING, fenced(wording.listing(unexplained))]
    if disputed:
        objections = [f"The solver: {one_line(why, 1000)}" for why in reasons.values()]
        lines += [_DISPUTED, fenced("\n".join([wording.listing(disputed), *objections]))]
    about = [*(kind.id for kind in unexplained), *reasons]
    return Question(SweepQuestioned(result.step, "\n".join([*lines, _KEPT]), about), bool(disputed))


def _last_seen(result: SweepResult) -> str:
    """Returns the patch that the author last saw, or the present one if it saw none."""
    if result.progress.seen:
        return result.progress.seen[-1]
    return result.subject.candidate


def _unnoticed(result: SweepResult) -> list[str]:
    """Returns the parts of the latest mend that the sweep does not notice.

    A sweep that counts for nothing notices no part.
    """
    earlier = _last_seen(result)
    mended = result.subject.candidate
    every = [f"{path}:{part.line}" for path, part in noticing.source_parts(result.runs, earlier, mended)]
    if not result.behaviour:
        return every
    try:
        return noticing.unnoticed(result.runs, earlier, mended)
    except (CannotRun, Unusable):
        return every


def _mend(result: SweepResult, unnoticed: list[str]) -> list[str]:
    """Returns the lines that show the author what the solver has changed since it last looked."""
    diff = shown_diff(result.runs.referee.snapshots, _last_seen(result), result.subject.candidate)
    if not diff:
        return []
    lines = ["The solver has mended its patch, and your copy now has this mend:", fenced(diff, "diff")]
    if result.behaviour:
        lines.append(f"The engine ran your sweep again. {wording.counts(result.behaviour)}")
    if unnoticed:
        places = one_line(", ".join(unnoticed), 1000)
        lines.append(f"Your sweep does not notice the mend at {places}. Give it inputs that do, and try to break that.")
    return lines
