"""Sets a report against the review before it, and against what the user has dismissed."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Optional

from beeteam.errors import Refusal
from beeteam.evidence.handoff import Evidence, Finding
from beeteam.evidence.merge import same_fault
from beeteam.repo.git import git, line
from beeteam.report.building import with_findings
from beeteam.report.line_hashes import line_hashes
from beeteam.report.model import Report
from beeteam.report.outcome import gaps
from beeteam.report.pull_request import history
from beeteam.report.pull_request.history import Remembered, Review
from beeteam.run.state import Run
from beeteam.store import dismissals
from beeteam.store.runs import RunFolder

Read = Callable[[str], Optional[bytes]]


class _Progress(NamedTuple):
    """What has become of the findings since the review before."""

    standing: list[Remembered]
    fixed: list[Finding]
    untested: list[str]  # the ids of the proved findings whose checks gave no answer this time


def settle(
    folder: RunFolder,
    run: Run,
    report: Report,
    *,
    read: Read,
    reruns: Mapping[str, bool],
    check_files: Callable[[Finding], Mapping[str, bytes]],
) -> Report:
    """Returns the report with each finding marked new, open or fixed, and without the dismissed ones.

    It also saves what the next review of the series needs.
    `read` gives a file of the reviewed revision. `reruns` says, for each earlier check that ran, if it still fails.
    """
    scope = run.recipe.scope
    now = [_remember(finding, read, check_files) for finding in report.findings]
    stored = map(Remembered.model_validate, scope.earlier)
    earlier = [_renamed(remembered, read, scope.fingerprints) for remembered in stored]
    progress = _Progress(standing=now, fixed=[], untested=[])
    if scope.since:
        progress = _compare(now, earlier, report, read, reruns)
    silenced = _dismissed(folder, run)
    # The cause of a bug that the user asks about is wanted, whatever they once said of it.
    findings = [remembered.finding for remembered in progress.standing]
    optional = [finding for finding in findings if run.recipe.about or not finding.must_fix]
    dismissed = [finding for finding in optional if _is_among(finding, silenced)]
    standing = [remembered for remembered in progress.standing if remembered.finding not in dismissed]
    if scope.since or dismissed:
        report = with_findings(report, [remembered.finding for remembered in standing])
    report.fixed = progress.fixed
    report.dismissed = dismissed
    report.set_aside = [finding for finding in report.set_aside if not _is_among(finding, silenced)]
    untested = ", ".join(finding.id for finding in report.findings if finding.id in progress.untested)
    if untested:
        report.recommendation.append(f"These stay open, since their checks could not be run again: {untested}.")
    report.prefix = line(run.recipe.base(folder.root), "rev-parse", "--show-prefix")
    report.line_hashes = line_hashes(report.findings, read)
    if scope.series:
        review = Review(
            run=run.name,
            at=time.time(),
            series=scope.series,
            base=scope.base,
            head=run.head,
            readers=scope.readers,
            fingerprints={} if gaps(report) or run.moves else scope.fingerprints,
            findings=standing,
        )
        history.REVIEW.write(folder, review)
    return report


def pair(findings: Sequence[Finding], earlier: Sequence[Finding]) -> dict[int, int]:
    """Returns the position of each finding's earlier self. Ids on one line differ by a suffix from the title."""
    tests: list[Callable[[Finding, Finding], bool]] = [
        lambda current, other: current.id == other.id,
        same_fault,
        lambda current, other: current.id.partition("-")[0] == other.id.partition("-")[0],
    ]
    pairs: dict[int, int] = {}
    for same in tests:
        for mine, finding in enumerate(findings):
            for theirs, other in enumerate(earlier):
                if mine not in pairs and theirs not in pairs.values() and same(finding, other):
                    pairs[mine] = theirs
    return pairs


def _is_among(finding: Finding, others: Sequence[Finding]) -> bool:
    return any(same_fault(finding, other) for other in others)


def _first_citation(finding: Finding) -> Evidence | None:
    return next((item for item in finding.citations if not item.problem), None)


def _remember(finding: Finding, read: Read, check_files: Callable[[Finding], Mapping[str, bytes]]) -> Remembered:
    cited = _first_citation(finding)
    deleted = bool(cited and cited.rev and not _line_now(cited, read))
    if finding.check:
        with suppress(ValueError):  # A check with a binary file is kept without it, and then gives no answer.
            files = {path: data.decode() for path, data in check_files(finding).items()}
            return Remembered(finding=finding, deleted=deleted, files=files)
    return Remembered(finding=finding, deleted=deleted)


def _renamed(remembered: Remembered, read: Read, changed: Collection[str]) -> Remembered:
    """Follows the code of a file that is gone into the changed file that has it now."""
    for item in remembered.finding.citations:
        if not item.rev and read(item.path or "") is None:
            new_paths = (path for path in changed if _line_now(item.model_copy(update={"path": path}), read))
            item.path = next(new_paths, item.path)
    return remembered


def _compare(
    now: list[Remembered], earlier: list[Remembered], report: Report, read: Read, reruns: Mapping[str, bool]
) -> _Progress:
    fixed = [old for old in earlier if reruns.get(old.finding.id) is False]
    earlier = [old for old in earlier if old not in fixed]
    standing, not_raised = _mark_current(now, earlier, report)
    untested = []
    for old in not_raised:
        finding = old.finding
        proved = finding.standing != "quoted" and finding.check is not None
        is_unchanged = _is_still_there(old, read) and not _is_among(finding, report.refuted)
        if reruns.get(finding.id) or proved or is_unchanged:
            standing.append(_marked(_moved(old, read), "open"))
            if proved and finding.id not in reruns:
                untested.append(finding.id)
        else:
            fixed.append(old)
    return _Progress(standing, [_marked(old, "fixed").finding for old in fixed], untested)


def _mark_current(
    now: list[Remembered], earlier: list[Remembered], report: Report
) -> tuple[list[Remembered], list[Remembered]]:
    """Returns this review's findings, marked new or open, and the earlier ones that none of them replaces."""
    pairs = pair([new.finding for new in now], [old.finding for old in earlier])
    current_ids = {new.finding.id for new in now}
    marked = []
    for position, new in enumerate(now):
        if position not in pairs:
            marked.append(_marked(new, "new"))
            continue
        before = earlier[pairs[position]].finding
        if before.standing != "quoted" and new.finding.standing == "quoted":
            del pairs[position]  # What a check has proved is not replaced by a mere quote.
            continue
        still_open = _marked(new, "open")
        if before.id not in current_ids:  # It keeps the id under which it was posted.
            _change_id(still_open.finding, before.id, report)
        marked.append(still_open)
    return marked, [old for position, old in enumerate(earlier) if position not in pairs.values()]


def _change_id(finding: Finding, id: str, report: Report) -> None:
    if finding.id in report.results:
        report.results[id] = report.results.pop(finding.id)
    finding.id = id


def _is_still_there(remembered: Remembered, read: Read) -> bool:
    """Tells whether the code that a finding cites is still present, or still deleted if that was the fault."""
    cited = _first_citation(remembered.finding)
    if cited is None:
        return True
    is_present = bool(_line_now(cited, read))
    return is_present != remembered.deleted


def _marked(remembered: Remembered, status: str) -> Remembered:
    finding = remembered.finding.model_copy(update={"status": status})
    return remembered.model_copy(update={"finding": finding})


def _moved(remembered: Remembered, read: Read) -> Remembered:
    """Returns the finding with its citations on today's lines. Code that is gone is no longer cited."""
    moved = remembered.model_copy(deep=True)
    evidence = []
    for item in moved.finding.evidence:
        first = _line_now(item, read) if item.path is not None else 0
        if first:
            item.line = first
            item.end = first + item.quote.count("\n")
            item.rev = None
        elif item.path is not None and not item.rev:
            moved.finding.suggestion = ""
            continue
        evidence.append(item)
    moved.finding.evidence = evidence
    return moved


def _line_now(item: Evidence, read: Read) -> int:
    """Returns where the cited lines start in the reviewed revision, or 0 if they are not there."""
    content = read(item.path or "") or b""
    rows = [row.strip() for row in content.decode("utf-8-sig", "replace").split("\n")]
    quoted = [row.strip() for row in item.quote.split("\n")]
    starts = [at + 1 for at, row in enumerate(rows) if row == quoted[0] and rows[at : at + len(quoted)] == quoted]
    return min(starts, key=lambda start: abs(start - item.line), default=0)


def _dismissed(folder: RunFolder, run: Run) -> list[Finding]:
    """Returns what the user has dismissed. A fork may be checked out, so what its own change adds does not count."""
    entries = dismissals.read(folder.root)
    scope = run.recipe.scope
    if scope.untrusted and scope.pull_request:
        theirs = _dismissed_in(folder.root, run.head or "HEAD")
        ours = _dismissed_in(folder.root, scope.base)
        entries = [entry for entry in entries if entry in ours or entry not in theirs]
    return [
        Finding(
            id=entry.id,
            title=entry.title or entry.id,
            severity="low",
            evidence=[Evidence(path=entry.path, quote=entry.quote)] if entry.path else [],
        )
        for entry in entries
    ]


def _dismissed_in(root: Path, commit: str) -> list[dismissals.Dismissal]:
    try:
        return dismissals.parse(git(root, "cat-file", "blob", f"{commit}:./{dismissals.PATH}") or "")
    except Refusal:  # A fork's damaged file must not cost the user the report.
        return []
