"""The command that files a report's follow-ups."""

from __future__ import annotations

from argparse import Namespace

from beeteam.cli.selection import chosen_run
from beeteam.report.issues import file_missing


def file_issues(options: Namespace) -> int:
    """Files the follow-ups that have no issue yet, and returns 1 if any could not be filed."""
    outcome = file_missing(chosen_run(options))
    print(outcome.text)
    return 0 if outcome.complete else 1
