"""`bee-team dismiss`: keeps a finding from coming back."""

from __future__ import annotations

import contextlib
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from beeteam.cli.selection import project_root
from beeteam.errors import Refusal
from beeteam.evidence.handoff import Finding
from beeteam.repo import github
from beeteam.report.pull_request import history
from beeteam.report.report_file import REPORT
from beeteam.store import dismissals, runs
from beeteam.text import one_line


def dismiss(options: Namespace) -> None:
    """Stores the dismissal of a finding with its first valid citation, or with --undo removes it."""
    root = project_root()
    name = options.id.strip().lower()
    if options.undo:
        dismissals.remove(root, name)
        print(f"{name} can come back.")
        return
    finding = next((finding for finding in _known_findings(root) if finding.id == name), None)
    if finding is None:
        raise Refusal(
            f'No report here, and no review on this branch\'s pull request, has a finding "{one_line(name, 40)}". '
            "For the ids, see: bee-team report"
        )
    path = quote = ""
    citation = next((citation for citation in finding.citations if not citation.problem), None)
    if citation:
        path = citation.path or ""
        quote = citation.quote
    dismissals.add(root, dismissals.Dismissal(name, finding.title, path, quote, " ".join(options.why)))
    print(f"Dismissed {name}: {one_line(finding.title, 200)}\nCommit {dismissals.PATH}, and it holds in CI too.")


def _known_findings(root: Path) -> Iterator[Finding]:
    """Yields the findings of this project's reports, newest first, and then those that were posted from elsewhere."""
    for folder in reversed(runs.all_runs(root)):
        with contextlib.suppress(ValueError):
            report = REPORT.read(folder)
            if report:
                yield from (*report.findings, *report.set_aside, *report.dismissed)
    request = github.open_pull_request(root)
    if request:
        # The user names the id, so it matters little who posted it: CI does, as a rule, under its own account.
        for review in reversed(history.on_github(root, request, also=github.ACTIONS_ACCOUNT)):
            yield from (posted.finding for posted in review.findings)
