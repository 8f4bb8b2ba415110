"""Sets a report against the review before it, and against what the user has dismissed."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Optional

from beeteam.errors import Refusal
from beeteam.evidence.handoff import Evidence, Finding
from beeteam.evidence.merge import same_fault
from beeteam.repo.git import git, line
from beeteam.report.line_hashes import line_hashes
from beeteam.report.model import Report, with_findings
from beeteam.report.outcome import gaps
from beeteam.report.pull_request import history
from beeteam.report.pull_request.history import Remembered, Review
from beeteam.run.state import Run
from beeteam.store import dismissals
from beeteam.store.runs import RunFolder

Read = Callable[[str], Optional[bytes]]


def settle(
    folder: RunFolder,
    run: Run,
    report: Report,
    *,
    read: Read,
    reruns: Mapping[str, bool],
    check_files: Callable[[Finding], Mapping[str, bytes]],
) -> Report:
    """The report with each finding marked new, open or fixed, and without the dismissed ones.

    `read` gives a file of the reviewed revision. `reruns` says, for each earlier check that ran, if it still fails.
    """
    scope = run.recipe.scope
    now = [_remember(finding, read, check_files) for finding in report.findings]
    earlier = [_renamed(Remembered.model_validate(one), read, scope.fingerprints) for one in scope.earlier]
    standing, fixed, untested = _compare(now, earlier, report, read, reruns) if scope.since else (now, [], [])
    silenced = _dismissed(folder, run)
    # The cause of a bug that the user asks about is wanted, whatever they once said of it.
    optional = [one.finding for one in standing if run.recipe.about or not one.finding.must_fix]
    dismissed = [finding for finding in optional if any(same_fault(finding, other) for other in silenced)]
    standing = [one for one in standing if one.finding not in dismissed]
    if scope.since or dismissed:
        report = with_findings(report, [one.finding for one in standing])
    report.fixed, report.dismissed = fixed, dismissed
    report.set_aside = [one for one in report.set_aside if not any(same_fault(one, other) for other in silenced)]
    if ids := [finding.id for finding in report.findings if finding.id in untested]:
        report.recommendation.append(f"These stay open, since their checks could not be run again: {', '.join(ids)}.")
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
    """The position of each finding's earlier self. Ids on one line differ by a suffix that comes from the title."""
    tests: list[Callable[[Finding, Finding], bool]] = [
        lambda one, other: one.id == other.id,
        same_fault,
        lambda one, other: one.id.partition("-")[0] == other.id.partition("-")[0],
    ]
    pairs: dict[int, int] = {}
    for same in tests:
        for mine, finding in enumerate(findings):
            for theirs, other in enumerate(earlier):
                if mine not in pairs and theirs not in pairs.values() and same(finding, other):
                    pairs[mine] = theirs
    return pairs


def _remember(finding: Finding, read: Read, check_files: Callable[[Finding], Mapping[str, bytes]]) -> Remembered:
    cited = next((item for item in finding.citations if not item.problem), None)
    remembered = Remembered(finding=finding, deleted=bool(cited and cited.rev and not _line_now(cited, read)))
    try:
        files = {path: data.decode() for path, data in check_files(finding).items()} if finding.check else {}
        return Remembered(finding=finding, deleted=remembered.deleted, files=files)
    except ValueError:  # A check with a binary file is kept without it, and then gives no answer.
        return remembered


def _renamed(one: Remembered, read: Read, changed: Collection[str]) -> Remembered:
    """Follows the code of a file that is gone into the changed file that has it now."""
    for item in one.finding.citations:
        if not item.rev and read(item.path or "") is None:
            found = (path for path in changed if _line_now(item.model_copy(update={"path": path}), read))
            item.path = next(found, item.path)
    return one


def _compare(
    now: list[Remembered], earlier: list[Remembered], report: Report, read: Read, reruns: Mapping[str, bool]
) -> tuple[list[Remembered], list[Finding], list[str]]:
    """What stands, what is fixed, and the ids of the proved findings whose checks gave no answer this time."""
    fixed = [one for one in earlier if reruns.get(one.finding.id) is False]
    earlier = [one for one in earlier if one not in fixed]
    pairs = pair([one.finding for one in now], [one.finding for one in earlier])
    standing, untested = [], []
    for position, one in enumerate(now):
        before = earlier[pairs[position]] if position in pairs else None
        if before and before.finding.standing != "quoted" and one.finding.standing == "quoted":
            del pairs[position]  # What a check has proved is not replaced by a mere quote.
            continue
        one = _marked(one, "open" if before else "new")
        if before and before.finding.id not in {other.finding.id for other in now}:
            # It keeps the id under which it was posted.
            if result := report.results.pop(one.finding.id, None):
                report.results[before.finding.id] = result
            one.finding.id = before.finding.id
        standing.append(one)
    for one in (one for position, one in enumerate(earlier) if position not in pairs.values()):
        finding = one.finding
        proved = finding.standing != "quoted" and finding.check is not None
        cited = next((item for item in finding.citations if not item.problem), None)
        there = cited is None or bool(_line_now(cited, read)) != one.deleted
        refuted = any(same_fault(finding, other) for other in report.refuted)
        if reruns.get(finding.id) or proved or (there and not refuted):
            standing.append(_marked(_moved(one, read), "open"))
            if proved and finding.id not in reruns:
                untested.append(finding.id)
        else:
            fixed.append(one)
    return standing, [_marked(one, "fixed").finding for one in fixed], untested


def _marked(one: Remembered, status: str) -> Remembered:
    return one.model_copy(update={"finding": one.finding.model_copy(update={"status": status})})


def _moved(one: Remembered, read: Read) -> Remembered:
    """The finding with its citations on today's lines. Code that is gone is no longer cited, if it has a check."""
    moved = one.model_copy(deep=True)
    evidence = []
    for item in moved.finding.evidence:
        if item.path is not None and (first := _line_now(item, read)):
            item.line, item.end, item.rev = first, first + item.quote.count("\n"), None
        elif item.path is not None and not item.rev:
            moved.finding.suggestion = ""
            continue
        evidence.append(item)
    moved.finding.evidence = evidence
    return moved


def _line_now(item: Evidence, read: Read) -> int:
    """Where the cited lines start in the reviewed revision, or 0 if they are not there."""
    rows = [row.strip() for row in (read(item.path or "") or b"").decode("utf-8-sig", "replace").split("\n")]
    quoted = [row.strip() for row in item.quote.split("\n")]
    starts = [at + 1 for at, row in enumerate(rows) if row == quoted[0] and rows[at : at + len(quoted)] == quoted]
    return min(starts, key=lambda start: abs(start - item.line), default=0)


def _dismissed(folder: RunFolder, run: Run) -> list[Finding]:
    """A fork may be checked out, so the dismissals that its own change adds do not count."""
    entries, scope = dismissals.read(folder.root), run.recipe.scope
    if scope.untrusted and scope.pull_request:
        theirs, ours = (_dismissed_in(folder.root, commit) for commit in (run.head or "HEAD", scope.base))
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
