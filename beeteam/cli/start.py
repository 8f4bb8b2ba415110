"""`bee-team start`: opens a run that is driven by hand."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path

from beeteam.catalog.recipes import load_recipe
from beeteam.cli import hand
from beeteam.cli.selection import project_root, read_stdin, requested
from beeteam.engine import lifecycle
from beeteam.engine.starting import opening
from beeteam.engine.starting.request import MAX_TASK_BYTES
from beeteam.engine.transaction import changing
from beeteam.errors import Refusal
from beeteam.run.events.user import Say
from beeteam.run.session import Session

_NOTHING_ALLOWED = (
    "A check runs only if its command is allowed, and there is no one to ask. "
    "To allow your tests, add a flag like --allow-prefix 'python -m pytest' to the first submit."
)


def start(options: Namespace) -> None:
    """Opens a run on the task from stdin, and prints its first effects."""
    root = project_root()
    request = requested(options)
    has_task = request.failing or (sys.stdin.isatty() and request.from_run)
    if not has_task:
        if sys.stdin.isatty():
            print("Type the task, then Ctrl-D:", file=sys.stderr)
        request.task = read_stdin(MAX_TASK_BYTES)
    proposal = opening.propose(root, load_recipe(root, options.recipe), request, can_ask=False, here=Path.cwd())
    with changing(lifecycle.start(proposal, Session())) as live:
        has_checks = any(step.action == "checks" for step in proposal.recipe.steps)
        if has_checks and not (request.allow_commands or request.allow_prefixes):
            live.record(Say(_NOTHING_ALLOWED))
        due = hand.drive(live)
    for progress in live.run.steps.values():
        if progress.step.action == "rehearse" and progress.state == "failed":
            raise Refusal(progress.reason)
    print(hand.block(live, due))
