"""`bee-team run`: a whole run on the user's client, with an exit code that a build can trust."""

from __future__ import annotations

import copy
import sys
import traceback
from argparse import Namespace
from pathlib import Path

from beeteam.claude import headless
from beeteam.cli.selection import project_root
from beeteam.engine import opening
from beeteam.engine.budget import parse_budget
from beeteam.errors import Refusal
from beeteam.report.formats import formatted
from beeteam.report.outcome import at_or_above, gaps
from beeteam.report.render import verdict_line
from beeteam.text import count, one_line

CLEAN, FINDINGS, INCOMPLETE = 0, 1, 3


def tell(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def run(options: Namespace) -> int:
    """Python and the other commands exit 1 on an error. Here that would read as findings."""
    try:
        return _run(options)
    except (Refusal, OSError) as error:
        tell(str(error))
    except KeyboardInterrupt:
        tell("Interrupted.")
    except Exception:
        traceback.print_exc()
    return INCOMPLETE


def _run(options: Namespace) -> int:
    if options.output:
        _make_way(Path(options.output))
    root, request = project_root(), _request(options)
    session = headless.Session(headless.find_client(options.claude), options.client_arguments, options.timeout)
    opening.prepare(root, options.recipe, copy.deepcopy(request))  # What can be refused here costs no tokens.
    report = headless.run_team(session, root, options.recipe, request, tell)
    text = formatted(report, options.format)
    if options.output:
        Path(options.output).write_bytes(text.encode("utf-8", "replace"))
    else:
        print(text, end="", flush=True)
    if missing := gaps(report):
        tell(one_line(f"Incomplete: {'; '.join(missing)}", 1000))
        return INCOMPLETE
    if verdict := verdict_line(report):
        tell(f"Verdict: {verdict}.")
    if failing := at_or_above(report, options.fail_on):
        tell(f"{count(len(failing), 'verified finding')} at or above {options.fail_on}.")
    return FINDINGS if failing else CLEAN


def _make_way(output: Path) -> None:
    """An earlier report must not pass for this run's."""
    if output.is_dir() or not output.parent.is_dir():
        raise Refusal(f"--output takes a file in a folder that exists, not {output}.")
    if output.is_file() and not output.is_symlink():
        output.unlink()


def _request(options: Namespace) -> opening.Request:
    task = options.task
    if task is None:
        given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(opening.MAX_TASK_BYTES + 16)
        task = given.decode("utf-8-sig", "replace").removesuffix("\n").removesuffix("\r")
    flags = {name: value for name, value in vars(options).items() if name in vars(opening.Request())}
    budget = 0 if options.budget is None else parse_budget(options.budget)
    return opening.Request(**{**flags, "task": task, "budget": budget})
