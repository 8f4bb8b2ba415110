"""What was observed: one line for each session. A hook imports this, so it needs only the standard library."""

from __future__ import annotations

import codecs
import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from beeteam.store import files

LOG = "sessions.jsonl"
SUGGESTIONS = "agent-suggestions.json"
MARKER = ".observing"

_IGNORED = [f"/{name}" for name in (LOG, SUGGESTIONS, MARKER, f"{LOG}.*.tmp", f"{SUGGESTIONS}.*.tmp")]
_OWN_RULES = "".join(f"{line}\n" for line in ("# What bee-team observed stays local.", "/.gitignore", *_IGNORED))
_REWRITABLE_BYTES = 16 << 20  # A longer log takes too long to rewrite in a hook. It grows, and the latest line wins.
_LAST_MOMENT = 253_402_000_000_000  # Dates end with the year 9999.


@dataclass(frozen=True)
class PastSession:
    """Times are in milliseconds. `commands`, `files` and `tools` have the most used first.

    `sequence` is the commands in order. `agents` is the agent types by wave: those started together share a list.
    `corrections` names the tools and commands that the user rejected or interrupted.
    """

    id: str
    start: int
    end: int
    commands: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)
    skills: list[str] = field(default_factory=list)
    sequence: list[str] = field(default_factory=list)
    agents: list[list[str]] = field(default_factory=list)
    corrections: list[str] = field(default_factory=list)


def folder(root: files.AnyPath) -> Path:
    return Path(root, ".planning", "patterns")


def read(root: files.AnyPath) -> tuple[list[PastSession], int]:
    """Returns the sessions, oldest first, and the number of torn and foreign lines. A session's last record counts."""
    latest: dict[str, PastSession] = {}
    skipped = 0
    path = folder(root) / LOG
    if not path.is_file():
        return [], 0
    with path.open("rb") as file:
        for line in file:
            if not line.removeprefix(codecs.BOM_UTF8).strip():
                continue
            session = _parse(line)
            if session is None:
                skipped += 1
            elif session.id not in latest or session.end >= latest[session.id].end:
                latest[session.id] = session
    return sorted(latest.values(), key=lambda session: session.start), skipped


def append(root: files.AnyPath, session: PastSession) -> None:
    """Records one session. A resumed session replaces its line."""
    path = own_folder(root) / LOG
    with files.Lock(path.parent):
        rewritable = path.is_file() and path.stat().st_size <= _REWRITABLE_BYTES
        if rewritable and json.dumps(session.id).encode() in path.read_bytes():
            _rewrite(path, [session])
        else:
            files.append_line(path, _line(session))


def extend(root: files.AnyPath, sessions: Sequence[PastSession]) -> None:
    """Records many sessions with one write."""
    path = own_folder(root) / LOG
    with files.Lock(path.parent):
        _rewrite(path, sessions)


def is_on(root: files.AnyPath) -> bool:
    """Returns whether the user has turned observation on in this project."""
    return (folder(root) / MARKER).is_file()


def turn_on(root: files.AnyPath) -> None:
    files.replace(own_folder(root) / MARKER, b"")


def forget(root: files.AnyPath) -> None:
    """Turns observation off and deletes what it gathered. Accepted proposals and others' files stay."""
    place = folder(root)
    if not place.is_dir():
        return
    with files.Lock(place):
        for pattern in _IGNORED:
            for path in place.glob(pattern[1:]):
                path.unlink()
        rules = place / ".gitignore"
        if rules.is_file() and rules.read_bytes() == _OWN_RULES.encode():
            rules.unlink()
    for empty in (place, place.parent):
        if not empty.is_symlink() and empty.is_dir() and not any(empty.iterdir()):
            empty.rmdir()


def own_folder(root: files.AnyPath) -> Path:
    """Returns the folder, ready to be written to, with rules that make git ignore our files in it."""
    place = folder(root)
    rules = place / ".gitignore"
    # A cloned repository could point these names at any file of the user's.
    for path in (rules, place / LOG, place / MARKER):
        if not path.resolve().is_relative_to(Path(root).resolve()):
            raise OSError(f"{path} leads out of the project through a link. Remove that, and try again.")
    if not rules.exists():
        files.replace(rules, _OWN_RULES.encode(), durable=False)
    present = rules.read_bytes().splitlines()
    missing = [rule for rule in _IGNORED if rule.encode() not in present]
    if missing:
        files.append_line(rules, "\n".join(missing))
    return place


def _rewrite(path: Path, sessions: Sequence[PastSession]) -> None:
    new = {session.id: session for session in sessions}
    mention = json.dumps(sessions[0].id).encode() if len(sessions) == 1 else b""  # Spares parsing the other lines.
    lines = path.read_bytes().splitlines() if path.is_file() else []
    kept = []
    for line in lines:
        old = _parse(line) if mention in line else None
        if old is None or old.id not in new:
            kept.append(line)
    files.replace(path, b"\n".join([*kept, *(_line(session).encode() for session in new.values()), b""]))


def _line(session: PastSession) -> str:
    data = {
        "sessionId": session.id,
        "startTime": session.start,
        "endTime": session.end,
        "topCommands": session.commands,
        "topFiles": session.files,
        "topTools": session.tools,
        "activeSkills": session.skills,
        "commandSequence": session.sequence,
        "agentWaves": session.agents,
        "corrections": session.corrections,
    }
    return json.dumps({"timestamp": session.end, "category": "sessions", "version": 1, "data": data})


def _parse(line: bytes) -> PastSession | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(row, dict) or row.get("category") != "sessions":
        return None
    data = row.get("data")
    if not isinstance(data, dict) or not isinstance(data.get("sessionId"), str) or not data["sessionId"]:
        return None
    try:
        start = _moment(data.get("startTime", row.get("timestamp")))
        return PastSession(
            id=data["sessionId"],
            start=start,
            end=max(start, _moment(data.get("endTime") or start)),
            commands=_names(data.get("topCommands")),
            files=_names(data.get("topFiles")),
            tools=_names(data.get("topTools")),
            skills=_names(data.get("activeSkills")),
            sequence=_names(data.get("commandSequence")),
            agents=[_names(wave) for wave in _list(data.get("agentWaves"))],
            corrections=_names(data.get("corrections")),
        )
    except TypeError:
        return None


def _moment(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 <= value < _LAST_MOMENT:
        raise TypeError(value)
    return int(value)


def _list(value: object) -> list[str]:
    if value is not None and not isinstance(value, list):
        raise TypeError(value)
    return value or []


def _names(value: object) -> list[str]:
    """Returns the names interned, since a long history repeats a few. Raises TypeError for any but strings."""
    return list(map(sys.intern, _list(value)))
