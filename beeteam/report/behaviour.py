"""What a report says of a sweep. The lines of a section are a model's and a program's text, for a fence."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from beeteam.proof.sweep import wording
from beeteam.proof.sweep.behaviour import Behaviour, ChangeKind
from beeteam.text import count

_EXPLAINED_KINDS = 3  # Kinds that a property explains need fewer examples than those that the user must weigh.
# A kind that is fixed or still wrong says so itself, by naming its properties.
_LABELS = {"regression": ", regression", "intended": ", intended", "unjudged": ", unexplained, and not judged"}


class Section(NamedTuple):
    """The kinds of change that stand under one heading."""

    heading: str
    kinds: Sequence[ChangeKind]
    shown: int  # how many of them a short report shows

    @property
    def text(self) -> str:
        """Returns the kinds with one example each, as plain text."""
        rows = [f"{title(kind)}\n{wording.example(kind.example)}" for kind in self.kinds[: self.shown]]
        if len(self.kinds) > self.shown:
            rows.append(f"And {count(len(self.kinds) - self.shown, 'more kind')}.")
        return "\n".join(rows)


def sections(behaviour: Behaviour) -> list[Section]:
    """Returns the kinds under their headings, with first what a reader would not expect."""
    others = behaviour.judged("regression", "unjudged", "intended", "still wrong")
    candidates = [
        Section("Also changed:" if behaviour.fixed else "Changed:", others, len(others)),
        Section("Fixed:", behaviour.judged("fixed"), _EXPLAINED_KINDS),
        Section("Still wrong, as before:", behaviour.unmended, _EXPLAINED_KINDS),
    ]
    return [section for section in candidates if section.kinds]


def title(kind: ChangeKind) -> str:
    """Returns one line with the kind's size, its judgement and what its lines share."""
    return f"{count(kind.count, 'input')}{_LABELS.get(kind.judgement, '')}: {wording.about_with_reason(kind)}"


def headline(behaviour: Behaviour) -> str:
    """Returns the counts in a sentence, which holds no one's text."""
    return wording.counts(behaviour)


def asides(behaviour: Behaviour) -> list[str]:
    """Returns what the counts do not show."""
    if not behaviour.unreached:
        return behaviour.notes
    return [*behaviour.notes, f"The sweep was not shown to reach {', '.join(behaviour.unreached)}."]
