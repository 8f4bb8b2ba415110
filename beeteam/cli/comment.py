"""`bee-team comment`: posts a review's report on its pull request."""

from __future__ import annotations

import sys
from argparse import Namespace

from beeteam.cli.selection import chosen_run
from beeteam.report.pull_request.posting import post


def comment(options: Namespace) -> int:
    outcome = post(chosen_run(options))
    print(outcome.text, file=sys.stdout if outcome.complete else sys.stderr)
    return 0 if outcome.complete else 1
