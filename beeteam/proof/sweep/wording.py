"""Puts a comparison into words: for a report, and for the worker who is to act on it."""

from __future__ import annotations

from collections.abc import Sequence

from beeteam.proof.sweep.behaviour import Behaviour, ChangeKind, Example
from beeteam.text import count, one_line

_NO_LINE = "(no line)"
_WRONG_KINDS = 3  # Each further kind gets one line.
_FIXED_KINDS = 2


def counts(behaviour: Behaviour) -> str:
    """Returns a sentence such as "4,554 inputs: 934 fixed, none broken."."""
    parts = [f"{_number(behaviour.fixed)} fixed", f"{_number(behaviour.broken)} broken"]
    if not behaviour.changed:
        parts = ["none changed"]
    if behaviour.still_wrong:
        parts.append(f"{behaviour.still_wrong:,} still wrong")
    if behaviour.unstable:
        parts.append(f"{behaviour.unstable:,} left out as unstable")
    return f"{count(behaviour.inputs, 'input')}: {', '.join(parts)}."


def _number(number: int) -> str:
    return f"{number:,}" if number else "none"


def about(kind: ChangeKind) -> str:
    """Says what the kind's lines share. The names of properties in it are a model's text."""
    verbs = {"breaks": kind.broken, "fixes": kind.fixed, "still fails": kind.still_wrong}
    parts = [f'{verb} "{name}"' for verb, names in verbs.items() for name in names]
    text = "; ".join([*parts, kind.shape])
    if kind.of_mend:
        text += ', where "before" is an earlier patch'
    return text


def about_with_reason(kind: ChangeKind) -> str:
    """Says what `about` does, and then why the sweep's author judged the kind as it did."""
    if not kind.reason:
        return about(kind)
    return f"{about(kind)} ({one_line(kind.reason, 300)})"


def example(line: Example) -> str:
    """Returns the input and both outputs, as lines of plain text."""
    before = line.before or _NO_LINE
    after = line.after or _NO_LINE
    if before == after:
        return f"  input:  {line.input}\n  both:   {before}"
    return f"  input:  {line.input}\n  before: {before}\n  after:  {after}"


def examples(kind: ChangeKind) -> str:
    """Returns both examples of the kind, as lines of plain text."""
    return "\n".join(example(line) for line in (kind.example, kind.unlike) if line)


def listing(kinds: Sequence[ChangeKind]) -> str:
    """Returns each kind with its id, its examples and its further inputs."""
    return "\n".join(_entry(kind, [examples(kind), *_also(kind.more)]) for kind in kinds)


def still_wrong(behaviour: Behaviour) -> str:
    """Returns the largest kinds that break nothing, but in which a property is false on both sides."""
    kinds = [kind for kind in behaviour.judged("fixed", "still wrong") if kind.still_wrong] + behaviour.unmended
    kinds.sort(key=lambda kind: -kind.count)
    entries = [_entry(kind, [example(kind.example), *_also(kind.more)]) for kind in kinds[:_WRONG_KINDS]]
    for kind in kinds[_WRONG_KINDS:]:
        entries.append(f"{_heading(kind)}, such as {one_line(kind.example.input, 200)}")
    return "\n".join(entries)


def fixed(behaviour: Behaviour) -> str:
    """Returns one example of each of the largest kinds in which all properties now hold."""
    kinds = [kind for kind in behaviour.judged("fixed") if not kind.still_wrong]
    entries = [_entry(kind, [example(kind.example)]) for kind in kinds[:_FIXED_KINDS]]
    if len(kinds) > _FIXED_KINDS:
        entries.append(f"And {count(len(kinds) - _FIXED_KINDS, 'more fixed kind')}.")
    return "\n".join(entries)


def _entry(kind: ChangeKind, lines: list[str]) -> str:
    return "\n".join([_heading(kind), *lines])


def _heading(kind: ChangeKind) -> str:
    return f"[{kind.id}] {_label(kind)}, {count(kind.count, 'input')}: {about_with_reason(kind)}"


def _label(kind: ChangeKind) -> str:
    if kind.judgement == "unjudged":
        return "unexplained"
    if kind.judgement == "fixed" and kind.still_wrong:
        return "partly fixed"
    return kind.judgement


def _also(inputs: Sequence[str]) -> list[str]:
    return [f"  also:   {name}" for name in inputs]
