"""`bee-team report`: prints a run's report."""

from __future__ import annotations

from argparse import Namespace

from beeteam.cli.selection import chosen_run, project_root, write_out
from beeteam.errors import Refusal
from beeteam.store import runs


def report(options: Namespace) -> None:
    """Prints the report of the named run, or else the latest report."""
    reported = [folder for folder in runs.all_runs(project_root()) if folder.report.exists()]
    folder = reported[-1] if reported and not options.run else chosen_run(options)
    if not folder.report.exists():
        raise Refusal(f"{folder.name} has no report yet. See: bee-team status. For a partial one: bee-team cancel")
    if options.format == "md":
        print(folder.report.read_text(encoding="utf-8"), end="")
        return
    # These load pydantic and Jinja, which the other views do without.
    from beeteam.engine.finishing.concluding import stored_report
    from beeteam.report.formats import encoded

    write_out(encoded(stored_report(folder), options.format))
