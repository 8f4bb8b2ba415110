"""Groups the lines that differ into kinds, and picks the examples of each."""

from __future__ import annotations

import hashlib
import json
import math
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple, get_args

from beeteam.proof.sweep import shapes
from beeteam.proof.sweep.behaviour import ChangeKind, Example, Judgement
from beeteam.proof.sweep.lines import Line

MAX_KINDS = 12  # of each judgement. The rarest beyond that become one kind.
_INPUT_LENGTH = 1000
_OUTPUT_LENGTH = 400
_NAME_LENGTH = 120
_MORE_INPUTS = 4
_MORE_LENGTH = 200
_LEAD_IN = 80  # characters that are shown before the first difference of two long outputs
_RARE = "rarer differences"


class Pair(NamedTuple):
    """One input in two states. None stands for a line that was not printed."""

    input: str
    before: Line | None
    after: Line | None


class Signature(NamedTuple):
    """What the lines of one kind share."""

    judgement: Judgement
    shape: str
    fixed: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()
    still_wrong: tuple[str, ...] = ()


def signature_of(pair: Pair) -> Signature:
    """Compares each property apart. One that only a single side has is neither fixed nor broken."""
    if pair.before is None:
        return Signature("unjudged", shapes.NEW)
    if pair.after is None:
        return Signature("regression", shapes.MISSING)
    now = dict(pair.after.ok)
    fixed = tuple(name for name, was_true in pair.before.ok if not was_true and now.get(name) is True)
    broken = tuple(name for name, was_true in pair.before.ok if was_true and now.get(name) is False)
    still_wrong = tuple(name for name, was_true in pair.before.ok if not was_true and now.get(name) is False)
    judgement: Judgement = "unjudged"
    if broken:
        judgement = "regression"
    elif fixed:
        judgement = "fixed"
    elif still_wrong:
        judgement = "still wrong"
    return Signature(judgement, shapes.shape_of(pair.before.output, pair.after.output), fixed, broken, still_wrong)


def kinds_of(groups: Mapping[Signature, Sequence[Pair]]) -> list[ChangeKind]:
    """Returns regressions first, and within a judgement the most frequent kind first."""
    kinds = []
    for judgement in get_args(Judgement):
        ranked = [signature for signature in groups if signature.judgement == judgement]
        ranked.sort(key=lambda signature: (-len(groups[signature]), signature))
        if len(ranked) <= MAX_KINDS:
            kinds += [_kind(signature, groups[signature]) for signature in ranked]
            continue
        kinds += [_kind(signature, groups[signature]) for signature in ranked[: MAX_KINDS - 1]]
        rare = [pair for signature in ranked[MAX_KINDS - 1 :] for pair in groups[signature]]
        kinds.append(_kind(Signature(judgement, _RARE), rare))
    return kinds


def _kind(signature: Signature, pairs: Sequence[Pair]) -> ChangeKind:
    # After a crash, the first line that is missing is the one that points to its cause.
    smallest = pairs[0] if signature.shape == shapes.MISSING else min(pairs, key=_size)
    others = [pair for pair in pairs if pair.input != smallest.input]
    marks = _marks(smallest)
    unlike = min(others, key=lambda pair: (_likeness(marks, _marks(pair)), _size(pair)), default=None)
    return ChangeKind(
        id="k" + hashlib.sha256(json.dumps(signature).encode()).hexdigest()[:5],
        count=len(pairs),
        judgement=signature.judgement,
        shape=signature.shape,
        fixed=_names(signature.fixed),
        broken=_names(signature.broken),
        still_wrong=_names(signature.still_wrong),
        example=_example(smallest),
        unlike=_example(unlike) if unlike else None,
        more=_more_inputs([pair for pair in others if pair is not unlike]),
    )


def _more_inputs(pairs: Sequence[Pair]) -> list[str]:
    """Returns the smallest input of each quarter of the lines. A sweep's loops put like inputs side by side."""
    size = max(1, math.ceil(len(pairs) / _MORE_INPUTS))
    smallest = [min(pairs[start : start + size], key=_size) for start in range(0, len(pairs), size)]
    return [_cut(_unquoted(pair.input), 0, _MORE_LENGTH) for pair in smallest]


def _size(pair: Pair) -> tuple[int, int, str]:
    outputs = sum(len(line.output) for line in (pair.before, pair.after) if line)
    return len(pair.input), outputs, pair.input


def _marks(pair: Pair) -> set[str]:
    return set(pair.input[:_INPUT_LENGTH])


def _likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other)


def _names(properties: Sequence[str]) -> list[str]:
    return [_cut(name, 0, _NAME_LENGTH) for name in properties]


def _example(pair: Pair) -> Example:
    outputs = [line.output for line in (pair.before, pair.after) if line]
    start = 0
    if len(outputs) == 2 and outputs[0] != outputs[1] and max(map(len, outputs)) > _OUTPUT_LENGTH:
        start = max(0, len(os.path.commonprefix(outputs)) - _LEAD_IN)
    return Example(
        input=_cut(_unquoted(pair.input), 0, _INPUT_LENGTH),
        before=_cut(pair.before.output, start, _OUTPUT_LENGTH) if pair.before else None,
        after=_cut(pair.after.output, start, _OUTPUT_LENGTH) if pair.after else None,
    )


def _unquoted(name: str) -> str:
    """Text keeps its quotes and escapes only where a reader would miss something without them."""
    value = json.loads(name)
    if not isinstance(value, str) or not value:
        return name
    is_plain = value.isprintable() and value == " ".join(value.split())
    return value if is_plain else name


def _cut(text: str, start: int, length: int) -> str:
    """Returns that stretch of the text, with an ellipsis for what is left out, and escapes for what cannot be seen."""
    shown = "".join(map(_visible, text[start : start + length]))
    if start:
        shown = f"…{shown}"
    if start + length < len(text):
        shown += "…"
    return shown


def _visible(character: str) -> str:
    if character.isprintable():
        return character
    return json.dumps(character)[1:-1]
