"""A step's `when`: word lists over the task, flags from handoffs, and the outcomes of earlier steps."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from beeteam.run.recipe import Condition


def mention(phrases: Sequence[str], task: str) -> str | None:
    """Returns the first phrase that stands in the task as whole words, in any letter case."""
    text = _folded(task)
    for phrase in phrases:
        if re.search(rf"(?<!\w){re.escape(_folded(phrase))}(?!\w)", text):
            return phrase
    return None


def _folded(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").replace("-", " ").split())


def judge(
    when: Condition,
    task: str,
    flags: Collection[str],
    late_flags: Collection[str] = (),
    outcomes: Callable[[str], Collection[str]] = lambda _: (),
) -> tuple[bool, list[str]]:
    """Returns whether the condition holds, and the facts that decided it.

    `flags` are those of earlier steps. `late_flags` are those of all steps, and count only where `late` is set.
    """
    if "not" in when:
        holds, facts = judge(when["not"], task, flags, late_flags, outcomes)
        return not holds, facts
    if "any" in when or "all" in when:
        parts = [judge(part, task, flags, late_flags, outcomes) for part in when.get("any") or when["all"]]
        combine = any if "any" in when else all
        holds = combine(part_holds for part_holds, _ in parts)
        return holds, [fact for part_holds, facts in parts if part_holds == holds for fact in facts]
    if "outcome" in when:
        return _judge_outcomes(when["outcome"], outcomes)
    if "flag" in when:
        flag = when["flag"]
        if flag in flags or (when.get("late") and flag in late_flags):
            return True, [f"a handoff flags {flag}"]
        return False, [f"no handoff flags {flag}"]
    return _judge_mention(when, task, flags)


def _judge_outcomes(wanted: dict[str, list[str]], outcomes: Callable[[str], Collection[str]]) -> tuple[bool, list[str]]:
    missed = [step for step, words in wanted.items() if set(words).isdisjoint(outcomes(step))]
    deciding = missed or list(wanted)
    return not missed, [f"{step}: {', '.join(outcomes(step))}" for step in deciding]


def _judge_mention(when: Condition, task: str, flags: Collection[str]) -> tuple[bool, list[str]]:
    phrase = mention(when["mentions"], task)
    if phrase is None:
        return False, []
    if "confirm" in when and when["confirm"] not in flags:
        return False, [f'the task mentions "{phrase}", but no worker confirmed it']
    return True, [f'the task mentions "{phrase}"']


def leaves(when: Condition | None) -> Iterator[Condition]:
    """Yields the simple conditions that stand within any `not`, `any` and `all`."""
    if when is None:
        return
    if "not" in when:
        yield from leaves(when["not"])
        return
    parts = when.get("any") or when.get("all")
    if not parts:
        yield when
        return
    for part in parts:
        yield from leaves(part)


def flags_named(when: Condition | None, *, only_late: bool = False) -> set[str]:
    """Returns the flags that the condition asks about."""
    asking = (leaf for leaf in leaves(when) if leaf.get("late") or not only_late)
    return {leaf[key] for leaf in asking for key in ("flag", "confirm") if key in leaf}


def to_confirm(when: Condition | None, task: str) -> list[tuple[str, str]]:
    """Returns a phrase and a flag for each mention in the task that earlier workers are asked to confirm."""
    asked = [(mention(leaf["mentions"], task), leaf["confirm"]) for leaf in leaves(when) if "confirm" in leaf]
    return [(phrase, flag) for phrase, flag in asked if phrase]
