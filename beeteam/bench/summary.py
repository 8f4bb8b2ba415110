"""Adds up the scores of real cases, and lays them out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from beeteam.bench.scores import ArmScore
from beeteam.text import duration, one_line, table

Total = dict[str, Any]
_UNKNOWN = "-"
_HEADS = {
    "bug": ("hidden tests", "tests lost", "regressions", "gaps", "scripts failed", "would merge", "source lines"),
    "change": ("fault cited", "fault shown", "other findings", "grave"),
}
_COMMON_HEADS = ("refuted", "caught", "tokens", "price", "time")


def totals(scores: Sequence[ArmScore]) -> list[Total]:
    """Returns a total for each kind, half and arm. The halves are never added, since the teams were tuned on one."""
    groups: dict[tuple[str, str, str], list[ArmScore]] = {}
    for score in scores:
        groups.setdefault((score.kind, score.half, score.arm), []).append(score)
    return [
        {"kind": kind, "half": half, "arm": arm, **_total(group, scores)}
        for (kind, half, arm), group in sorted(groups.items())
    ]


def _total(scores: Sequence[ArmScore], everyone: Sequence[ArmScore]) -> Total:
    of_kind = _of_patches(scores) if scores[0].kind == "bug" else _of_reviews(scores)
    return {
        "cases": len(scores),
        **of_kind,
        "refuted": sum(len(score.refuted) for score in scores),
        "caught": sum(score.caught for score in scores),
        "tokens": _sum_if_known([score.tokens for score in scores]),
        "price": _sum_if_known([score.price for score in scores]),
        "relative_price": _relative_price(scores, everyone),
        "seconds": _sum_if_known([score.seconds for score in scores]),
    }


def _of_patches(scores: Sequence[ArmScore]) -> Total:
    counts = ("hidden_passed", "hidden", "scripts", "scripts_failed", "votes", "votes_to_merge", "source_lines")
    lists = ("tests_lost", "regressions", "gaps")
    return {
        "patches": sum(score.has_patch for score in scores),
        "solved": sum(score.hidden_passed == score.hidden for score in scores),
        "broken": sum(score.broken for score in scores),
        "proved": sum(score.result == "proved" for score in scores),
        **{name: sum(getattr(score, name) for score in scores) for name in counts},
        **{name: sum(len(getattr(score, name)) for score in scores) for name in lists},
    }


def _of_reviews(scores: Sequence[ArmScore]) -> Total:
    return {
        "known_faults": sum(score.fault_cited is not None for score in scores),
        "faults_cited": sum(bool(score.fault_cited) for score in scores),
        "faults_shown": sum(bool(score.fault_shown) for score in scores),
        "other_findings": sum(score.other_findings for score in scores),
        "other_grave": sum(score.other_grave for score in scores),
    }


def _relative_price(scores: Sequence[ArmScore], everyone: Sequence[ArmScore]) -> float | None:
    """Returns the price against that of the plain prompt on the same cases, if both are known."""
    plain = {score.case: score.price for score in everyone if score.arm == "plain"}
    price = _sum_if_known([score.price for score in scores])
    reference = _sum_if_known([plain.get(score.case) for score in scores])
    if price is None or not reference:
        return None
    return round(price / reference, 2)


def _sum_if_known(figures: Sequence[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return round(sum(known), 1) if len(known) == len(figures) else None


def text(scores: Sequence[ArmScore]) -> str:
    """Returns a table for the bugs and one for the changes."""
    tables = []
    for kind, heads in _HEADS.items():
        of_kind = [score for score in scores if score.kind == kind]
        if not of_kind:
            continue
        rows: list[tuple[str, ...]] = [(kind, "arm", *heads, *_COMMON_HEADS, "")]
        rows += [(score.case, score.arm, *_cells(_total([score], of_kind)), _remark(score)) for score in of_kind]
        rows += [(f"all {total['half']}", total["arm"], *_cells(total), _tally(total)) for total in totals(of_kind)]
        tables.append(table(rows))
    return "\n\n".join(tables)


def _cells(total: Total) -> list[str]:
    def share(part: str, whole: str) -> str:
        return f"{total[part]} of {total[whole]}" if total[whole] else _UNKNOWN

    def figure(name: str, style: str = ",") -> str:
        return _UNKNOWN if total[name] is None else format(total[name], style)

    if "hidden" in total:
        cells = [share("hidden_passed", "hidden"), figure("tests_lost"), figure("regressions"), figure("gaps")]
        cells += [share("scripts_failed", "scripts"), share("votes_to_merge", "votes"), figure("source_lines")]
    else:
        cells = [share("faults_cited", "known_faults"), share("faults_shown", "known_faults")]
        cells += [figure("other_findings"), figure("other_grave")]
    time = _UNKNOWN if total["seconds"] is None else duration(total["seconds"])
    return [*cells, figure("refuted"), figure("caught"), figure("tokens"), figure("relative_price", ".2f"), time]


def _remark(score: ArmScore) -> str:
    remarks = []
    if score.kind == "bug" and not score.has_patch:
        remarks.append("no patch")
    if score.tampered:
        remarks.append(f"set aside: {', '.join(score.tampered)}")
    return one_line("; ".join(filter(None, (*remarks, score.result, score.note))), 200)


def _tally(total: Total) -> str:
    if total["kind"] != "bug":
        return ""
    return f"solved {total['solved']} of {total['cases']}"
