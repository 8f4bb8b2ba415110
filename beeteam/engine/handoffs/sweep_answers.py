"""Completes the handoff of a worker that was asked about its sweep, so that it need not retype the last one."""

from __future__ import annotations

from collections.abc import Mapping

from beeteam.engine.handoffs import stored_handoffs
from beeteam.engine.transaction import LiveRun
from beeteam.evidence.handoff import Finding, Handoff

_NOT_CARRIED = {"findings", "judged", "declined", "disputed", "messages"}


def is_answer(live: LiveRun, step: str) -> bool:
    """Returns whether the step's next handoff answers a question about its sweep."""
    sweep = live.run.steps[step].sweep
    return sweep is not None and sweep.owes_answer


def with_earlier(live: LiveRun, step: str, answer: Handoff) -> Handoff:
    """Returns the answer with each field that it leaves out as it was, but for the findings."""
    earlier = stored_handoffs.ACCEPTED.of(step).read(live.folder) or answer
    for name in earlier.model_fields_set - answer.model_fields_set - _NOT_CARRIED:
        setattr(answer, name, getattr(earlier, name))
    return answer


def keep_findings(live: LiveRun, step: str, answer: Handoff, known: Mapping[str, Finding]) -> None:
    """Adds the step's earlier findings to an answer whose own have their ids, unless it repeats or drops them."""
    named = {finding.id for finding in answer.findings} | {dropped.id for dropped in answer.drop}
    kept = [known[id] for id in live.run.steps[step].findings if id in known and id not in named]
    answer.findings = [*kept, *answer.findings]
