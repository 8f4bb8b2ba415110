"""Gives each of several bugs its own steps."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

from beeteam.run.recipe import Step

MAX_BUGS = 50


def spread(steps: Sequence[Step], lanes: Sequence[str]) -> list[Step]:
    """Returns the steps, with one for each lane in place of each that is `per_bug`."""
    per_bug = [step for step in steps if step.per_bug]
    names = {step.id for step in per_bug}
    spread_out = []
    for step in steps:
        if not step.per_bug:
            after = []
            for earlier in step.after:
                if earlier in names:
                    after += [f"{earlier}.{lane}" for lane in lanes]
                else:
                    after.append(earlier)
            spread_out.append(dataclasses.replace(step, after=after))
        elif step is per_bug[0]:
            spread_out += [_in_lane(template, lane, names) for lane in lanes for template in per_bug]
    return spread_out


def _in_lane(step: Step, lane: str, names: set[str]) -> Step:
    def renamed(name: str) -> str:
        return f"{name}.{lane}" if name in names else name

    def condition(when: Any) -> Any:
        if isinstance(when, list):
            return list(map(condition, when))
        if not isinstance(when, dict):
            return when
        if "outcome" in when:
            return {"outcome": {renamed(name): words for name, words in when["outcome"].items()}}
        return {key: condition(part) for key, part in when.items()}

    repeats = [
        dataclasses.replace(repeat, after=list(map(renamed, repeat.after)), when=condition(repeat.when))
        for repeat in step.repeat
    ]
    return dataclasses.replace(
        step,
        id=renamed(step.id),
        lane=lane,
        per_bug=False,
        each=renamed(step.each),
        after=list(map(renamed, step.after)),
        when=condition(step.when),
        repeat=repeats,
    )
