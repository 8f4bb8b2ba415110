"""What one arm made of one real case, in a form that can be scored after its folder is gone."""

from __future__ import annotations

import base64
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Literal, Optional

from pydantic import BaseModel

from beeteam.bench.cases import RealCase
from beeteam.errors import Refusal
from beeteam.evidence.block import Malformed
from beeteam.evidence.checks import check_citations
from beeteam.evidence.citations import Sources
from beeteam.evidence.handoff import Check, Finding, parse
from beeteam.repo.snapshots import Snapshots
from beeteam.report.model import Report
from beeteam.report.outcome import gaps
from beeteam.store import runs


class SavedCheck(BaseModel):
    """A check with the content of its files, so that it can run on any patch."""

    title: str
    command: str
    expect: str
    files: dict[str, str] = {}  # path: content in base64
    against: str = ""  # the arm on whose patch its author says that it fails; "" for the case's own commit
    withdrawn: bool = False  # Its author no longer says that it fails anywhere.

    @staticmethod
    def of(check: Check, title: str, read: Callable[[str], bytes | None]) -> SavedCheck:
        contents = {os.path.normpath(path): read(path) for path in check.files}
        saved = {path: base64.b64encode(content).decode() for path, content in contents.items() if content is not None}
        return SavedCheck(title=title, command=check.command, expect=check.expect, files=saved)

    def contents(self) -> dict[str, bytes]:
        return {path: base64.b64decode(content) for path, content in self.files.items()}


class Attempt(BaseModel):
    format: Literal[1] = 1
    patch: str = ""  # in base64
    findings: list[Finding] = []
    checks: list[SavedCheck] = []
    tokens: Optional[int] = None
    seconds: Optional[float] = None
    note: str = ""  # what is missing from it, and why

    @property
    def diff(self) -> bytes:
        return base64.b64decode(self.patch)

    @diff.setter
    def diff(self, patch: bytes) -> None:
        self.patch = base64.b64encode(patch).decode()


def from_folder(case: RealCase, folder: Path, reply: str = "") -> Attempt:
    """The work of a prompt: the changes in its folder, and the findings and checks in its reply."""
    attempt = Attempt()
    if case.kind == "change":
        attempt.findings = read_findings(reply)
        check_citations(attempt.findings, Sources(folder, deleted_in=f"{case.commit}^"))
        checks = [(finding.title, finding.check) for finding in attempt.findings]
    else:
        attempt.diff, checks = _changes(case, folder), []
        try:
            checks.append(("the bug", parse(reply, [], []).check))
        except Malformed as error:  # The patch still counts.
            attempt.note = f"no usable handoff: {error}" if reply else ""
    attempt.checks = [SavedCheck.of(check, title, reader(folder)) for title, check in checks if check]
    return attempt


def _changes(case: RealCase, folder: Path) -> bytes:
    with tempfile.TemporaryDirectory() as store:
        snapshots = Snapshots(folder, Path(store))
        return snapshots.diff(snapshots.of_commit(case.commit), snapshots.take())


def read_findings(reply: str) -> list[Finding]:
    """A reply that gives no list of findings is refused, and never taken to have found nothing."""
    try:
        handoff = parse(reply, ["findings"], [])
    except Malformed as error:
        raise Refusal(f"No report: {error}") from None
    if handoff.status != "done":
        raise Refusal(f"No report: the handoff is blocked. {handoff.summary}")
    return handoff.findings


def from_run(folder: Path) -> Attempt:
    """The work of the folder's latest run."""
    run = runs.choose(folder)
    if not (report := run and run.load("report")):
        raise Refusal(f"{folder} has no finished run. See: bee-team status")
    return from_report(folder, Report.model_validate(report))


def from_report(folder: Path, report: Report) -> Attempt:
    """The work of a team whose run is in the folder."""
    attempt = Attempt(findings=report.findings, tokens=report.usage.tokens or None, note="; ".join(gaps(report)))
    attempt.diff = report.proof.diff.encode("utf-8", "surrogateescape")
    return attempt


def reader(folder: Path) -> Callable[[str], bytes | None]:
    """Reads the files that a model has named, and none outside the folder."""

    def read(path: str) -> bytes | None:
        file = (folder / path).resolve()
        return file.read_bytes() if file.is_relative_to(folder.resolve()) and file.is_file() else None

    return read
