"""Whose event is it? Guards import this, so it stays light."""

from __future__ import annotations

import os
import time

from beeteam.guard import transcript
from beeteam.guard.event import HookEvent
from beeteam.names import PROBE_FRAGMENT, PROBE_STEP
from beeteam.store.files import read_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

AGENT_TYPE_PREFIX = "team:"
_TRANSCRIPT_LAG = 2.0


class Caller:
    """A run's worker, or its lead if `worker` is empty. `rules` is what the engine published for the guards."""

    def __init__(self, root: str, rules: dict[str, Any], worker: str = "", subagent: bool = False) -> None:
        self.root, self.rules, self.worker = root, rules, worker
        self.subagent = subagent  # one that the worker started

    @property
    def folder(self) -> str:
        return os.path.join(self.root, ".bee", "runs", self.rules["run"])


def open_runs(event: HookEvent) -> list[Caller]:
    found, visited = [], set()
    for folder in (event.text("cwd"), os.environ.get("CLAUDE_PROJECT_DIR", "")):
        while folder and folder not in visited:
            visited.add(folder)
            markers = os.path.join(folder, ".bee", "runs", ".open")
            for name in sorted(os.listdir(markers)) if os.path.isdir(markers) else ():
                rules = name.endswith(".json") and read_json(os.path.join(markers, name))
                if rules and f"{rules['run']}.json" == name:
                    found.append(Caller(os.path.realpath(folder), rules))
            folder = os.path.dirname(folder)
    return found


def identify(event: HookEvent) -> Caller | None:
    runs = open_runs(event)
    for run in runs:
        if name := _known_worker(event, run.rules):
            known = run.rules["workers"][name]
            return Caller(run.root, run.rules, name, subagent=bool(event.agent_id and known["session"]))
    if not (event.agent_id or event.text("teammate_name")):
        for run in runs:
            if event.session and run.rules["session"] == event.session:
                return run
    return _by_transcript(event, runs) if runs else None


def _known_worker(event: HookEvent, rules: dict[str, Any]) -> str:
    workers: dict[str, dict[str, Any]] = rules["workers"]
    for name, worker in workers.items():
        if (event.agent_id and event.agent_id == worker["agent_id"]) or (
            event.session and event.session == worker["session"]
        ):
            return name
    # Names are unique only within a session: another session may have a bee-debugger of its own.
    if rules["session"] in ("", event.session) or event.text("team_name") == rules["run"]:
        for name in (event.text("teammate_name"), event.text("agent_type")):
            if name in workers:
                return name
    return ""


def _by_transcript(event: HookEvent, runs: list[Caller]) -> Caller | None:
    path = transcript.own_transcript(event)
    opening = transcript.opening(path)
    deadline = time.monotonic() + _TRANSCRIPT_LAG
    fans_out = any(worker["subagents"] for run in runs for worker in run.rules["workers"].values())
    maybe_ours = event.text("agent_type").startswith((AGENT_TYPE_PREFIX, *["Explore"] * fans_out))
    while not opening.text and maybe_ours and time.monotonic() < deadline:
        time.sleep(0.05)
        opening = transcript.opening(path)
    for run in runs:
        workers = run.rules["workers"]
        names = [
            name for name in workers if (workers[name]["team"], workers[name]["step"]) == (opening.team, opening.step)
        ]
        for name in workers:
            if opening.text.rstrip().endswith(f"Read-only subagent of {name} in {run.rules['run']}."):
                return Caller(run.root, run.rules, name, subagent=True)
        if names:
            return Caller(run.root, run.rules, opening.name if opening.name in names else names[-1])
    return None


def is_probe(event: HookEvent) -> bool:
    """A brief for another step may quote the question, and a file may hold it. Neither makes a probe."""
    opening = transcript.opening(transcript.own_transcript(event))
    return PROBE_FRAGMENT in opening.text and opening.step in ("", PROBE_STEP)
