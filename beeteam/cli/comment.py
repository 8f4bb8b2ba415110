"""`bee-team comment`: posts a review's report on its pull request."""

from __future__ import annotations

import sys
from argparse import Namespace

from beeteam.cli.selection import chosen_run
from beeteam.report.pull_request.posting import post


def comment(options: Namespace) -> int:
    """Posts the run's review, and returns 1 if not all of it was posted."""
    outcome = post(chosen_run(options))
    if not outcome.complete:
        print(outcome.text, file=sys.stderr)
        return 1
    print(outcome.text)
    return 0
