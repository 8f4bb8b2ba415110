"""The parts of a report that only some teams have."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timezone

from beeteam.evidence.handoff import Handoff, Moment
from beeteam.evidence.observations import Call
from beeteam.run.state import Run


def timeline(handoffs: Iterable[Handoff]) -> list[Moment]:
    """Returns the handoffs' moments in order, each once. Times that are not ISO 8601 come last, as they were given."""
    moments = {}
    for handoff in handoffs:
        for moment in handoff.timeline:
            when = _instant(moment.time) or moment.time
            moments[when, moment.event.casefold()] = moment
    return sorted(moments.values(), key=lambda moment: _instant(moment.time) or float("inf"))


def _instant(time: str) -> float | None:
    try:
        parsed = datetime.fromisoformat(re.sub(r"(?:\.\d+)?\s*(Z|UTC)$", "+00:00", time))
        return parsed.replace(tzinfo=parsed.tzinfo or timezone.utc).timestamp()
    except ValueError:
        return None


def uncovered(run: Run, handoffs: Mapping[str, Handoff], calls: Sequence[Call] | None) -> dict[str, str]:
    """Returns each file that no one examined, with how that is known. A run driven by hand has no `calls`."""
    assigned = {path: name for name, progress in run.steps.items() for path in progress.step.files}
    if run.recipe.proves_change and not assigned:  # A proof runs the whole change, and promises to read no file.
        return {}
    missed = dict(run.recipe.scope.left_out)
    touched = "\n".join(call.path or call.command for call in calls or ())
    for path in (path for share in run.recipe.scope.shares for path in share):
        handoff = handoffs.get(assigned.get(path, ""))
        if handoff is None:
            missed[path] = "its step gave no handoff"
        elif path in handoff.not_covered:
            missed[path] = "its worker says that it did not examine it"
        elif calls is not None and not _seen(path, handoff, touched):
            missed[path] = "no transcript shows that it was opened"
    return missed


def _seen(path: str, handoff: Handoff, touched: str) -> bool:
    cited = any(item.path == path and not item.problem for finding in handoff.findings for item in finding.citations)
    return cited or bool(re.search(rf"(?<![\w.-]){re.escape(path)}(?![\w.-])", touched))
