"""Works out the run that a request asks for, or says why there can be none."""

from __future__ import annotations

import dataclasses
import os
import time
from dataclasses import dataclass
from pathlib import Path

from beeteam.engine import branch, consent, cost, review_tip
from beeteam.engine.request import FLAGS, MAX_TASK_BYTES, Request
from beeteam.engine.writers import gates
from beeteam.errors import Refusal
from beeteam.names import PREFIX
from beeteam.repo import checkpoints, project, tree
from beeteam.run import events
from beeteam.run.question import Question
from beeteam.run.recipe import ResolvedRecipe
from beeteam.run.session import Session
from beeteam.run.settings import Settings
from beeteam.run.state import Run
from beeteam.store import config, runs
from beeteam.store.config import Config
from beeteam.text import one_line

_KEPT_FLAGS = ("--failing", "--good", "--quick", "--comment", "--fix", "--no-team")


@dataclass(frozen=True)
class Proposal:
    """A run that is worked out, and not yet started."""

    root: Path
    recipe: ResolvedRecipe
    request: Request
    forced: dict[str, bool]
    config: Config
    cost: cost.Cost
    can_ask: bool
    branch_question: Question | None


def propose(root: Path, recipe: ResolvedRecipe, request: Request, *, can_ask: bool, here: Path) -> Proposal:
    """`here` is the folder in which the user stands."""
    if request.from_run:
        _continue_from(root, request)
    _check_request(root, recipe, request)
    forced = _forced_steps(recipe, request)
    question = branch.check(root, recipe, request, can_ask=can_ask)
    recipe, trusted = gates.with_gates(root, recipe, here)
    request.allow_commands += trusted
    recipe = review_tip.with_subject(root, recipe, request.task)
    settings = config.ensure(root)
    expected = cost.expected_cost(root, recipe, request.task, forced, settings)
    return Proposal(root, recipe, request, forced, settings, expected, can_ask, question)


def _continue_from(root: Path, request: Request) -> None:
    """Makes a finished run's critical fixes the task."""
    folder = runs.choose(root, request.from_run)
    report = folder and folder.load("report")
    if not folder or not report or not report["fixes"]:
        raise Refusal(f"{request.from_run} has no report with a verified critical fix. Give the task in words instead.")
    lines = [request.task, f"Make the critical fixes of {folder.name}.", f"Symptom: {report['task'][:2000]}"]
    lines += [
        f"{label}: {report[key][:4000]}"
        for label, key in (("Root cause", "root_cause"), ("Repro", "repro"))
        if report[key]
    ]
    for fix in report["fixes"][:20]:
        places = ", ".join(f"{item['path']}:{item['line']}" for item in fix["evidence"] if item["path"])
        lines.append(one_line(f"- {fix['title']} ({places}). {fix['fix']}", 1000))
    request.task = "\n".join(lines).strip()
    request.allow_main |= folder.read().settings.allow_main


def _check_request(root: Path, recipe: ResolvedRecipe, request: Request) -> None:
    name = recipe.task_name
    if len(request.task.encode("utf-8", "replace")) > MAX_TASK_BYTES:
        raise Refusal(f"The {name} is over the limit of 64 KB. Put the details in a file, and name the file.")
    if not (request.task.strip() or request.failing or recipe.about in ("changes", "files")):
        raise Refusal(f"What is the {name}? Run the command again with a sentence that describes it.")
    for flag in FLAGS.values():
        if getattr(request, flag.field) and not flag.applies(recipe):
            raise Refusal(f"{recipe.name} has no use for {flag.name}. Leave it out.")
    project.require_project(root)


def _forced_steps(recipe: ResolvedRecipe, request: Request) -> dict[str, bool]:
    known = [step.id for step in recipe.steps]
    for step in [*request.with_steps, *request.without_steps]:
        if step not in known:
            raise Refusal(f'{recipe.name} has no step "{step}". Its steps: {", ".join(known)}.')
        if step in request.with_steps and step in request.without_steps:
            raise Refusal(f"Both --with and --without name {step}. Give one of them.")
    slow = [step.id for step in recipe.steps if request.quick and not step.action and step.id not in recipe.quick]
    return {
        **dict.fromkeys(slow, False),
        **dict.fromkeys(request.with_steps, True),
        **dict.fromkeys(request.without_steps, False),
    }


def questions(proposal: Proposal) -> list[Question]:
    """What the user must agree to first. Refuses if there is something, and no one to ask."""
    root, request, can_ask = proposal.root, proposal.request, proposal.can_ask
    if request.approve_plans and not can_ask:
        raise Refusal("--approve-plans needs someone to ask. Without it, the coordinator judges the plans.")
    about_cost = cost.check_cost(root, proposal.cost, request, proposal.config, can_ask=can_ask)
    commands = gates.unapproved(root, proposal.recipe, request.allow_commands, can_ask=can_ask)
    return list(filter(None, [proposal.branch_question, about_cost, consent.question(commands) if commands else None]))


def refuse_second_run(root: Path, session: str) -> None:
    for _, run in runs.open_runs(root):
        if run.session.id == session and not run.result:
            how = "/team:cancel" if session else "bee-team cancel"
            raise Refusal(f"The run {run.name} is still open. Wait for its report, or end it with {how}.")


def store(proposal: Proposal, session: Session) -> runs.RunFolder:
    """Makes the run's folder, with the state of the project and the first event."""
    root, recipe = proposal.root, proposal.recipe
    folder = _new_folder(root, recipe)
    session = dataclasses.replace(session, taken=[*session.taken, *runs.worker_names(root, session.id)])
    folder.save("tree", tree.snapshot(recipe.base(root)))
    consent.allow_for_run(folder.path, proposal.request.allow_commands)
    if recipe.may_write:
        folder.save("checkpoint", checkpoints.take(recipe.base(root)))
    review_tip.save_diff(folder, recipe.scope)
    recipe = dataclasses.replace(recipe, scope=dataclasses.replace(recipe.scope, diff=""))
    run = Run(folder.name, recipe, proposal.request.task, session, round(time.time(), 3))
    run.forced, run.settings = proposal.forced, _settings(proposal)
    folder.append([events.opening(run, runs.FORMAT)])
    return folder


def _settings(proposal: Proposal) -> Settings:
    request, teams, expected = proposal.request, proposal.config.teams, proposal.cost
    # A run above the ceiling gets this far only if its estimate is accepted, or no one watches it.
    accepted = request.accept_cost or not project.is_autonomous(proposal.root)
    return Settings(
        max_workers=teams.max_team_size,
        estimate=expected.tokens,
        can_ask=proposal.can_ask,
        probe_seconds=teams.probe_seconds,
        budget=request.budget or max(expected.ceiling, expected.tokens * accepted),
        history=expected.history,
        approve_plans=request.approve_plans,
        offer=proposal.can_ask and teams.offer_next_steps,
        handshake=teams.shutdown == "handshake",
        shutdown_seconds=teams.shutdown_seconds,
        silence_seconds=teams.silence_seconds,
        allow_main=request.allow_main,
        options={name: given for name in _KEPT_FLAGS if (given := getattr(request, FLAGS[name].field))},
    )


def _new_folder(root: Path, recipe: ResolvedRecipe) -> runs.RunFolder:
    while True:
        purpose = branch.slug(recipe.name) or "team"
        folder = runs.RunFolder(root, f"{PREFIX}{purpose}-{time.strftime('%Y-%m-%d')}-{os.urandom(2).hex()}")
        if not folder.path.exists():
            return folder
