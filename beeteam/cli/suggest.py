"""bee-team suggest."""

from __future__ import annotations

import dataclasses
import sys
from argparse import Namespace

from beeteam.cli.selection import project_root
from beeteam.health import link
from beeteam.suggest import command, proposals

_BAR = 30


def suggest(options: Namespace) -> None:
    root = project_root()
    known = {field.name for field in dataclasses.fields(command.Request)}
    request = command.Request(**{name: value for name, value in vars(options).items() if name in known})
    for told in command.carry_out(root, request, _progress):
        print(told, file=sys.stderr if request.json else sys.stdout)
    if request.json:
        print(command.as_json(proposals.survey(root)))
    elif request.lists:
        survey, program = proposals.survey(root), f"{link.command()} suggest"
        shown = (command.shown(proposal, program) for proposal in survey.proposals)
        print(command.summary(survey, program), *shown, sep="\n\n")


def _progress(done: int, total: int) -> None:
    """A log gets only the full bar."""
    live = sys.stderr.isatty()
    if total and (live or done == total):
        bar = f"Reading transcripts [{'#' * (_BAR * done // total):<{_BAR}}] {done}/{total}"
        print("\r" * live + bar, end="\n" * (done == total), file=sys.stderr, flush=True)
