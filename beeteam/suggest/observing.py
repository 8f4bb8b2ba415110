"""Derives what a session did from its transcript. A hook runs this, so it needs only the standard library."""

from __future__ import annotations

import json
import math
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from beeteam.claude.team_folders import client_home
from beeteam.guard import transcript
from beeteam.guard.event import HookEvent
from beeteam.guard.identity import AGENT_TYPE_PREFIX
from beeteam.names import SHELL_TOOLS, WRITING_TOOLS
from beeteam.suggest import commands, sessions

_SECONDS = 0.6  # Of SessionEnd's 1.5 s. The rest is for starting Python and writing the log.
_LONGEST_ROW = 2 << 20
_TOP = 20
_STEPS = 200
_FILE_TOOLS = ("Read", *WRITING_TOOLS)
_NAME = re.compile(r"\w[\w.:-]{0,99}")
_TYPED = re.compile(r"(?:<command-message>[^<]*</command-message>\s*)?<command-name>/?([^<]+)</command-name>")
_REFUSALS = ("The user doesn't want to", "[Request interrupted by user")
# The client cuts the name of a project's folder here, and adds a hash.
_LONGEST_FOLDER_NAME = 200


def session_ended(event: HookEvent) -> None:
    """Records the session, if observation is on in its project."""
    deadline = time.monotonic() + _SECONDS
    started_in = os.environ.get("CLAUDE_PROJECT_DIR") or event.text("cwd")
    if not started_in or not event.session or event.agent_id:
        return
    folder = Path(started_in).resolve()
    root = next(filter(sessions.is_on, (folder, *folder.parents)), None)
    if not root:
        return
    session = _observe(root, event.session, event.text("transcript_path"), deadline)
    if session:
        sessions.append(root, session)


def backfill(root: Path, progress: Callable[[int, int], None]) -> int:
    """Records the project's past sessions, and returns how many it found. `progress` gets (done, total)."""
    root = root.resolve()
    paths = _transcripts(root)
    observed = []
    for done, path in enumerate(paths, 1):
        try:
            if _started_inside(root, path):
                session = _observe(root, path.stem, str(path), math.inf)
                if session:
                    observed.append(session)
        except OSError:  # The client clears old transcripts away.
            pass
        progress(done, len(paths))
    if observed:
        sessions.extend(root, sorted(observed, key=lambda session: session.end))
    return len({session.id for session in observed})


def _transcripts(root: Path) -> list[Path]:
    name = re.sub(r"[^A-Za-z0-9]", _hyphens, str(root))
    return sorted(client_home().glob(f"projects/{name[:_LONGEST_FOLDER_NAME]}*/*.jsonl"))


def _hyphens(character: re.Match[str]) -> str:
    """Returns what stands for a character in a folder's name. The client counts UTF-16 units."""
    return "--" if ord(character[0]) > 0xFFFF else "-"


def _started_inside(root: Path, path: Path) -> bool:
    """Returns whether the session began in the project. Its folder's name cannot tell `app/web` from `app-web`."""
    for row in islice(transcript.rows(str(path), b'"cwd"'), 50):
        if isinstance(row.get("cwd"), str):
            return Path(os.path.realpath(row["cwd"])).is_relative_to(root)
    return False


def _observe(root: Path, session_id: str, path: str, deadline: float) -> sessions.PastSession | None:
    """Returns what the session did, or None if it was a worker's or did nothing."""
    if not os.path.isfile(path):
        return None
    activity = _Activity(root)
    opened = False
    for row in _rows(path, deadline):
        if not opened and row["type"] == "user" and not row.get("isMeta"):
            opened = True
            text = transcript.text_of(transcript.blocks(row))
            if text.lstrip().startswith("<teammate-message") or transcript.Opening(text).team:
                return None
        activity.take(row)
    if time.monotonic() > deadline:
        activity.moments.append(int(os.path.getmtime(path) * 1000))
    return activity.session(session_id)


def _rows(path: str, deadline: float) -> Iterator[dict[str, Any]]:
    """Yields the session's own messages. The clock is read for every piece, however long a line is."""
    with open(path, "rb") as file:
        at_start = True
        while time.monotonic() <= deadline:
            line = file.readline(_LONGEST_ROW)
            if not line:
                return
            starts_row = at_start
            at_start = line.endswith(b"\n")
            if not starts_row or not (b'"user"' in line or b'"assistant"' in line):
                continue
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                continue
            if isinstance(row, dict) and transcript.blocks(row) and not row.get("isSidechain"):
                yield row


class _Activity:
    """Gathers what a session did, from the rows of its transcript."""

    def __init__(self, root: Path) -> None:
        self.moments: list[int] = []
        self._root = root
        self._calls: dict[str, _Call] = {}
        self._skills: list[str] = []
        self._corrections: list[str] = []
        self._typed = ""

    def take(self, row: dict[str, Any]) -> None:
        self._note_time(str(row.get("timestamp")))
        blocks = transcript.blocks(row)
        if row["type"] == "assistant":
            self._typed = ""
            for block in blocks:
                if block.get("type") == "tool_use":
                    self._calls[str(block.get("id"))] = _Call(block, row, self._root)
            return
        for block in blocks:
            call = self._calls.get(str(block.get("tool_use_id")))
            if call:
                self._note_result(call, block, row)
        # A typed skill is followed by its body. The client's own commands, such as /clear, have none.
        text = transcript.text_of(blocks)
        if self._typed and row.get("isMeta") and not text.startswith("<local-command"):
            self._skills.append(self._typed)
        typed = _TYPED.match(text)
        self._typed = _users_own(typed[1]) if typed else ""

    def _note_time(self, stamp: str) -> None:
        try:
            self.moments.append(round(datetime.fromisoformat(stamp.replace("Z", "+00:00")).timestamp() * 1000))
        except (ValueError, OverflowError):
            return

    def _note_result(self, call: _Call, result: dict[str, Any], row: dict[str, Any]) -> None:
        failed = bool(result.get("is_error"))
        text = ""
        if failed:
            text = transcript.text_of(transcript.content_blocks(result.get("content")))
        interrupted = HookEvent(row).mapping("toolUseResult").get("interrupted") or text.endswith("for tool use]")
        if interrupted or text.startswith(_REFUSALS) or row.get("toolDenialByPerson"):
            self._corrections += call.commands or [call.tool]
            call.counts = False
        elif failed:
            # A test that fails is part of the work. A command that was denied or does not exist is not.
            ran = call.tool in SHELL_TOOLS and "toolDenialKind" not in row
            call.counts = ran and not text.startswith("Exit code 127")

    def session(self, session_id: str) -> sessions.PastSession | None:
        calls = [call for call in self._calls.values() if call.counts and call.tool]
        if not self.moments or not (calls or self._skills or self._corrections):
            return None
        ran = [name for call in calls for name in call.commands]
        waves: dict[str, list[str]] = {}
        for call in calls:
            if call.agent:
                waves.setdefault(call.message, []).append(call.agent)
        return sessions.PastSession(
            id=session_id,
            start=min(self.moments),
            end=max(self.moments),
            commands=_top(ran),
            files=_top([call.file for call in calls]),
            tools=_top([call.tool for call in calls]),
            skills=list(dict.fromkeys(filter(None, [*self._skills, *(call.skill for call in calls)])))[:_STEPS],
            sequence=[name for before, name in zip(["", *ran], ran) if name != before][:_STEPS],
            agents=[list(dict.fromkeys(wave)) for wave in waves.values()][:_STEPS],
            corrections=list(filter(None, self._corrections))[:_STEPS],
        )


class _Call:
    """All that is kept of a tool call."""

    def __init__(self, block: dict[str, Any], row: dict[str, Any], root: Path) -> None:
        argument = HookEvent({"tool_input": block.get("input")}).argument
        self.counts = True
        self.tool = _users_own(str(block.get("name", "")))
        # Calls made together are separate rows with one message id.
        self.message = str(row["message"].get("id") or block.get("id"))
        self.commands: list[str] = []
        self.skill = self.agent = self.file = ""
        path = argument("file_path") or argument("notebook_path")
        if self.tool in SHELL_TOOLS:
            self.commands = commands.names_in(argument("command").replace(f"{root}/", "./"))
        elif self.tool == "Skill":
            self.skill = _users_own(argument("skill").removeprefix("/"))
        elif self.tool in ("Agent", "Task"):
            self.agent = _users_own(argument("subagent_type") or "general-purpose")
        elif self.tool in _FILE_TOOLS and path:
            self.file = _inside(root, str(row.get("cwd", root)), path)


def _users_own(name: str) -> str:
    """Returns the name, or "" if it is bee-team's own or not a plain name."""
    if not _NAME.fullmatch(name) or name.startswith(AGENT_TYPE_PREFIX):
        return ""
    return name


def _inside(root: Path, folder: str, path: str) -> str:
    """Returns the file's path from the project's top, or "" if it lies outside or cannot be printed."""
    if not path.isprintable():
        return ""
    absolute = os.path.join(folder, os.path.expanduser(path))
    if not absolute.isprintable():
        return ""
    real = os.path.realpath(absolute)
    if not real.startswith(f"{root}/"):
        return ""
    return real.removeprefix(f"{root}/")


def _top(names: list[str]) -> list[str]:
    return [name for name, _ in Counter(filter(None, names)).most_common(_TOP)]
