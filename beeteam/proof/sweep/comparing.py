"""Compares what a sweep prints in two states of the project, in time that grows with its lines and no faster."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from beeteam.proof.sweep import shapes
from beeteam.proof.sweep.behaviour import Behaviour, ChangeKind
from beeteam.proof.sweep.grouping import Pair, Signature, kinds_of, signature_of
from beeteam.proof.sweep.lines import Key, Line, input_of

Lines = Iterable[tuple[Key, Line]]


class Baseline(NamedTuple):
    """What two runs without the patch agree on."""

    stable: dict[Key, Line]
    unstable: set[Key]
    has_fixed_inputs: bool  # Both runs had the same inputs, so a further one is the patch's doing.
    note: str = ""  # on a run that ended badly


def baseline_of(first: Lines, second: Lines) -> Baseline:
    """Returns what the two runs without the patch agree on."""
    stable = dict(first)
    unconfirmed = set(stable)
    unstable = set()
    only_in_second = []
    for key, line in second:
        if key not in stable:
            only_in_second.append(key)
        elif stable[key] != line:
            unstable.add(key)
        unconfirmed.discard(key)
    # A line whose input differs from run to run is one unstable line, and not two.
    unstable.update(unconfirmed, only_in_second[len(unconfirmed) :])
    for key in unstable:
        stable.pop(key, None)
    return Baseline(stable, unstable, has_fixed_inputs=not (unconfirmed or only_in_second))


def compare(baseline: Baseline, patched: Lines) -> Behaviour:
    """Counts and groups what the patch changes."""
    changed: dict[Signature, list[Pair]] = defaultdict(list)
    unmended: dict[Signature, list[Pair]] = defaultdict(list)
    inputs = len(baseline.unstable)
    for _, pair in _pairs(baseline, patched):
        inputs += 1
        if pair.before != pair.after:
            changed[signature_of(pair)].append(pair)
        elif pair.after and not all(holds for _, holds in pair.after.ok):
            unmended[signature_of(pair)].append(pair)
    sizes = [(signature, len(pairs)) for signature, pairs in changed.items()]
    return Behaviour(
        inputs=inputs,
        unstable=len(baseline.unstable),
        changed=sum(size for _, size in sizes),
        fixed=sum(size for signature, size in sizes if signature.fixed),
        broken=sum(size for signature, size in sizes if signature.judgement == "regression"),
        still_wrong=sum(size for signature, size in sizes if signature.still_wrong) + sum(map(len, unmended.values())),
        kinds=kinds_of(changed),
        unmended=kinds_of(unmended),
    )


def compare_mend(baseline: Baseline, earlier: Lines, mended: Lines) -> list[ChangeKind]:
    """Returns what a mend changes that the comparison with the project does not show, for the author to judge.

    That is a line which the earlier patch had changed, if the mend loses its fix or gives it a third output that no
    property explains.
    """
    had_changed = {key: pair.after for key, pair in _pairs(baseline, earlier) if pair.before != pair.after}
    groups: dict[Signature, list[Pair]] = defaultdict(list)
    for key, pair in _pairs(baseline, mended):
        then = had_changed.get(key)
        if then is None or pair.after is None or then == pair.after:
            continue
        since = Pair(pair.input, then, pair.after)
        signature = signature_of(since)
        from_project = signature_of(pair)
        loses_fix = set(signature.broken) & set(from_project.still_wrong)
        is_unexplained = signature.judgement == "unjudged" and pair.after != pair.before
        if loses_fix or is_unexplained:
            groups[signature._replace(judgement="unjudged")].append(since)
    return [kind.model_copy(update={"id": f"m{kind.id[1:]}", "of_mend": True}) for kind in kinds_of(groups)]


def differs(baseline: Baseline, one: Lines, other: Lines) -> bool:
    """Returns whether two runs disagree on any line that is not unstable."""
    left = {key: pair.after for key, pair in _pairs(baseline, one)}
    for key, pair in _pairs(baseline, other):
        if key not in left or left.pop(key) != pair.after:
            return True
    return bool(left)


def lost_lines(behaviour: Behaviour) -> int:
    """Returns how many lines were printed without the patch and not with it."""
    return sum(kind.count for kind in behaviour.kinds if kind.shape == shapes.MISSING)


def _pairs(baseline: Baseline, patched: Lines) -> Iterator[tuple[Key, Pair]]:
    """Yields every line that is not unstable. The missing ones come last, in the order of the baseline."""
    missing = dict(baseline.stable)
    for key, after in patched:
        before = missing.pop(key, None)
        if before is not None or (baseline.has_fixed_inputs and key not in baseline.unstable):
            yield key, Pair(input_of(key), before, after)
    for key, before in missing.items():
        yield key, Pair(input_of(key), before, None)
