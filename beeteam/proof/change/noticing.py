"""Takes back each part of a change in turn, to find those that no test notices."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from beeteam.proof.parts import Part
from beeteam.proof.results import BROKEN, FAILED, SuiteRun

_NAME = re.compile(r"[A-Za-z_]\w+")
_CANNOT_BUILD = re.compile(r"SyntaxError|IndentationError|ImportError|error TS\d+|COMPILATION ERROR|error: ")


class SourcePart(NamedTuple):
    path: str
    part: Part
    text: str  # its own lines

    def names(self, *, only_changed: bool) -> set[str]:
        """Returns the names in its lines. With `only_changed`, just those that it brings or takes away."""
        old = set(_NAME.findall(self.part.old.decode("utf-8", "replace")))
        new = set(_NAME.findall(self.text))
        return old ^ new if only_changed else old | new


class Effect(NamedTuple):
    """What becomes of the tests when some parts are taken back."""

    kind: Literal["noticed", "unnoticed", "unbuilt"]
    errors: str = ""  # why the code could not be built or loaded


class OutOfTime(Exception):
    """The time for taking parts back is used up."""


@dataclass
class Findings:
    untested: list[SourcePart] = field(default_factory=list)
    not_tried: list[SourcePart] = field(default_factory=list)


def effect_of(with_all: SuiteRun, without: SuiteRun, flaky: Collection[str] = ()) -> Effect:
    """Compares a run of the whole change with a run of the same tests that lacks some of it."""
    if without.code is None:
        return Effect("noticed")
    if not with_all.named:
        if without.code == with_all.code:
            return Effect("unnoticed")
        if _CANNOT_BUILD.search(without.output):
            return Effect("unbuilt", without.output)
        return Effect("noticed")
    lost = set(with_all.passing) - set(without.passing) - set(flaky)
    if not lost and without.unnamed_passes >= with_all.unnamed_passes:
        return Effect("unnoticed")
    if any(test.outcome == FAILED and (test.name in lost or without.unnamed_passes) for test in without.tests):
        return Effect("noticed")
    errors = [test.message for test in without.tests if test.outcome == BROKEN and test.name not in with_all.failing]
    if errors or not without.named:
        return Effect("unbuilt", "\n".join(errors) or without.output)
    return Effect("noticed")


def search(parts: Sequence[SourcePart], take_back: Callable[[Sequence[SourcePart]], Effect]) -> Findings:
    """Returns the parts that no test notices, and those that were left when `take_back` raised OutOfTime."""
    findings = Findings()
    for position, part in enumerate(parts):
        try:
            if part not in findings.untested:
                findings.untested += _unnoticed_group(part, parts, take_back)
        except OutOfTime:
            findings.not_tried = [left for left in parts[position:] if left not in findings.untested]
            break
    findings.untested = [part for part in parts if part in findings.untested]
    return findings


def _unnoticed_group(
    first: SourcePart, parts: Sequence[SourcePart], take_back: Callable[[Sequence[SourcePart]], Effect]
) -> list[SourcePart]:
    """Returns the part, with those that cannot be built without it, if no test notices their loss. Else returns []."""
    group = [first]
    effect = take_back(group)
    while effect.kind == "unbuilt":
        others = [part for part in parts if part not in group]
        more = _named_in(effect.errors, group, others)
        if not more:  # Only the tests still need it.
            return []
        group += more
        effect = take_back(group)
    if effect.kind == "unnoticed":
        return group
    return []


def _named_in(errors: str, group: Sequence[SourcePart], others: Sequence[SourcePart]) -> list[SourcePart]:
    of_group = {name for part in group for name in part.names(only_changed=False)}
    blamed = set(_NAME.findall(errors)) & of_group
    for only_changed in (True, False):
        named = [part for part in others if part.names(only_changed=only_changed) & blamed]
        if named:
            return named
    return []
