"""The folders under .bee/runs."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any

from beeteam.errors import Refusal
from beeteam.run.events import UNREADABLE, replay
from beeteam.run.state import Run
from beeteam.store import files, formatters

FORMAT = 3  # Each format adds events and fields to the one before, and changes none.


class Unreadable(Refusal):
    """A stored file is not as it was written."""


class RunFolder:
    """The folder of one run: its log of events, and the files beside it."""

    def __init__(self, root: Path, name: str) -> None:
        self.root = root
        self.name = name
        self.path = runs_folder(root) / name
        self.log = self.path / "events.jsonl"
        self.report = self.path / "report.md"
        self.diff = self.path / "subject.diff"
        self.marker = runs_folder(root) / ".open" / f"{name}.json"

    def events(self) -> list[dict[str, Any]]:
        """Returns the log's events. Each line holds those of one change, so a torn line undoes that change whole."""
        events: list[dict[str, Any]] = []
        for line in self.log.read_bytes().split(b"\n"):
            try:
                change = json.loads(line)
            except (ValueError, RecursionError):
                continue
            events += change if isinstance(change, list) else [change]
        if not (events and isinstance(events[0], dict) and isinstance(events[0].get("format"), int)):
            raise self._lost_opening()
        if events[0]["format"] > FORMAT:
            raise Unreadable(f"{self.log} was written by a newer bee-team. Update the plugin to read it.")
        return events

    def append(self, events: list[dict[str, Any]]) -> None:
        """Adds the events of one change to the log."""
        files.append_line(self.log, json.dumps(events))

    def read(self) -> Run:
        """Returns the run's state, as its log has it. Raises Unreadable."""
        return self.replay(self.events())

    def replay(self, events: list[dict[str, Any]]) -> Run:
        """Returns the state that these events of the log lead to. Raises Unreadable."""
        try:
            return replay(events)
        except UNREADABLE:
            raise self._lost_opening() from None

    def _lost_opening(self) -> Unreadable:
        return Unreadable(
            f"{self.log} has lost its first line, so the run cannot be read. Its handoffs lie beside it. "
            "To end it: bee-team cancel"
        )

    def save(self, name: str, value: object) -> None:
        """Stores JSON data under that name. `side_files` declares the names."""
        files.write_json(self.path / f"{name}.json", {"format": FORMAT, "data": value})

    def load(self, name: str) -> Any:
        """Returns what was saved under that name, or None if nothing was. Raises Unreadable."""
        path = self.path / f"{name}.json"
        try:
            stored = files.read_json(path)
            return None if stored is None else stored["data"]
        except (*UNREADABLE, RecursionError, IsADirectoryError):
            raise Unreadable(f"{path} is damaged. To end the run with a partial report: bee-team cancel") from None

    def put_unreadable_aside(self) -> list[str]:
        """Renames the run's own JSON files that cannot be read, and returns the names that they had."""
        damaged = []
        for path in sorted(self.path.glob("*.json")):
            try:
                self.load(path.stem)
            except Unreadable:
                path.rename(f"{path}.damaged")
                damaged.append(path.name)
        return damaged

    def shell(self, worker: str) -> Path:
        """Returns where the files that a worker's commands should not have written are noted."""
        return self.path / "shell" / worker

    def frozen(self, path: str) -> Path:
        """Returns where the copy of a frozen test is kept, under a name that no runner or linter picks up."""
        digest = hashlib.sha256(path.encode("utf-8", "surrogateescape")).hexdigest()
        return self.path / "frozen" / f"{digest[:16]}.saved"

    def scratch(self, step: str) -> Path:
        return self.path / "scratch" / step


def runs_folder(root: Path) -> Path:
    return root / ".bee" / "runs"


def prepare(root: Path) -> Path:
    """Makes the folder for the project's runs, which git and formatters pass over, and returns it."""
    folder = runs_folder(root)
    formatters.keep_out(root, folder)
    return folder


def all_runs(root: Path) -> list[RunFolder]:
    """Returns the project's runs, with the one that changed last at the end."""
    logs = [log for log in runs_folder(root).glob("*/events.jsonl") if log.is_file()]
    logs.sort(key=lambda log: log.stat().st_mtime_ns)
    return [RunFolder(root, log.parent.name) for log in logs]


def readable(folders: list[RunFolder]) -> list[tuple[RunFolder, Run]]:
    """Returns the runs that can be read, each with its state, so that a damaged one never hides the others."""
    runs = []
    for folder in folders:
        try:
            runs.append((folder, folder.read()))
        except (Unreadable, OSError):
            continue
    return runs


def open_runs(root: Path) -> list[tuple[RunFolder, Run]]:
    """Returns the runs that are not closed, each with its state."""
    marked = readable([folder for folder in all_runs(root) if folder.marker.exists()])
    return [(folder, run) for folder, run in marked if not run.closed]


def unreadable_open_runs(root: Path) -> list[RunFolder]:
    """Returns the runs that are marked as open, though their logs are gone or cannot be read."""
    marked = (RunFolder(root, marker.stem) for marker in sorted(runs_folder(root).glob(".open/*.json")))
    return [folder for folder in marked if not readable([folder])]


def worker_names(root: Path, session: str) -> list[str]:
    """Returns the names that a session's runs have used. One that is reused would shadow the older worker."""
    if not session:
        return []
    folders = [folder for folder in all_runs(root) if session.encode() in folder.log.read_bytes()]
    return sorted({name for _, run in readable(folders) for name in run.workers})


def choose(root: Path, name: str | None = None) -> RunFolder | None:
    """Returns the run of that name; else the open one, preferring one driven by hand; else the latest."""
    folders = all_runs(root)
    if name:
        for folder in folders:
            if folder.name == name:
                return folder
        raise Refusal(f'There is no run "{name}" in {runs_folder(root)}. See: bee-team runs')
    unfinished = [(folder, run) for folder, run in open_runs(root) if not run.result]
    by_hand = [folder for folder, run in unfinished if not run.session.id]
    if by_hand:
        return by_hand[-1]
    if unfinished:
        latest, _ = unfinished[-1]
        return latest
    for folder in reversed(folders):
        if readable([folder]):
            return folder
    return folders[-1] if folders else None
