"""A line for each run that ended, and the teams that autonomous runs went without."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from beeteam.store import files
from beeteam.text import code_span, markdown_text

LOG = ".bee/team-metrics.log"
SUGGESTIONS = ".bee/team-suggestions.md"

_HEADING = "# Teams that autonomous runs went without\n\n"
_PAIR = r"[^|,=]*=[^|,=]*"
_LINE = re.compile(
    r"(\d{4}-\d\d-\d\dT[\d:.Z+-]+) \| command=([^|]*) \| team_size=(\d{1,18}) \| result=([^|]*)"
    rf" \| tokens_estimated=(\d{{1,18}}) \| extra=((?:{_PAIR}(?:,{_PAIR})*)?)"
)


@dataclass(frozen=True)
class Entry:
    """One line of the log: a run that has ended."""

    time: str
    command: str
    team_size: int
    result: str
    tokens_estimated: int
    extra: dict[str, str]


def append(
    root: Path, *, command: str, team_size: int, result: str, tokens_estimated: int, extra: Mapping[str, object]
) -> None:
    """Logs a run once, however many hooks see it end. Takes the lock on `.bee`, so the caller must not hold it."""
    pairs = ",".join(f"{_escaped(key)}={_escaped(value)}" for key, value in extra.items())
    with _lock(root):
        if "run" in extra and _is_logged(root, str(extra["run"])):
            return
        files.append_line(
            root / LOG,
            f"{_now()} | command={_escaped(command)} | team_size={team_size:d} | result={_escaped(result)}"
            f" | tokens_estimated={tokens_estimated:d} | extra={pairs}",
        )


def _is_logged(root: Path, run: str) -> bool:
    entries, _ = read(root)
    return any(entry.extra.get("run") == run for entry in entries)


def read(root: Path) -> tuple[list[Entry], int]:
    """Returns the entries, and the number of torn lines."""
    try:
        text = (root / LOG).read_text(encoding="utf-8-sig", errors="replace")
    except FileNotFoundError:
        return [], 0
    matches = [_LINE.fullmatch(line.strip()) for line in text.split("\n") if line.strip()]
    return [_entry(match) for match in matches if match], matches.count(None)


def totals(entries: Iterable[Entry]) -> dict[str, int]:
    """Returns the sums that the config's `metrics` block holds."""
    runs = list(entries)
    with_teammates = [run for run in runs if run.extra.get("backend", "teammates") == "teammates"]
    return {
        "team_runs": len(runs),
        "team_runs_succeeded": sum(run.result == "success" for run in runs),
        "team_token_cost_total": sum(run.tokens_estimated for run in runs),
        "subagent_runs_avoided": sum(run.team_size for run in with_teammates),
    }


def suggest_team(root: Path, command: str, run: str, reason: str) -> None:
    """Notes a team that an autonomous run went without. Takes the lock on `.bee`."""
    path = root / SUGGESTIONS
    with _lock(root):
        line = f"- {_now()} {code_span(command)} ({code_span(run)}): {markdown_text(reason)}"
        if not path.exists() or not path.stat().st_size:
            line = _HEADING + line
        files.append_line(path, line)


def _entry(match: re.Match[str]) -> Entry:
    when, command, size, result, tokens, pairs = match.groups()
    extra = {}
    for pair in filter(None, pairs.split(",")):
        key, value = pair.split("=")
        extra[unquote(key)] = unquote(value)
    return Entry(when, unquote(command), int(size), unquote(result), int(tokens), extra)


def _escaped(value: object) -> str:
    return quote(str(value), safe="/:+@", errors="replace")


def _lock(root: Path) -> files.Lock:
    (root / ".bee").mkdir(parents=True, exist_ok=True)
    return files.Lock(root / ".bee")


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
