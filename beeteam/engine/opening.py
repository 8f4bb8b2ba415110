"""Opens a run, or says why not."""

from __future__ import annotations

import dataclasses
import os
import re
import shlex
import time
from dataclasses import dataclass, field
from pathlib import Path

from beeteam.engine import consent, review_tip
from beeteam.engine.budget import count_lead_from_now
from beeteam.engine.transaction import changing
from beeteam.errors import Refusal
from beeteam.names import PREFIX
from beeteam.repo import checkpoints, project, tree
from beeteam.run.recipe import ResolvedRecipe
from beeteam.run.session import Session
from beeteam.run.settings import Settings
from beeteam.run.stored import dump
from beeteam.store import files, runs
from beeteam.text import one_line

MAX_TASK_BYTES = 64 * 1024


@dataclass
class Request:
    """What the user asked for."""

    task: str = ""
    with_steps: list[str] = field(default_factory=list)
    without_steps: list[str] = field(default_factory=list)
    allow_main: bool = False
    no_team: bool = False
    accept_cost: bool = False
    budget: int = 0
    approve_plans: bool = False
    allow_commands: list[str] = field(default_factory=list)
    from_run: str = ""


def prepare(root: Path, recipe: str, request: Request) -> ResolvedRecipe:
    # These are slow to load, and needed only here.
    from beeteam.catalog.recipes import load_recipe
    from beeteam.engine.writers import gates

    resolved = load_recipe(root, recipe)
    if request.from_run:
        request.task = _fixes_of(root, request.from_run, request.task)
    _check_request(root, resolved, request)
    resolved, trusted = gates.with_gates(root, resolved)
    request.allow_commands += trusted
    return review_tip.with_subject(root, resolved, request.task)


def _fixes_of(root: Path, name: str, more: str) -> str:
    """The task that a finished run's critical fixes make."""
    folder = runs.choose(root, name)
    report = folder and folder.load("report")
    if not report or not report["fixes"]:
        raise Refusal(f"{name} has no report with a verified critical fix. Give the task in words instead.")
    lines = [more, f"Make the critical fixes of {name}.", f"Symptom: {report['task'][:2000]}"]
    lines += [
        f"{label}: {report[key][:4000]}"
        for label, key in (("Root cause", "root_cause"), ("Repro", "repro"))
        if report[key]
    ]
    for fix in report["fixes"][:20]:
        places = ", ".join(f"{item['path']}:{item['line']}" for item in fix["evidence"] if item["path"])
        lines.append(one_line(f"- {fix['title']} ({places}). {fix['fix']}", 1000))
    return "\n".join(lines).strip()


def _check_request(root: Path, resolved: ResolvedRecipe, request: Request) -> None:
    if len(request.task.encode("utf-8", "replace")) > MAX_TASK_BYTES:
        raise Refusal(
            f"The {resolved.task_name} is over the limit of 64 KB. Put the details in a file, and name the file."
        )
    if not request.task.strip() and not resolved.about:
        raise Refusal(f"What is the {resolved.task_name}? Run the command again with a sentence that describes it.")
    forced_steps(resolved, request)
    project.require_project(root)
    branch = project.branch(resolved.base(root))
    if resolved.needs_branch and branch in ("main", "master") and not request.allow_main:
        raise Refusal(
            f"You are on {branch}, and this team works on a branch. Run: git switch -c "
            f"{shlex.quote(_branch_name(resolved, request.task))}\nOr add --allow-main to stay on {branch}."
        )


def _branch_name(resolved: ResolvedRecipe, task: str) -> str:
    return "/".join([_slug(resolved.name), "-".join(re.findall("[a-z0-9]+", task.lower())[:4])[:40] or "work"])


def _slug(name: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", name.lower()))[:40] or "team"


def forced_steps(resolved: ResolvedRecipe, request: Request) -> dict[str, bool]:
    known = [step.id for step in resolved.steps]
    for step in [*request.with_steps, *request.without_steps]:
        if step not in known:
            raise Refusal(f'{resolved.name} has no step "{step}". Its steps: {", ".join(known)}.')
        if step in request.with_steps and step in request.without_steps:
            raise Refusal(f"Both --with and --without name {step}. Give one of them.")
    return {**dict.fromkeys(request.with_steps, True), **dict.fromkeys(request.without_steps, False)}


def refuse_second_run(root: Path, session: str) -> None:
    for _, run in runs.open_runs(root):
        if run.session.id == session and not run.result:
            how = "/team:cancel" if session else "bee-team cancel"
            raise Refusal(f"The run {run.name} is still open. Wait for its report, or end it with {how}.")


def names_taken(root: Path, session: str) -> list[str]:
    """A reused name would shadow the older worker for the rest of the session."""
    if not session:
        return []
    folders = [folder for folder in runs.all_runs(root) if session.encode() in folder.log.read_bytes()]
    return sorted({name for _, run in runs.readable(folders) for name in run.workers})


def open_run(
    root: Path, resolved: ResolvedRecipe, request: Request, lead: Session, settings: Settings
) -> runs.RunFolder:
    with files.Lock(runs.prepare(root)):
        refuse_second_run(root, lead.id)
        folder = _new_folder(root, resolved)
        lead = dataclasses.replace(lead, taken=[*lead.taken, *names_taken(root, lead.id)])
        folder.save("tree", tree.snapshot(resolved.base(root)))
        consent.allow_for_run(folder.path, request.allow_commands)
        if resolved.may_write:
            folder.save("checkpoint", checkpoints.take(resolved.base(root)))
        review_tip.save_diff(folder, resolved.scope)
        resolved = dataclasses.replace(resolved, scope=dataclasses.replace(resolved.scope, diff=""))
        opened = {
            "type": "opened",
            "format": runs.FORMAT,
            "at": round(time.time(), 3),
            "run": folder.name,
            "task": request.task,
            "plan": dump(resolved),
            "seat": dump(lead),
            "forced": forced_steps(resolved, request),
            "settings": dump(settings),
        }
        folder.append([opened])
        with changing(folder) as live:
            count_lead_from_now(live)
            return folder


def _new_folder(root: Path, resolved: ResolvedRecipe) -> runs.RunFolder:
    while True:
        folder = runs.RunFolder(
            root, f"{PREFIX}{_slug(resolved.name)}-{time.strftime('%Y-%m-%d')}-{os.urandom(2).hex()}"
        )
        if not folder.path.exists():
            return folder
