"""Finds the open runs, and tells whether an event comes from the lead of one, or from which of its workers."""

from __future__ import annotations

import os
import time

from beeteam.guard import transcript
from beeteam.guard.event import HookEvent
from beeteam.names import COPY_NOTES, COPY_OF, PROBE_FRAGMENT, PROBE_STEP
from beeteam.store.files import read_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from beeteam.guard.rules import RunRules, WorkerRules

AGENT_TYPE_PREFIX = "team:"
_TRANSCRIPT_LAG = 2.0
# What is read of every open run, to find the one that an event belongs to.
_IDENTIFYING = {"step", "team", "agent_id", "session", "subagents"}


class Caller:
    """A run's worker, or its lead if `worker` is empty. `rules` is what the engine published for the guards."""

    def __init__(self, root: str, rules: RunRules, worker: str = "", subagent: bool = False) -> None:
        self.root = root
        self.rules = rules
        self.worker = worker
        self.subagent = subagent  # one that the worker started

    @property
    def folder(self) -> str:
        return os.path.join(self.root, ".bee", "runs", self.rules["run"])

    @property
    def worker_rules(self) -> WorkerRules:
        return self.rules["workers"][self.worker]

    @property
    def copies(self) -> list[str]:
        """Returns the worker's copies of the project, the one that it works in first."""
        return [folder for folder in (self.worker_rules.get("workdir"), self.worker_rules.get("basedir")) if folder]

    @property
    def own_folders(self) -> list[str]:
        """Returns the folders in which the worker may write, whatever its step is."""
        folders = self.copies
        if self.worker_rules["scratch"]:
            folders.append(self.worker_rules["scratch"])
        return folders


def project_of_copy(path: str) -> str:
    """Returns the project of the copy that holds the path, or "" if no copy does."""
    folder = os.path.realpath(path)
    while folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
        note = os.path.join(folder, COPY_NOTES, COPY_OF)
        if os.path.isfile(note):
            with open(note, "rb") as file:
                return os.path.realpath(os.fsdecode(file.read()))
    return ""


def open_runs(event: HookEvent) -> list[Caller]:
    """Returns the lead of each run that is open in or above the event's folder, or the session's project."""
    leads = []
    visited = set()
    cwd = event.text("cwd").replace("\0", "")
    project = project_of_copy(cwd) if cwd else ""
    for folder in (cwd, project, os.environ.get("CLAUDE_PROJECT_DIR", "")):
        while folder and folder not in visited:
            visited.add(folder)
            leads += [Caller(os.path.realpath(folder), rules) for rules in _published(folder)]
            folder = os.path.dirname(folder)
    return leads


def _published(root: str) -> list[RunRules]:
    """Returns the rules of the project's open runs. A marker that is damaged or has outlived its run is skipped."""
    runs = os.path.join(root, ".bee", "runs")
    try:
        names = sorted(os.listdir(os.path.join(runs, ".open")))
    except (OSError, ValueError):
        return []
    published = []
    for name in names:
        try:
            rules = read_json(os.path.join(runs, ".open", name))
            sound = "session" in rules and all(worker.keys() >= _IDENTIFYING for worker in rules["workers"].values())
            if sound and name == f"{rules['run']}.json" and os.path.getsize(f"{runs}/{rules['run']}/events.jsonl"):
                published.append(rules)
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            continue
    return published


def identify(event: HookEvent) -> Caller | None:
    """Returns the worker or the lead from which the event comes, or None if it belongs to no open run."""
    runs = open_runs(event)
    for run in runs:
        name = _known_worker(event, run.rules)
        if name:
            known = run.rules["workers"][name]
            return Caller(run.root, run.rules, name, subagent=bool(event.agent_id and known["session"]))
    if not (event.agent_id or event.text("teammate_name")):
        for run in runs:
            if event.session and run.rules["session"] == event.session:
                return run
    return _by_transcript(event, runs) if runs else None


def _known_worker(event: HookEvent, rules: RunRules) -> str:
    workers = rules["workers"]
    for name, worker in workers.items():
        if event.agent_id and event.agent_id == worker["agent_id"]:
            return name
        if event.session and event.session == worker["session"]:
            return name
    # Names are unique only within a session: another session may have a bee-debugger of its own.
    if rules["session"] in ("", event.session) or event.text("team_name") == rules["run"]:
        for name in (event.text("teammate_name"), event.text("agent_type").removeprefix(AGENT_TYPE_PREFIX)):
            if name in workers:
                return name
    return ""


def _by_transcript(event: HookEvent, runs: list[Caller]) -> Caller | None:
    """Identifies a worker by the header of its brief, and a worker's subagent by the last line of its prompt."""
    opening = _awaited_opening(event, runs)
    for run in runs:
        workers = run.rules["workers"]
        for name in workers:
            if opening.text.rstrip().endswith(f"Read-only subagent of {name} in {run.rules['run']}."):
                return Caller(run.root, run.rules, name, subagent=True)
        header = (opening.team, opening.step)
        names = [name for name, worker in workers.items() if (worker["team"], worker["step"]) == header]
        if not names and run.rules["session"] == event.session and _has_our_type(event):
            names = [name for name, worker in workers.items() if worker["step"] == opening.bare_step]
        if opening.name in names:
            return Caller(run.root, run.rules, opening.name)
        if names:
            return Caller(run.root, run.rules, names[-1])
    return None


def _awaited_opening(event: HookEvent, runs: list[Caller]) -> transcript.Opening:
    """Reads the start of the caller's transcript. If the caller may be ours, it waits for that to be written."""
    path = transcript.own_transcript(event)
    opening = transcript.opening(path)
    deadline = time.monotonic() + _TRANSCRIPT_LAG
    fans_out = any(worker["subagents"] for run in runs for worker in run.rules["workers"].values())
    maybe_ours = _has_our_type(event) or (fans_out and event.text("agent_type").startswith("Explore"))
    while not opening.text and maybe_ours and time.monotonic() < deadline:
        time.sleep(0.05)
        opening = transcript.opening(path)
    return opening


def _has_our_type(event: HookEvent) -> bool:
    return event.text("agent_type").startswith(AGENT_TYPE_PREFIX)


def is_probe(event: HookEvent) -> bool:
    """Returns whether the event is the probe's. A brief for another step that quotes the question is no probe."""
    opening = transcript.opening(transcript.own_transcript(event))
    return PROBE_FRAGMENT in opening.text and opening.step in ("", PROBE_STEP)
