"""The folders under .bee/runs."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from beeteam.errors import Refusal
from beeteam.run.events import replay
from beeteam.run.state import Event, Run
from beeteam.store import files

FORMAT = 1


class RunFolder:
    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name = root, name
        self.path = runs_folder(root) / name
        self.log = self.path / "events.jsonl"
        self.report = self.path / "report.md"
        self.diff = self.path / "subject.diff"
        self.marker = runs_folder(root) / ".open" / f"{name}.json"

    def events(self) -> list[Event]:
        """Each line of the log is the list of events of one change, so a torn line undoes that change whole."""
        events: list[Event] = []
        for line in self.log.read_bytes().split(b"\n"):
            try:
                events += json.loads(line)
            except ValueError:
                continue
        if not events or events[0]["type"] != "opened":
            raise Refusal(f"{self.log} has lost its first line, so the run cannot be read. Its handoffs lie beside it.")
        if events[0]["format"] > FORMAT:
            raise Refusal(f"{self.log} was written by a newer bee-team. Update the plugin to read it.")
        return events

    def append(self, events: list[Event]) -> None:
        files.append_line(self.log, json.dumps(events))

    def read(self) -> Run:
        return replay(self.events())

    def save(self, name: str, value: object) -> None:
        files.write_json(self.path / f"{name}.json", {"format": FORMAT, "data": value})

    def load(self, name: str) -> Any:
        stored = files.read_json(self.path / f"{name}.json")
        return stored and stored["data"]

    def shell(self, worker: str) -> Path:
        """Where the files that a worker's commands should not have written are noted."""
        return self.path / "shell" / worker

    def scratch(self, step: str) -> Path:
        return self.path / "scratch" / step


def runs_folder(root: Path) -> Path:
    return root / ".bee" / "runs"


def prepare(root: Path) -> Path:
    folder = runs_folder(root)
    if not (folder / ".gitignore").exists():
        files.replace(folder / ".gitignore", b"*\n")
    return folder


def all_runs(root: Path) -> list[RunFolder]:
    """Oldest change first."""
    logs = sorted(runs_folder(root).glob("*/events.jsonl"), key=lambda log: log.stat().st_mtime_ns)
    return [RunFolder(root, log.parent.name) for log in logs]


def readable(folders: list[RunFolder]) -> list[tuple[RunFolder, Run]]:
    """One damaged run never hides the others."""
    found = []
    for folder in folders:
        try:
            found.append((folder, folder.read()))
        except Refusal:
            continue
    return found


def open_runs(root: Path) -> list[tuple[RunFolder, Run]]:
    found = readable([folder for folder in all_runs(root) if folder.marker.exists()])
    return [(folder, run) for folder, run in found if not run.closed]


def choose(root: Path, name: str | None = None) -> RunFolder | None:
    """The run of that name; else the open one, preferring one driven by hand; else the latest."""
    folders = all_runs(root)
    if name:
        for folder in folders:
            if folder.name == name:
                return folder
        raise Refusal(f'There is no run "{name}" in {runs_folder(root)}. See: bee-team runs')
    still_open = sorted(
        (found for found in open_runs(root) if not found[1].result), key=lambda found: not found[1].session.id
    )
    return still_open[-1][0] if still_open else folders[-1] if folders else None
