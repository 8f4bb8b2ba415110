"""Files a report's follow-ups as GitHub issues, each at most once."""

from __future__ import annotations

import base64
import fcntl
import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from beeteam.errors import Refusal
from beeteam.evidence.handoff import Finding, short_hash
from beeteam.evidence.merge import related
from beeteam.repo import github
from beeteam.repo.github import GhError
from beeteam.report.advice import EPIC_SIZE
from beeteam.report.pull_request.comments import evidence_parts, inert_title, passage
from beeteam.report.pull_request.follow_up import pair
from beeteam.report.report_file import REPORT
from beeteam.store import files, side_files, upgrade
from beeteam.store.runs import RunFolder
from beeteam.text import code_span, count, one_line

MAX_LISTED = 1000
MAX_EVIDENCE = 6  # so that a body stays under GitHub's 65,536 characters, even if its fences are as long as their text
_MARKER = re.compile(r"<!-- bee-team finding ([A-Za-z0-9+/=]+) -->\s*\Z")


class Filed(NamedTuple):
    """What to tell the user after writing to GitHub, and whether all of it got there."""

    text: str
    complete: bool


@dataclass
class Issue:
    key: str
    marker: str
    title: str
    text: str
    security: bool = False
    in_epic: bool = False
    children: list[Issue] = field(default_factory=list)


def file_follow_ups(folder: RunFolder) -> str:
    """Files the follow-ups as `file_missing` does, and returns only what to tell the user."""
    return file_missing(folder).text


def file_missing(folder: RunFolder) -> Filed:
    """Files each follow-up that is not on GitHub yet. A failure of gh is in the result, and is not raised."""
    report = REPORT.read(folder)
    if not report:
        raise Refusal(f"Run {folder.name} has no report yet. See: bee-team status --run {folder.name}")
    follow_ups = report.follow_ups
    if not follow_ups:
        return Filed("The report has no follow-ups to file.", True)
    (folder.path / "issues").mkdir(exist_ok=True)
    with open(folder.path / "issues.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return Filing(folder, follow_ups, lock.fileno()).run()


def _issues(follow_ups: list[Finding]) -> list[Issue]:
    """Returns an issue for each follow-up. Any epic comes first, so that its children can name it."""
    shared, group = related(follow_ups)
    if len(group) < EPIC_SIZE:
        group = []
    issues = [_issue(finding, in_epic=finding in group) for finding in follow_ups]
    if not group:
        return issues
    children = [issue for issue in issues if issue.in_epic]
    marker = f"<!-- bee-team epic {short_hash(sorted(finding.id for finding in group))} -->"
    title = inert_title(f"Epic: follow-ups {shared}")
    return [Issue("epic", marker, title, "It is made of these:", children=children), *issues]


def _issue(finding: Finding, *, in_epic: bool) -> Issue:
    return Issue(
        key=_key(finding),
        marker=_marker(finding),
        title=inert_title(finding.title),
        text=_text(finding),
        security=finding.category == "security",
        in_epic=in_epic,
    )


def _marker(finding: Finding) -> str:
    """Returns the end of an issue's body, by which any machine knows the finding, also in other words or lines."""
    cited = [{"path": item.path, "quote": item.quote[:500]} for item in finding.citations if not item.problem]
    known = {"id": finding.id, "title": finding.title[:300], "severity": finding.severity, "evidence": cited[:1]}
    return f"<!-- bee-team finding {base64.b64encode(json.dumps(known).encode()).decode()} -->"


def _finding_in(body: str, ours: list[Finding]) -> Finding | None:
    """Returns the finding that an issue's body is about, or None."""
    if upgrade.has_random_marker(body):
        titled = (finding for finding in ours if body.startswith(code_span(inert_title(finding.title))))
        return next(titled, None)
    marker = _MARKER.search(body)
    if not marker:
        return None
    try:
        return Finding.model_validate_json(base64.b64decode(marker[1]))
    except ValueError:
        return None


def _key(finding: Finding) -> str:
    """Returns the finding's key in the ledger. It is no position, since a resumed run writes its report anew."""
    return hashlib.sha256(json.dumps([finding.title, finding.where]).encode()).hexdigest()[:12]


def _text(finding: Finding) -> str:
    """Returns the issue's text. All that a model wrote stands in code, where GitHub pings no one and links nothing."""
    parts = [f"Severity: {finding.severity} · Category: {code_span(one_line(finding.category, 60))}"]
    if finding.detail:
        parts.append(passage(finding.detail))
    for item in [item for item in finding.evidence if not item.problem][:MAX_EVIDENCE]:
        parts += evidence_parts(item)
    if finding.check:
        parts += ["This check fails while the fault exists:", passage(finding.check.command)]
    if finding.fix:
        parts += ["Suggested fix:", passage(finding.fix)]
    return "\n\n".join(parts)


class Filing:
    """Files one run's follow-ups.

    The ledger has the URL of each issue that is known to be on GitHub. Any other is looked for there first.
    """

    def __init__(self, folder: RunFolder, follow_ups: list[Finding], lock: int) -> None:
        self.folder = folder
        self.follow_ups = follow_ups
        self.lock = lock
        self.ledger: dict[str, dict[str, Any]] = side_files.FILED_ISSUES.read(folder) or {}

    @property
    def issues(self) -> list[Issue]:
        """Returns the issues that are this run's to file."""
        return _issues([finding for finding in self.follow_ups if not self._was_filed_earlier(finding)])

    def run(self) -> Filed:
        """Files the missing issues, and links the epic to them. After a failure it leaves drafts of the rest."""
        try:
            if any(not self._url(issue.key) for issue in self.issues):
                self._file(self._repo())
            for epic in self.issues[:1]:
                self._list_children(epic)
        except GhError as failure:
            return Filed("\n".join([*self._filed(), str(failure), *self._drafts()]), False)
        return Filed("\n".join(self._filed()), True)

    def _file(self, repo: str) -> None:
        listed = self._marked_issues(repo)
        self._note_earlier(listed)
        for issue in self.issues:
            if not self._url(issue.key):
                marker = self._marker_of(issue)
                existing = next((url for url, body in listed.items() if body.rstrip().endswith(marker)), "")
                self._record(issue.key, url=existing or self._create(issue, repo))

    def _marker_of(self, issue: Issue) -> str:
        return upgrade.noted_marker(self.ledger.get(issue.key, {})) or issue.marker

    def _note_earlier(self, listed: dict[str, str]) -> None:
        """Notes the follow-ups that another run has filed, be the issue open or closed."""
        taken = {self._url(key) for key in self.ledger}
        filed = {}
        for url, body in listed.items():
            finding = _finding_in(body, self.follow_ups)
            if finding and url not in taken and self.folder.name not in body:
                filed[url] = finding
        waiting = [finding for finding in self.follow_ups if not self._url(_key(finding))]
        for mine, theirs in pair(waiting, list(filed.values())).items():
            self._record(_key(waiting[mine]), url=list(filed)[theirs], earlier=True)

    def _was_filed_earlier(self, finding: Finding) -> bool:
        return bool(self.ledger.get(_key(finding), {}).get("earlier"))

    def _url(self, key: str) -> str:
        return str(self.ledger.get(key, {}).get("url", ""))

    def _record(self, key: str, **facts: object) -> None:
        self.ledger.setdefault(key, {}).update(facts)
        side_files.FILED_ISSUES.write(self.folder, self.ledger)

    def _repo(self) -> str:
        """Returns the repository as HOST/OWNER/REPO."""
        return github.confirmed_repository(self.folder.root, hold=[self.lock])

    def _create(self, issue: Issue, repo: str) -> str:
        body = self._write(issue)
        output = self._gh("issue", "create", f"--repo={repo}", f"--title={issue.title}", f"--body-file={body}")
        return github.last_url(output)

    def _marked_issues(self, repo: str) -> dict[str, str]:
        """Returns by URL the body of each issue about these follow-ups. A search lags, so the newest are listed."""
        command = ("issue", "list", f"--repo={repo}", "--state=all", f"--limit={MAX_LISTED}", "--json=url,body")
        listed = github.gh_json(self.folder.root, *command)
        if len(listed) == MAX_LISTED:
            listed += github.gh_json(self.folder.root, *command, '--search="From bee-team run" in:body')
        bodies = {issue["url"]: issue["body"] or "" for issue in reversed(listed)}
        return {url: body for url, body in bodies.items() if self._is_ours(body) and not self._by_a_stranger(repo, url)}

    def _is_ours(self, body: str) -> bool:
        finding = _finding_in(body, self.follow_ups)
        if finding:
            return bool(pair(self.follow_ups, [finding]))
        return "<!-- bee-team " in body and body.rstrip().endswith(tuple(map(self._marker_of, self.issues)))

    def _by_a_stranger(self, repo: str, url: str) -> bool:
        """Tells whether an issue is by an outsider. Anyone can copy a marker."""
        api = github.Api(self.folder.root, repo)
        try:
            issue = api.get(f"issues/{url.rpartition('/')[2]}")
            if issue.get("author_association") in ("OWNER", "MEMBER", "COLLABORATOR"):
                return False
            return github.author(issue) not in ("", github.ACTIONS_ACCOUNT, api.account())
        except GhError:
            return False  # Filing twice cannot be undone, and the user is shown the issue that was found.

    def _list_children(self, epic: Issue) -> None:
        urls = [self._url(child.key) for child in epic.children]
        if urls and self.ledger[epic.key].get("listed") != urls:
            self._gh("issue", "edit", self._url(epic.key), f"--body-file={self._write(epic)}")
            self._record(epic.key, listed=urls)

    def _write(self, issue: Issue) -> Path:
        """Writes the issue's body to a file, for gh or as a draft."""
        children = [f"- [ ] {self._url(child.key) or code_span(child.title)}" for child in issue.children]
        parts = [code_span(issue.title), issue.text, "\n".join(children)]
        if issue.in_epic:
            parts.append(f"Part of {self._url('epic') or code_span(self.issues[0].title)}")
        parts += [f"From bee-team run {code_span(self.folder.name)}.", self._marker_of(issue)]
        path = self.folder.path.absolute() / "issues" / f"{issue.key}.md"
        files.replace(path, ("\n\n".join(filter(None, parts)) + "\n").encode("utf-8", "replace"))
        return path

    def _gh(self, *arguments: str) -> str:
        # If this process dies, a retry waits for the gh that outlives it.
        return github.gh(self.folder.root, *arguments, hold=[self.lock])

    def _filed(self) -> list[str]:
        """Returns the lines that list the issues which are on GitHub."""
        lines = []
        filed = [issue for issue in self.issues if self._url(issue.key)]
        if filed:
            lines.append(f"Filed {count(len(filed), 'issue')}:")
        for issue in filed:
            warning = " [security: filed in a tracker that may be public]" if issue.security else ""
            lines.append(f"  {self._url(issue.key)}  {issue.title}{warning}")
        earlier = [finding for finding in self.follow_ups if self._was_filed_earlier(finding)]
        if earlier:
            lines.append("Filed before, and not again:")
        lines += [f"  {self._url(_key(finding))}  {inert_title(finding.title)}" for finding in earlier]
        return lines

    def _drafts(self) -> list[str]:
        """Writes a draft of each issue that is not filed, and returns the lines that list them."""
        drafts = [(self._write(issue), issue) for issue in self.issues if not self._url(issue.key)]
        lines = []
        for path, issue in drafts:
            warning = " [security: the tracker may be public]" if issue.security else ""
            lines.append(f"  {path.name}  {issue.title}{warning}")
        where = "The epic does not link to its issues yet."
        if drafts:
            first_path, _ = drafts[0]
            where = f"Drafts are in {first_path.parent}:"
        return [where, *lines, f"To try again, with nothing filed twice: bee-team file-issues {self.folder.name}"]
