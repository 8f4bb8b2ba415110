"""What a patch changes, as a sweep shows it. These are the shapes of `proof.behaviour` in a report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, Optional

from pydantic import BaseModel, ConfigDict

from beeteam.run.sweeps import Call

# Code gives the first three. A kind that no property explains is "unjudged" until its sweep's author has called it.
Judgement = Literal["regression", "fixed", "still wrong", "unjudged", "intended"]
_COUNTS = ("inputs", "unstable", "changed", "fixed", "broken", "still_wrong")


class _Shape(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Example(_Shape):
    """One line of a sweep. The outputs are JSON, cut to the place where they differ, or None for a missing line."""

    input: str
    before: Optional[str]
    after: Optional[str]


class ChangeKind(_Shape):
    """The lines in which the same properties changed, and whose outputs differ in the same way."""

    id: str
    count: int
    judgement: Judgement
    shape: str
    fixed: list[str] = []  # names of properties, as are the next two
    broken: list[str] = []
    still_wrong: list[str] = []
    example: Example  # the smallest
    unlike: Optional[Example] = None  # the one that has least in common with it
    more: list[str] = []  # further inputs from all over the kind, which may have several causes
    reason: str = ""  # the author's, for its judgement
    of_mend: bool = False  # its "before" is an earlier patch, and not the project


class Behaviour(_Shape):
    inputs: int = 0
    unstable: int = 0
    changed: int = 0
    fixed: int = 0
    broken: int = 0
    still_wrong: int = 0
    kinds: list[ChangeKind] = []  # of the changed lines
    unmended: list[ChangeKind] = []  # of the lines that did not change, and have a false property
    unreached: list[str] = []  # as path:line, the parts of a refactoring whose spoiling left the sweep as it was
    notes: list[str] = []

    def judged(self, *judgements: Judgement) -> list[ChangeKind]:
        """Returns the kinds that have one of these judgements."""
        return [kind for kind in self.kinds if kind.judgement in judgements]


def with_calls(kinds: Sequence[ChangeKind], calls: Mapping[str, Call]) -> list[ChangeKind]:
    """Returns the kinds as their sweep's author has judged them.

    Its word counts only where no property speaks. To take back a broken line, it must mend its sweep.
    """
    called = []
    for kind in kinds:
        if kind.judgement == "unjudged" and kind.id in calls:
            call = calls[kind.id]
            called.append(kind.model_copy(update={"judgement": call.judgement, "reason": call.reason}))
        else:
            called.append(kind)
    return called


def total(behaviours: Sequence[Behaviour]) -> Behaviour | None:
    """Returns what several sweeps show together, or None if there is none."""
    if not behaviours:
        return None
    counts = {name: sum(getattr(behaviour, name) for behaviour in behaviours) for name in _COUNTS}
    unreached = behaviours[0].unreached
    for behaviour in behaviours:  # A part is unreached only if no sweep reaches it.
        unreached = [part for part in unreached if part in behaviour.unreached]
    return Behaviour(
        **counts,
        kinds=[kind for behaviour in behaviours for kind in behaviour.kinds],
        unmended=[kind for behaviour in behaviours for kind in behaviour.unmended],
        unreached=unreached,
        notes=[note for behaviour in behaviours for note in behaviour.notes],
    )
