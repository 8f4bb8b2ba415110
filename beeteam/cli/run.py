"""`bee-team run`: a whole run on the user's client, with an exit code that a build can trust."""

from __future__ import annotations

import copy
import sys
from argparse import Namespace
from pathlib import Path

from beeteam.catalog.recipes import load_recipe
from beeteam.claude import headless
from beeteam.claude.exit_codes import exit_code
from beeteam.cli.headless_output import exit_3_on_errors, remove_earlier_report, tell, write_report
from beeteam.cli.selection import project_root, read_stdin, requested
from beeteam.engine.starting import opening
from beeteam.engine.starting.request import MAX_TASK_BYTES
from beeteam.report.model import Report
from beeteam.report.outcome import at_or_above, gaps
from beeteam.report.render import verdict_line
from beeteam.text import count, one_line


def run(options: Namespace) -> int:
    """Runs the team on a headless client, writes its report, and returns the exit code."""
    return exit_3_on_errors(_run, options)


def _run(options: Namespace) -> int:
    if options.output:
        remove_earlier_report(Path(options.output))
    root = project_root()
    request = requested(options)
    if options.task is not None:
        request.task = options.task
    elif not (sys.stdin.isatty() or request.failing):
        request.task = read_stdin(MAX_TASK_BYTES)
    session = headless.HeadlessClient(headless.find_client(options.claude), options.client_arguments, options.timeout)
    # What can be refused here costs no tokens.
    opening.propose(root, load_recipe(root, options.recipe), copy.deepcopy(request), can_ask=False, here=Path.cwd())
    report = headless.run_team(session, root, options.recipe, request, tell)
    write_report(report, options)
    _tell_outcome(report, options)
    return exit_code(report, options.fail_on, options.fail_on_proved)


def _tell_outcome(report: Report, options: Namespace) -> None:
    missing = gaps(report)
    if missing:
        tell(one_line(f"Incomplete: {'; '.join(missing)}", 1000))
        return
    verdict = verdict_line(report)
    if verdict:
        tell(f"Verdict: {verdict}.")
    failing = at_or_above(report, options.fail_on, options.fail_on_proved)
    if failing:
        tell(f"{count(len(failing), 'verified finding')} at or above {options.fail_on}.")
