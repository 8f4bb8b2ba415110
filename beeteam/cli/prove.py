"""`bee-team prove`: the part of a change's proof that needs no model, with an exit code for a hook or a build."""

from __future__ import annotations

import copy
import os
from argparse import Namespace
from pathlib import Path

from beeteam.catalog.index import BUILT_IN
from beeteam.catalog.recipes import load_recipe
from beeteam.claude import processes
from beeteam.claude.exit_codes import CLEAN, FINDINGS, INCOMPLETE
from beeteam.claude.witness import Transcripts
from beeteam.cli import hand
from beeteam.cli.headless_output import exit_3_on_errors, remove_earlier_report, tell, write_report
from beeteam.cli.selection import project_root, read_stdin, requested
from beeteam.engine import lifecycle
from beeteam.engine.finishing.concluding import stored_report
from beeteam.engine.starting import opening
from beeteam.engine.starting.request import Request
from beeteam.engine.transaction import changing
from beeteam.errors import Refusal
from beeteam.repo.scope import pushes
from beeteam.repo.scope.targets import NAME_ONE, NoChange
from beeteam.report.model import Report
from beeteam.report.outcome import gaps
from beeteam.run.session import Session
from beeteam.store import runs
from beeteam.text import one_line

_MAX_PUSHED_BYTES = 1_000_000
_EXAMPLES = "The last commit: bee-team prove HEAD\nThe last three: bee-team prove HEAD~3..HEAD"


def prove(options: Namespace) -> int:
    """Proves the named change, or each change that is being pushed, and returns the exit code."""
    return exit_3_on_errors(_prove, options)


def _prove(options: Namespace) -> int:
    if options.output:
        remove_earlier_report(Path(options.output))
    root = project_root()
    request = requested(options)
    _end_killed_proofs(root)
    pushed = _pushed(root, options)
    if pushed is None:
        try:
            return _prove_one(root, request, " ".join(options.change), options)
        except NoChange as error:
            raise Refusal(f"{error}\n{_EXAMPLES}") from None
    codes = [CLEAN]
    for change in pushed:
        try:
            codes.append(_prove_one(root, request, change, options))
        except NoChange:
            tell(f"Nothing to prove in {change or 'the working tree'}.")
    return FINDINGS if FINDINGS in codes else max(codes)


def _end_killed_proofs(root: Path) -> None:
    """Abandons each run without workers whose process has died.

    No one resumes such a run, and while it is open every Claude Code hook in the project starts Python.
    """
    for folder, run in runs.open_runs(root):
        running = [progress.pid for progress in run.steps.values() if progress.state == "running"]
        is_dead = running and not any(map(processes.alive, running))
        if is_dead and not run.session.id and not run.recipe.has_workers(run.forced):
            with changing(folder) as live:
                lifecycle.abandon(live, Transcripts())


def _pushed(root: Path, options: Namespace) -> list[str] | None:
    """Returns the changes that a push would publish, or None outside a hook."""
    if options.pre_push:
        return pushes.from_git(root, read_stdin(_MAX_PUSHED_BYTES))
    if options.change:
        return None
    return pushes.from_pre_commit(root, os.environ)


def _prove_one(root: Path, request: Request, change: str, options: Namespace) -> int:
    report = _examine(root, request, change)
    write_report(report, options)
    missing = gaps(report)
    if report.proof.why not in missing:
        tell(one_line(f"Result: {report.proof.state}. {report.proof.why}", 1000))
    if report.proof.state == "broken":
        return FINDINGS
    if missing:
        tell(one_line(f"Incomplete: {'; '.join(missing)}", 1000))
        return INCOMPLETE
    if options.require_proof and report.proof.state != "proved":
        return FINDINGS
    return CLEAN


def _examine(root: Path, request: Request, change: str) -> Report:
    """Runs the prove team with only the engine's steps."""
    recipe = load_recipe(root, f"{BUILT_IN}prove")
    request = copy.deepcopy(request)
    request.task = change
    request.without_steps = [step.id for step in recipe.steps if not step.action]
    proposal = opening.propose(root, recipe, request, can_ask=False, here=Path.cwd())
    scope = proposal.recipe.scope
    if scope.focus:  # Only a model could use those words, so they are a mistyped name.
        raise Refusal(f'"{one_line(scope.focus, 200)}" is no branch, commit or path here. {NAME_ONE}')
    request.task = ""  # It only named the change, and is not its purpose.
    folder = lifecycle.start(proposal, Session())
    tell(f"Proving {scope.text}.")
    try:
        with changing(folder) as live:
            hand.drive(live)
    except BaseException:  # No one would go on with it.
        with changing(folder) as live:
            lifecycle.abandon(live, Transcripts())
        raise
    return stored_report(folder)
