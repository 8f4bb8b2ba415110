"""What one arm made of one real case, in a form that can be scored after its folder is gone."""

from __future__ import annotations

import base64
import os
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Literal, Optional

from pydantic import BaseModel

from beeteam.bench.cases import RealCase
from beeteam.engine.states import States
from beeteam.errors import Refusal
from beeteam.evidence.block import Malformed
from beeteam.evidence.citations import Sources
from beeteam.evidence.handoff import Finding, parse
from beeteam.evidence.verifying import verify_citations
from beeteam.repo.snapshots import Snapshots
from beeteam.report.outcome import gaps
from beeteam.report.report_file import REPORT
from beeteam.run.checks import Check
from beeteam.store import runs

_THE_BUG = "the bug"


class Script(BaseModel):
    """A command with the content of its files, so that it can run on any state of the project."""

    command: str
    files: dict[str, str] = {}  # path: content in base64

    def contents(self) -> dict[str, bytes]:
        return {path: base64.b64decode(content) for path, content in self.files.items()}


def _encoded(paths: Iterable[str], read: Callable[[str], bytes | None]) -> dict[str, str]:
    contents = {os.path.normpath(path): read(path) for path in paths}
    return {path: base64.b64encode(content).decode() for path, content in contents.items() if content is not None}


class SavedSweep(Script):
    """A team's sweep, with the regressions that it reported."""

    regressions: dict[str, str] = {}  # the title of each finding that it gave, by the id of its kind


class SavedCheck(Script):
    """An arm's or a judge's check, with what its author claims of it."""

    title: str
    expect: str
    flaky: bool = False
    timeout: float = 0
    against: str = ""  # the arm on whose patch its author says that it fails; "" for the case's own commit
    claimed: bool = True  # False if its author's final result does not say that it fails

    @staticmethod
    def of(check: Check, title: str, read: Callable[[str], bytes | None]) -> SavedCheck:
        """Saves a check with the content of its files, which `read` gives by path."""
        return SavedCheck(**{**vars(check.as_check()), "files": _encoded(check.files, read)}, title=title)

    def as_check(self) -> Check:
        return Check(self.command, self.expect, list(self.files), self.flaky, self.timeout)


class Attempt(BaseModel):
    """One arm's patch, findings and scripts for one case, with what they cost."""

    format: Literal[1] = 1
    patch: str = ""  # in base64
    findings: list[Finding] = []
    checks: list[SavedCheck] = []
    sweeps: list[SavedSweep] = []
    votes: dict[str, bool] = {}  # a blind judge's: whether it would merge each arm's patch
    result: str = ""  # the state of a team's proof
    caught: int = 0  # claims that a team refuted by itself, and so never made to its user
    tokens: Optional[int] = None
    price: Optional[float] = None
    seconds: Optional[float] = None
    note: str = ""  # what is missing from it, and why

    @property
    def diff(self) -> bytes:
        return base64.b64decode(self.patch)

    @diff.setter
    def diff(self, patch: bytes) -> None:
        self.patch = base64.b64encode(patch).decode()


def from_folder(case: RealCase, folder: Path, reply: str = "") -> Attempt:
    """Returns the work of a prompt: the changes in its folder, and the findings and checks in its reply."""
    attempt = Attempt()
    if case.kind == "change":
        attempt.findings = read_findings(reply)
        verify_citations(attempt.findings, Sources(folder, deleted_in=f"{case.commit}^"))
        checks = [(finding.title, finding.check) for finding in attempt.findings]
    else:
        attempt.diff = _changes(case, folder)
        checks = []
        try:
            checks.append((_THE_BUG, parse(reply, [], []).check))
        except Malformed as error:  # The patch still counts.
            attempt.note = f"no usable handoff: {error}" if reply else ""
    attempt.checks = [SavedCheck.of(check, title, reader(folder)) for title, check in checks if check]
    return attempt


def _changes(case: RealCase, folder: Path) -> bytes:
    with tempfile.TemporaryDirectory() as store:
        snapshots = Snapshots(folder, Path(store))
        return snapshots.diff(snapshots.of_commit(case.commit), snapshots.take())


def read_findings(reply: str) -> list[Finding]:
    """Returns a reply's findings. One that gives no list is refused, and never taken to have found nothing."""
    try:
        handoff = parse(reply, ["findings"], [])
    except Malformed as error:
        raise Refusal(f"No report: {error}") from None
    if handoff.status != "done":
        raise Refusal(f"No report: the handoff is blocked. {handoff.summary}")
    return handoff.findings


def from_run(folder: Path) -> Attempt:
    """Returns the work of a team: the report of the folder's latest run, and every check that its workers gave."""
    stored = runs.choose(folder)
    report = REPORT.read(stored) if stored else None
    if not stored or not report:
        raise Refusal(f"{folder} has no finished run. See: bee-team status")
    run = stored.read()
    attempt = Attempt(findings=report.findings, tokens=report.usage.tokens or None, note="; ".join(gaps(report)))
    attempt.diff = report.proof.diff.encode("utf-8", "surrogateescape")
    attempt.caught = len(report.refuted)
    attempt.result = report.proof.state if report.proof_expected else ""
    states = States(stored, run)
    titles = {finding.id: finding.title for finding in (*report.findings, *report.refuted, *report.mended)}
    standing = {finding.id for finding in report.findings}
    for claim in run.claims:
        title = titles.get(claim.finding, claim.finding or _THE_BUG)
        check = SavedCheck.of(claim, title, partial(states.snapshots.read, claim.source))
        # A claim about one of the team's own patches says nothing of the case's commit.
        of_the_commit = run.recipe.on_change or claim.about == "project"
        stands = claim.finding in standing if claim.finding else claim.frozen
        check.claimed = of_the_commit and stands
        attempt.checks.append(check)
    kinds = report.proof.behaviour.judged("regression") if report.proof.behaviour else []
    regressions = {kind.id: titles[kind.id] for kind in kinds if kind.id in standing}
    for sweep in (step.sweep.sweep for step in run.steps.values() if step.sweep):
        files = _encoded(sweep.files, partial(states.snapshots.read, sweep.source))
        attempt.sweeps.append(SavedSweep(command=sweep.command, files=files, regressions=regressions))
    return attempt


def reader(folder: Path) -> Callable[[str], bytes | None]:
    """Returns a function that reads the files that a model has named, and none outside the folder."""

    def read(path: str) -> bytes | None:
        file = (folder / path).resolve()
        if file.is_relative_to(folder.resolve()) and file.is_file():
            return file.read_bytes()
        return None

    return read
