"""`bee-team suggest`: proposes skills, agents and teams from the user's sessions."""

from __future__ import annotations

import dataclasses
import sys
from argparse import Namespace

from beeteam.cli.selection import project_root
from beeteam.health import link
from beeteam.suggest import command, proposals

_BAR_WIDTH = 30


def suggest(options: Namespace) -> None:
    """Carries out what the flags ask for, and prints the open proposals."""
    root = project_root()
    known = {field.name for field in dataclasses.fields(command.Request)}
    request = command.Request(**{name: value for name, value in vars(options).items() if name in known})
    for line in command.carry_out(root, request, _progress):
        print(line, file=sys.stderr if request.json else sys.stdout)
    if request.json:
        print(command.as_json(proposals.survey(root)))
    elif request.lists:
        survey = proposals.survey(root)
        program = f"{link.command()} suggest"
        shown = (command.shown(proposal, program) for proposal in survey.proposals)
        print(command.summary(survey, program), *shown, sep="\n\n")


def _progress(done: int, total: int) -> None:
    """Draws a progress bar on stderr. A log gets only the full bar."""
    if not total:
        return
    filled = "#" * (_BAR_WIDTH * done // total)
    bar = f"Reading transcripts [{filled:<{_BAR_WIDTH}}] {done}/{total}"
    if sys.stderr.isatty():
        print("\r" + bar, end="\n" if done == total else "", file=sys.stderr, flush=True)
    elif done == total:
        print(bar, file=sys.stderr, flush=True)
