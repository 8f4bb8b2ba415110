"""Works out the run that a request asks for, or says why there can be none."""

from __future__ import annotations

import dataclasses
import os
import time
from dataclasses import dataclass
from pathlib import Path

from beeteam.engine import changes, review_tip
from beeteam.engine.referee import consent, linters
from beeteam.engine.starting import branch, cost, earlier_runs, permission, project_gates, proof_settings
from beeteam.engine.starting.request import FLAGS, MAX_TASK_BYTES, Request
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.names import PREFIX, SUITE
from beeteam.proof.manifests import packages
from beeteam.repo import git, project, tree
from beeteam.repo.scope.targets import NoChange
from beeteam.run import events
from beeteam.run.claims import ProofSettings
from beeteam.run.flow.lanes import MAX_BUGS
from beeteam.run.issues import named_in
from beeteam.run.question import Question
from beeteam.run.recipe import EACH_FILES, ResolvedRecipe
from beeteam.run.session import Session
from beeteam.run.settings import Settings
from beeteam.run.state import Run
from beeteam.store import config, runs, side_files
from beeteam.store.config import Config
from beeteam.text import one_line

_KEPT_FLAGS = ("--failing", "--good", "--quick", "--comment", "--fix", "--no-team", "--allow-fork")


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
    proof: ProofSettings


def propose(root: Path, recipe: ResolvedRecipe, request: Request, *, can_ask: bool, here: Path) -> Proposal:
    """Works out the run that the request asks for, or refuses. `here` is the folder in which the user stands."""
    if request.from_run:
        earlier_runs.continue_from(root, recipe, request)
    validate_request(root, recipe, request)
    recipe = proof_settings.with_rehearsal(recipe)
    forced = _forced_steps(recipe, request)
    question = branch.question(root, recipe, request, can_ask=can_ask)
    request.allow_commands += [gate.run for gate in recipe.gates.values() if gate.run and recipe.trusted]
    recipe = project_gates.with_gates(root, recipe, here)
    settings = config.load(root)
    skipped = [step for step, wanted in forced.items() if not wanted]
    try:
        recipe = review_tip.with_scope(
            root,
            recipe,
            request.task,
            cwd=here,
            exclude=settings.teams.review.exclude,
            full=request.full,
            skipped=skipped,
            comment=request.comment,
        )
    except NoChange as error:
        if recipe.proves_change:
            raise NoChange(error.why, "prove") from None
        raise
    recipe = _with_purpose(recipe, request.purpose)
    if recipe.scope.shares and recipe.on_change:
        steps = [dataclasses.replace(step, each=EACH_FILES) if step.split else step for step in recipe.steps]
        recipe = dataclasses.replace(recipe, steps=steps)
    proof = proof_settings.for_run(root, recipe, here)
    if recipe.about == "bugs" and not proof.suite:
        if request.failing:
            remedy = project_gates.NAME_IT % SUITE
            raise Refusal(f"--failing needs the project's test command, and no manifest gives one. {remedy}")
        if not packages.any_has_tests(recipe.base(root).resolve()):
            recipe = dataclasses.replace(recipe, notices=[*recipe.notices, project_gates.NO_SUITE])
    if recipe.has_workers(forced):  # A git hook that only proves a change leaves no file to commit.
        config.ensure(root)
    expected = cost.expected_cost(root, recipe, request.task, forced, settings)
    return Proposal(root, recipe, request, forced, settings, expected, can_ask, question, proof)


def _with_purpose(recipe: ResolvedRecipe, purpose: str) -> ResolvedRecipe:
    if not purpose:
        return recipe
    description = f"From the conversation:\n{purpose}\n\n{recipe.scope.description}".strip()
    return dataclasses.replace(recipe, scope=dataclasses.replace(recipe.scope, description=description))


def validate_request(root: Path, recipe: ResolvedRecipe, request: Request) -> None:
    """Refuses a request whose task or flags do not fit the recipe."""
    name = recipe.task_name
    if len(request.task.encode("utf-8", "replace")) > MAX_TASK_BYTES:
        raise Refusal(f"The {name} is over the limit of 64 KB. Put the details in a file, and name the file.")
    if not (request.task.strip() or request.failing or recipe.about in ("changes", "files")):
        raise Refusal(f"What is the {name}? Run the command again with a sentence that describes it.")
    for flag in FLAGS.values():
        if getattr(request, flag.field) and not flag.applies(recipe):
            raise Refusal(f"{recipe.name} has no use for {flag.name}. Leave it out.")
    if request.only and not request.from_run:
        raise Refusal("--only picks findings of an earlier run. Name that run with --from RUN.")
    if recipe.about == "bugs" and len(named_in(request.task)) > MAX_BUGS:
        raise Refusal(f"One run takes at most {MAX_BUGS} issues. Give the rest to a second run.")
    consent.validate_prefixes(request)
    project.require_project(root)
    if request.good and not git.commit_id(recipe.base(root), request.good):
        raise Refusal(
            f'--good takes a commit, a tag or a branch, and git does not know "{one_line(request.good, 80)}".'
        )


def _forced_steps(recipe: ResolvedRecipe, request: Request) -> dict[str, bool]:
    """Returns, for each step that a flag decides on, whether it is to run."""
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


def questions(proposal: Proposal, session: Session) -> list[Question]:
    """Returns all questions that can be foreseen, for one dialog. Refuses if one is needed and no one can be asked."""
    root = proposal.root
    request = proposal.request
    can_ask = proposal.can_ask
    if request.approve_plans and not can_ask:
        raise Refusal("--approve-plans needs someone to ask. Without it, the coordinator judges the plans.")
    about_cost = cost.question_about_cost(root, proposal.cost, request, proposal.config, can_ask=can_ask)
    recipe = proposal.recipe
    proof = proposal.proof
    wanted = [*project_gates.commands_to_approve(recipe), proof.setup]
    if proof.suite and (recipe.about == "bugs" or recipe.proves_change):
        wanted.append(proof.suite.run)
    needed = consent.missing(root, session, request, wanted, can_ask=can_ask)
    if not can_ask:
        return []
    rules = consent.rules_of(root, session)
    for_a_patch = [command for command in _commands_for_a_patch(proposal) if not consent.denial(root, rules, command)]
    dispensable = consent.missing(root, session, request, for_a_patch, can_ask=True)
    about_running = permission.question(root, recipe, session, needed, dispensable)
    about_fork = None
    if recipe.scope.untrusted and not request.allow_fork:
        about_fork = consent.FORK
    return list(filter(None, [proposal.branch_question, about_cost, about_running, about_fork]))


def _commands_for_a_patch(proposal: Proposal) -> list[str]:
    """Returns the project's commands that are wanted if the run, or the fix that it leads to, comes to a patch."""
    root = proposal.root
    recipe = proposal.recipe
    if not (recipe.proves_patches or proposal.request.fix):
        return []
    suite = proposal.proof.suite or project_gates.project_gate(root, root)
    of_linters = linters.commands(root, recipe.base(root))
    return [suite.run, *of_linters] if suite else of_linters


def seed(live: LiveRun, proposal: Proposal) -> None:
    """Gives a new run what it takes over from earlier ones."""
    if proposal.request.from_run and any(step.action == "bugs" for step in live.run.recipe.steps):
        earlier_runs.take_over_findings(live, proposal.request)
    earlier_runs.rerun_checks(live)


def refuse_second_run(root: Path, session: str) -> None:
    """Raises Refusal if the session already has a run with workers under way."""
    for _, run in runs.open_runs(root):
        if run.session.id == session and run.recipe.has_workers(run.forced) and not run.result:
            how = "/team:cancel" if session else "bee-team cancel"
            raise Refusal(f"The run {run.name} is still open. Wait for its report, or end it with {how}.")


def store(proposal: Proposal, session: Session) -> runs.RunFolder:
    """Makes the run's folder, with the state of the project and the first event."""
    root = proposal.root
    recipe = proposal.recipe
    folder = _new_folder(root, recipe)
    session = dataclasses.replace(session, taken=[*session.taken, *runs.worker_names(root, session.id)])
    side_files.START_STAMPS.write(folder, tree.stamps(recipe.base(root)))
    consent.allow_for_run(folder.path, proposal.request)
    if recipe.may_write or recipe.needs_snapshots:
        changes.save_start(folder, recipe.base(root))
    recipe = dataclasses.replace(recipe, scope=review_tip.save_diff(folder, recipe.scope))
    run = Run(folder.name, recipe, proposal.request.task, session, round(time.time(), 3))
    run.forced = proposal.forced
    run.settings = _settings(proposal)
    folder.append([events.opening(run, runs.FORMAT)])
    return folder


def _settings(proposal: Proposal) -> Settings:
    request = proposal.request
    teams = proposal.config.teams
    expected = proposal.cost
    # A run above the ceiling gets this far only if its estimate is accepted, or no one watches it.
    usual_budget = expected.ceiling
    if request.accept_cost or not project.is_autonomous(proposal.root):
        usual_budget = max(expected.ceiling, expected.tokens)
    flags = {name: getattr(request, FLAGS[name].field) for name in _KEPT_FLAGS}
    return Settings(
        max_workers=teams.max_team_size,
        estimate=expected.tokens,
        can_ask=proposal.can_ask,
        probe_seconds=teams.probe_seconds,
        budget=request.budget or usual_budget,
        history=expected.history,
        approve_plans=request.approve_plans,
        offer=proposal.can_ask and teams.offer_next_steps,
        handshake=teams.shutdown == "handshake",
        shutdown_seconds=teams.shutdown_seconds,
        silence_seconds=teams.silence_seconds,
        allow_main=request.allow_main,
        proof=proposal.proof,
        allowed=request.allow_commands,
        options={name: value for name, value in flags.items() if value},
    )


def _new_folder(root: Path, recipe: ResolvedRecipe) -> runs.RunFolder:
    while True:
        purpose = branch.slug(recipe.name) or "team"
        folder = runs.RunFolder(root, f"{PREFIX}{purpose}-{time.strftime('%Y-%m-%d')}-{os.urandom(2).hex()}")
        if not folder.path.exists():
            return folder
