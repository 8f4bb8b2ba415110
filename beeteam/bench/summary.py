"""Adds up the scores of real cases, and lays them out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from beeteam.bench.judging import ArmScore
from beeteam.text import duration, one_line, table

_HEADS = {
    "bug": ("hidden tests", "tests lost", "regressions", "gaps"),
    "change": ("fault cited", "fault shown", "other findings", "grave"),
}


def totals(scores: Sequence[ArmScore]) -> list[dict[str, Any]]:
    """One for each kind, half and arm. The halves are never added, since the teams were tuned on one."""
    groups: dict[tuple[str, str, str], list[ArmScore]] = {}
    for score in scores:
        groups.setdefault((score.kind, score.half, score.arm), []).append(score)
    return [
        {"kind": kind, "half": half, "arm": arm, **_total(group)} for (kind, half, arm), group in sorted(groups.items())
    ]


def _total(scores: Sequence[ArmScore]) -> dict[str, Any]:
    if scores[0].kind == "bug":
        own = {
            "patches": sum(score.has_patch for score in scores),
            "solved": sum(score.hidden_passed == score.hidden for score in scores),
            "broken": sum(score.broken for score in scores),
            "hidden_passed": sum(score.hidden_passed for score in scores),
            "hidden": sum(score.hidden for score in scores),
            "tests_lost": sum(len(score.tests_lost) for score in scores),
            "regressions": sum(len(score.regressions) for score in scores),
            "gaps": sum(len(score.gaps) for score in scores),
        }
    else:
        own = {
            "known_faults": sum(score.fault_cited is not None for score in scores),
            "faults_cited": sum(bool(score.fault_cited) for score in scores),
            "faults_shown": sum(bool(score.fault_shown) for score in scores),
            "other_findings": sum(score.other_findings for score in scores),
            "other_grave": sum(score.other_grave for score in scores),
        }
    return {
        "cases": len(scores),
        **own,
        "refuted": sum(len(score.refuted) for score in scores),
        "caught": sum(score.caught for score in scores),
        "tokens": _sum_if_known([score.tokens for score in scores]),
        "seconds": _sum_if_known([score.seconds for score in scores]),
    }


def _sum_if_known(figures: Sequence[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return round(sum(known), 1) if len(known) == len(figures) else None


def text(scores: Sequence[ArmScore]) -> str:
    tables = []
    for kind, heads in _HEADS.items():
        if own := [score for score in scores if score.kind == kind]:
            rows: list[tuple[str, ...]] = [(kind, "arm", *heads, "refuted", "caught", "tokens", "time", "")]
            rows += [(score.case, score.arm, *_cells(_total([score])), _remark(score)) for score in own]
            rows += [(f"all {total['half']}", total["arm"], *_cells(total), _tally(total)) for total in totals(own)]
            tables.append(table(rows))
    return "\n\n".join(tables)


def _cells(total: dict[str, Any]) -> list[str]:
    if "hidden" in total:
        cells = [f"{total['hidden_passed']} of {total['hidden']}", total["tests_lost"], total["regressions"]]
        cells.append(total["gaps"])
    else:
        known = total["known_faults"]
        cells = [f"{total[name]} of {known}" if known else "-" for name in ("faults_cited", "faults_shown")]
        cells += [total["other_findings"], total["other_grave"]]
    tokens = "-" if total["tokens"] is None else f"{total['tokens']:,}"
    time = "-" if total["seconds"] is None else duration(total["seconds"])
    return [*map(str, cells), str(total["refuted"]), str(total["caught"]), tokens, time]


def _remark(score: ArmScore) -> str:
    lacking = "no patch" if score.kind == "bug" and not score.has_patch else ""
    tampered = f"set aside: {', '.join(score.tampered)}" if score.tampered else ""
    return one_line("; ".join(filter(None, (lacking, tampered, score.note))), 200)


def _tally(total: dict[str, Any]) -> str:
    if total["kind"] != "bug":
        return ""
    return f"solved {total['solved']} of {total['cases']}; broken patches: {total['broken']} of {total['patches']}"
