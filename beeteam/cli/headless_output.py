"""What the commands for hooks and builds share: progress on stderr, the report's file, and exit code 3."""

from __future__ import annotations

import sys
import traceback
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from beeteam.claude.exit_codes import INCOMPLETE
from beeteam.cli.selection import write_out
from beeteam.errors import Refusal
from beeteam.report.formats import encoded
from beeteam.report.model import Report


def tell(line: str) -> None:
    """Prints a line on stderr, since stdout is for the report."""
    print(line, file=sys.stderr, flush=True)


def exit_3_on_errors(command: Callable[[Namespace], int], options: Namespace) -> int:
    """Runs the command, and turns any error into exit code 3. Python's usual 1 would read as findings."""
    try:
        return command(options)
    except (Refusal, OSError) as error:
        tell(str(error))
    except KeyboardInterrupt:
        tell("Interrupted.")
    except Exception:
        traceback.print_exc()
    return INCOMPLETE


def write_report(report: Report, options: Namespace) -> None:
    """Writes the report in the format that was asked for, to the file that was named or else to stdout."""
    data = encoded(report, options.format)
    if options.output:
        Path(options.output).write_bytes(data)
    else:
        write_out(data)


def remove_earlier_report(output: Path) -> None:
    """Deletes the file that --output names, so that an earlier report cannot pass for this run's."""
    if output.is_dir() or not output.parent.is_dir():
        raise Refusal(f"--output takes a file in a folder that exists, not {output}.")
    if output.is_file() and not output.is_symlink():
        output.unlink()
