"""`bee-team run`: a whole run on the user's client, with an exit code that a build can trust."""

from __future__ import annotations

import copy
import sys
import traceback
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from beeteam.catalog.recipes import load_recipe
from beeteam.claude import headless
from beeteam.claude.exit_codes import INCOMPLETE, exit_code
from beeteam.cli.selection import project_root, read_stdin, requested, write_out
from beeteam.engine.starting import opening
from beeteam.engine.starting.request import MAX_TASK_BYTES
from beeteam.errors import Refusal
from beeteam.report.formats import encoded
from beeteam.report.model import Report
from beeteam.report.outcome import at_or_above, gaps
from beeteam.report.render import verdict_line
from beeteam.text import count, one_line


def tell(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def run(options: Namespace) -> int:
    return exit_3_on_errors(_run, options)


def exit_3_on_errors(command: Callable[[Namespace], int], options: Namespace) -> int:
    """Python and the other commands exit 1 on an error. Here that would read as findings."""
    try:
        return command(options)
    except (Refusal, OSError) as error:
        tell(str(error))
    except KeyboardInterrupt:
        tell("Interrupted.")
    except Exception:
        traceback.print_exc()
    return INCOMPLETE


def _run(options: Namespace) -> int:
    if options.output:
        make_way(Path(options.output))
    root, request = project_root(), requested(options)
    request.task = (
        options.task
        if options.task is not None
        else ""
        if sys.stdin.isatty() or request.failing
        else read_stdin(MAX_TASK_BYTES)
    )
    session = headless.HeadlessClient(headless.find_client(options.claude), options.client_arguments, options.timeout)
    # What can be refused here costs no tokens.
    opening.propose(root, load_recipe(root, options.recipe), copy.deepcopy(request), can_ask=False, here=Path.cwd())
    report = headless.run_team(session, root, options.recipe, request, tell)
    write_report(report, options)
    if missing := gaps(report):
        tell(one_line(f"Incomplete: {'; '.join(missing)}", 1000))
    elif verdict := verdict_line(report):
        tell(f"Verdict: {verdict}.")
    if not missing and (failing := at_or_above(report, options.fail_on, options.fail_on_proved)):
        tell(f"{count(len(failing), 'verified finding')} at or above {options.fail_on}.")
    return exit_code(report, options.fail_on, options.fail_on_proved)


def write_report(report: Report, options: Namespace) -> None:
    """Writes the report in the format that was asked for, to the file that was named or else to stdout."""
    data = encoded(report, options.format)
    if options.output:
        Path(options.output).write_bytes(data)
    else:
        write_out(data)


def make_way(output: Path) -> None:
    """An earlier report must not pass for this run's."""
    if output.is_dir() or not output.parent.is_dir():
        raise Refusal(f"--output takes a file in a folder that exists, not {output}.")
    if output.is_file() and not output.is_symlink():
        output.unlink()
