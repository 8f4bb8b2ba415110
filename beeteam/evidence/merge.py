"""Tells findings apart, carries them from step to step, and merges, ranks and groups them."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from beeteam.evidence.block import Malformed
from beeteam.evidence.handoff import STANDINGS, Evidence, Finding, Handoff, Rewording, identify, short_hash
from beeteam.evidence.verifying import verified
from beeteam.text import one_line


def carry_over(handoff: Handoff, earlier: Mapping[str, Finding]) -> Handoff:
    """Gives each finding its id, and adds to `findings` the earlier ones that the handoff keeps or merges.

    `earlier` has the run's findings so far, by id. Call this once the citations are checked, since ids rest on them.
    The handoff is changed in place and returned. Raises Malformed for an id that `earlier` lacks.
    """
    _require_known_ids(handoff, earlier)
    carried = [_reworded(earlier[kept.id].model_copy(deep=True), kept) for kept in handoff.keep]
    carried += [_reworded(_joined([earlier[id] for id in merge.ids]), merge) for merge in handoff.merge]
    give_ids(handoff.findings, earlier)
    # With `keep` and `merge` spent, a second call adds nothing.
    handoff.findings = [*carried, *handoff.findings]
    handoff.keep = []
    handoff.merge = []
    return handoff


def _require_known_ids(handoff: Handoff, earlier: Mapping[str, Finding]) -> None:
    named = {
        "keep": [kept.id for kept in handoff.keep],
        "merge": [id for merge in handoff.merge for id in merge.ids],
        "drop": [dropped.id for dropped in handoff.drop],
        "declined": [declined.id for declined in handoff.declined],
    }
    problems = [
        f'{field}: no earlier finding has the id "{one_line(id, 40)}".'
        for field, ids in named.items()
        for id in ids
        if id not in earlier
    ]
    if problems:
        known = f"The ids are {one_line(', '.join(earlier), 1000)}." if earlier else "There are no earlier findings."
        raise Malformed("\n".join([*problems[:20], known]))


def _reworded(finding: Finding, rewording: Rewording) -> Finding:
    for field in Rewording.model_fields:
        value = getattr(rewording, field)
        if value and value.strip():
            setattr(finding, field, value)
    return finding


def _joined(findings: Sequence[Finding]) -> Finding:
    """Returns one finding for several, led by the best founded. What is refuted or unverified adds nothing."""
    founded = [finding for finding in findings if verified(finding)] or findings[:1]
    first, *others = sorted(founded, key=_foundation)
    joined = first.model_copy(deep=True)
    for other in others:
        _absorb(joined, other)
    return joined


def _foundation(finding: Finding) -> tuple[bool, int]:
    """Sorts findings by how well they are founded: a check that has run outweighs a quote."""
    return finding.standing == "quoted", STANDINGS.index(finding.standing)


def _absorb(finding: Finding, other: Finding) -> None:
    shown = {item.where for item in finding.evidence}
    finding.evidence = [*finding.evidence, *(item.model_copy() for item in other.evidence if item.where not in shown)]
    if other.rank < finding.rank:
        finding.severity = other.severity
    finding.fix = finding.fix or other.fix
    if other.citations[:1] == finding.citations[:1]:
        finding.suggestion = finding.suggestion or other.suggestion
    ids = dict.fromkeys([*finding.absorbed, other.id, *other.absorbed])
    finding.absorbed = [id for id in ids if id not in ("", finding.id)]
    if other.category == "security":
        finding.category = "security"


def give_ids(findings: Sequence[Finding], earlier: Mapping[str, Finding]) -> None:
    """Gives each finding an id of its own. One that repeats another takes that one's id, standing and check."""
    named = dict(earlier)
    marks = [identify(finding) for finding in findings]
    distinct = {(mark, frozenset(finding.words)) for mark, finding in zip(marks, findings)}
    titles_per_mark = Counter(mark for mark, _ in distinct)
    for finding, mark in zip(findings, marks):
        twins = [other for other in named.values() if _repeats(finding, other)]
        # An author who lists two findings means two, even if one check shows both.
        twins = [other for other in twins if other.id in earlier or _alike(finding, other)]
        if twins:
            twin = max(twins, key=lambda other: len(finding.words & other.words))
            finding.id = twin.id
            finding.standing = twin.standing
            finding.check = twin.check or finding.check
            continue
        ids = _possible_ids(finding, mark, is_mark_shared=titles_per_mark[mark] > 1)
        finding.id = next(id for id in ids if id not in named)
        named[finding.id] = finding


def _possible_ids(finding: Finding, mark: str, *, is_mark_shared: bool) -> Iterator[str]:
    if not is_mark_shared:
        yield mark
    # Findings on the same code are told apart by their titles, so that their order does not matter.
    titled = f"{mark}-{short_hash(sorted(finding.words))[1:4]}"
    yield titled
    for number in itertools.count(2):
        yield f"{titled}{number}"


def _repeats(finding: Finding, other: Finding) -> bool:
    """Whether the finding clearly makes the other's claim again. With a check of its own, it is a new claim."""
    if finding.check and other.check:
        same_check = (finding.check.command, finding.check.expect) == (other.check.command, other.check.expect)
        return same_check and (same_place(finding, other) or _agreement(finding, other) >= 0.5)
    if _alike(finding, other):
        return True
    same_detail = bool(finding.detail) and finding.detail == other.detail
    same_fix = bool(finding.fix) and finding.fix == other.fix
    return (same_detail or same_fix) and same_place(finding, other) and _agreement(finding, other) >= 0.5


def same_fault(one: Finding, other: Finding) -> bool:
    """Returns whether findings of two runs are about one fault, though its lines moved or its title changed."""
    shared_code = any(
        mine.path == theirs.path and _rows(mine) & _rows(theirs) for mine in one.citations for theirs in other.citations
    )
    same_id = bool(one.id) and one.id == other.id
    return same_id or (shared_code and _agreement(one, other) > 0.75)


def _rows(citation: Evidence) -> set[str]:
    return {row.strip() for row in citation.quote.split("\n") if any(map(str.isalnum, row))}


def _overlap(one: Evidence, other: Evidence) -> bool:
    if one.path is None:
        return one.where == other.where
    return one.path == other.path and one.line <= other.end and other.line <= one.end


def same_place(one: Finding, other: Finding) -> bool:
    """Returns whether the evidence of two findings overlaps."""
    return any(_overlap(mine, theirs) for mine in one.citations or one.evidence for theirs in other.evidence)


def _agreement(one: Finding, other: Finding) -> float:
    """Returns the share of the shorter title's words that the other title has too."""
    mine = one.words
    theirs = other.words
    return len(mine & theirs) / max(1, min(len(mine), len(theirs)))


def _alike(one: Finding, other: Finding) -> bool:
    """Two faults can share a line, so the titles must agree as well."""
    if not (one.citations and other.citations):
        return one.words == other.words
    return same_place(one, other) and _agreement(one, other) > 0.75


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """Returns the findings in order. Duplicates become one, with the highest severity and all their evidence."""
    kept: list[Finding] = []
    by_place: dict[tuple[str, int], list[Finding]] = {}
    by_id: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda finding: (_foundation(finding), finding.rank)):
        places = _places(finding)
        alike = (other for place in places for other in by_place.get(place, []) if _alike(finding, other))
        twin = by_id.get(finding.id) or next(alike, None)
        if twin:
            _absorb(twin, finding)
        else:
            twin = finding.model_copy(deep=True)
            kept.append(twin)
            for place in places:
                by_place.setdefault(place, []).append(twin)
        for id in (finding.id, *finding.absorbed):
            if id:
                by_id[id] = twin
    return in_order(kept)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Returns the findings with the proved ones first, and within each standing the gravest."""
    return sorted(findings, key=lambda finding: (STANDINGS.index(finding.standing), finding.rank))


def _places(finding: Finding) -> list[tuple[str, int]]:
    lines = [(item.path or "", line) for item in finding.citations for line in range(item.line, item.end + 1)]
    return list(dict.fromkeys(lines)) or [(" ".join(sorted(finding.words)), 0)]


def related(findings: Sequence[Finding]) -> tuple[str, list[Finding]]:
    """Returns the largest group that shares a file or a category, with what it shares."""
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        keys = list(dict.fromkeys(f"in {item.path}" for item in finding.citations))
        if finding.category != "bug":  # That is the category of anything, so it relates nothing.
            keys.append(f"of the category {finding.category}")
        for key in keys:
            groups.setdefault(key, []).append(finding)
    return max(groups.items(), key=lambda group: len(group[1]), default=("", []))
