"""Collects what /team:health finds, and lays it out as text or JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bridge
from beeteam.claude import client
from beeteam.errors import Refusal
from beeteam.health import link
from beeteam.health.client_settings import ClientSettings
from beeteam.text import count, printable


class Exam:
    """What has been found so far. Each topic adds facts for the JSON, a line for the text, and problems for both."""

    def __init__(self, root: Path, session: str) -> None:
        self.root = root
        self.session = session
        self.client = client.detect()
        self.settings = ClientSettings(root)
        self.facts: dict[str, Any] = dict.fromkeys(("crashes", "config", "bridge", "metrics", "orphans", "allow_rules"))
        self.lines: list[str] = []
        self.done: list[str] = []
        self.notes: list[str] = []
        self.problems: list[dict[str, str]] = []

    def command(self, rest: str) -> str:
        """Returns how the user calls a command from here: in Claude Code, or in a shell."""
        return f"/team:{rest}" if self.session else f"{link.command()} {rest}"

    def problem(self, topic: str, message: str, remedy: str) -> None:
        """Adds a problem, unless one with the same message is there."""
        if not any(known["message"] == message for known in self.problems):
            self.problems.append({"check": topic, "message": message, "remedy": remedy})

    @contextmanager
    def attempt(self, topic: str, remedy: str = "") -> Iterator[None]:
        """Turns a file that cannot be read or written into a problem, so that the other topics go on."""
        try:
            yield
        except (Refusal, bridge.BridgeError, OSError) as error:
            self.problem(topic, str(error), remedy or f"Correct that, then run: {self.command('health')}")

    def json(self) -> str:
        outcome = {"ok": not self.problems, "problems": self.problems, "done": self.done, "notes": self.notes}
        return json.dumps({**outcome, **self.facts}, indent=2)

    def text(self) -> str:
        verdict = "No problem found."
        if self.problems:
            verdict = f"{count(len(self.problems), 'problem')}:"
        problems = [f"- {problem['message']}\n  {problem['remedy']}" for problem in self.problems]
        return printable("\n".join([*self.done, *self.lines, *self.notes, verdict, *problems]))
