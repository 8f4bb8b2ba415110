"""bee-team suggest."""

from __future__ import annotations

import sys
from argparse import Namespace

from beeteam.cli.selection import project_root
from beeteam.compose import proposals
from beeteam.host import linking, suggesting

_BAR = 30


def suggest(options: Namespace) -> None:
    root = project_root()
    request = suggesting.Request(
        options.json, options.observe, options.backfill, options.forget, options.accept, options.dismiss
    )
    for told in suggesting.carry_out(root, request, _progress):
        print(told, file=sys.stderr if request.json else sys.stdout)
    if request.json:
        print(suggesting.as_json(proposals.survey(root)))
    elif request.lists:
        survey, program = proposals.survey(root), f"{linking.command()} suggest"
        shown = (suggesting.shown(proposal, program) for proposal in survey.proposals)
        print(suggesting.summary(survey, program), *shown, sep="\n\n")


def _progress(done: int, total: int) -> None:
    """A log gets only the full bar."""
    live = sys.stderr.isatty()
    if total and (live or done == total):
        bar = f"Reading transcripts [{'#' * (_BAR * done // total):<{_BAR}}] {done}/{total}"
        print("\r" * live + bar, end="\n" * (done == total), file=sys.stderr, flush=True)
