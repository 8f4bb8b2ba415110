"""Files a report's follow-ups as GitHub issues, each at most once."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import re
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from beeteam.errors import Refusal
from beeteam.evidence.handoff import Finding
from beeteam.evidence.merge import related
from beeteam.report.model import EPIC_SIZE, Report
from beeteam.store import files
from beeteam.store.runs import RunFolder
from beeteam.text import code_span, count, fenced, one_line, printable

GH_SECONDS = 60
NOT_LOGGED_IN = 4
CLOCK_SKEW = 24 * 3600
# With these, a body stays under GitHub's 65,536 characters, even if its fences are as long as their text.
MAX_PASSAGE, MAX_EVIDENCE = 2000, 6


class Outcome(NamedTuple):
    text: str
    complete: bool


class GhFailed(Exception):
    """Says why nothing more can be filed for now."""


@dataclass
class Issue:
    key: str
    title: str
    text: str
    security: bool = False
    in_epic: bool = False
    children: list[Issue] = field(default_factory=list)


def file_follow_ups(folder: RunFolder) -> str:
    """What to tell the user. A failure of gh is told, not raised."""
    return file_missing(folder).text


def file_missing(folder: RunFolder) -> Outcome:
    stored = folder.load("report")
    if not stored:
        raise Refusal(f"Run {folder.name} has no report yet. See: bee-team status --run {folder.name}")
    issues = _issues(Report.model_validate(stored).follow_ups)
    if not issues:
        return Outcome("The report has no follow-ups to file.", True)
    (folder.path / "issues").mkdir(exist_ok=True)
    with open(folder.path / "issues.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return Filing(folder, issues, lock.fileno()).run()


def _issues(follow_ups: list[Finding]) -> list[Issue]:
    """The epic comes first, so that its children can name it."""
    shared, group = related(follow_ups)
    if len(group) < EPIC_SIZE:
        group = []
    issues = [
        Issue(_key(finding), _title(finding.title), _text(finding), finding.category == "security", finding in group)
        for finding in follow_ups
    ]
    if not group:
        return issues
    children = [issue for issue in issues if issue.in_epic]
    return [Issue("epic", _title(f"Epic: follow-ups {shared}"), "It is made of these:", children=children), *issues]


def _key(finding: Finding) -> str:
    """Not a position, since a resumed run writes its report anew."""
    return hashlib.sha256(json.dumps([finding.title, finding.where]).encode()).hexdigest()[:12]


def _title(text: str) -> str:
    """A title has no escapes, so a zero-width space breaks its mentions and references."""
    line = re.sub(r"(?i)@(?=\w)|(?:#|\bGH-|/issues/|/pull/)(?=\d)", "\\g<0>\u200b", text)
    return one_line(line.encode("utf-8", "replace").decode(), 200)


def _text(finding: Finding) -> str:
    """All that a model wrote stands in code, where GitHub pings no one and links nothing."""
    parts = [f"Severity: {finding.severity} · Category: {code_span(one_line(finding.category, 60))}"]
    if finding.detail:
        parts.append(_passage(finding.detail))
    for item in [item for item in finding.evidence if not item.problem][:MAX_EVIDENCE]:
        label, shown = ("Observed:", item.output) if item.path is None else ("In", item.quote)
        parts += [f"{label} {code_span(one_line(item.where, 300))}", _passage(shown)]
    if finding.fix:
        parts += ["Suggested fix:", _passage(finding.fix)]
    return "\n\n".join(parts)


def _passage(text: str) -> str:
    return fenced(printable(text[:MAX_PASSAGE]) + "…" * (len(text) > MAX_PASSAGE))


class Filing:
    """The ledger has an entry for each issue that was begun. One with no URL may or may not be on GitHub."""

    def __init__(self, folder: RunFolder, issues: list[Issue], lock: int) -> None:
        self.folder, self.issues, self.lock = folder, issues, lock
        self.ledger: dict[str, dict[str, Any]] = folder.load("issues") or {}

    def run(self) -> Outcome:
        try:
            missing = [issue for issue in self.issues if not self._url(issue.key)]
            repo = self._repo() if missing else ""
            for issue in missing:
                self._record(issue, url=self._find(issue) or self._create(issue, repo))
            self._list_children(self.issues[0])
        except GhFailed as failure:
            return Outcome("\n".join([*self._filed(), str(failure), *self._drafts()]), False)
        return Outcome("\n".join(self._filed()), True)

    def _url(self, key: str) -> str:
        return str(self.ledger.get(key, {}).get("url", ""))

    def _record(self, issue: Issue, **facts: object) -> None:
        self.ledger.setdefault(issue.key, {}).update(facts)
        self.folder.save("issues", self.ledger)

    def _repo(self) -> str:
        """As HOST/OWNER/REPO."""
        return _last_url(self._gh("repo", "view", "--json=url", "--jq=.url")).partition("://")[2]

    def _create(self, issue: Issue, repo: str) -> str:
        marker = f"<!-- bee-team {os.urandom(12).hex()} -->"
        self._record(issue, **{"marker": marker, "began": time.time(), **self.ledger.get(issue.key, {}), "repo": repo})
        body = self._write(issue)
        return _last_url(self._gh("issue", "create", f"--repo={repo}", f"--title={issue.title}", f"--body-file={body}"))

    def _find(self, issue: Issue) -> str:
        """The URL of an attempt that GitHub took and the ledger missed. A search would lag, so this lists."""
        attempt, limit = self.ledger.get(issue.key), 100
        while attempt:
            flags = (f"--repo={attempt['repo']}", "--state=all", f"--limit={limit}", "--json=url,body,createdAt")
            try:
                listed = json.loads(self._gh("issue", "list", *flags))
            except ValueError:
                raise GhFailed("gh issue list printed no JSON, so an earlier attempt cannot be checked.") from None
            for found in reversed(listed):
                if attempt["marker"] in found["body"]:
                    return str(found["url"])
            since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(attempt["began"] - CLOCK_SKEW))
            if len(listed) < limit or listed[-1]["createdAt"] < since:
                break
            limit *= 10
        return ""

    def _list_children(self, epic: Issue) -> None:
        urls = [self._url(child.key) for child in epic.children]
        if urls and self.ledger[epic.key].get("listed") != urls:
            self._gh("issue", "edit", self._url(epic.key), f"--body-file={self._write(epic)}")
            self._record(epic, listed=urls)

    def _write(self, issue: Issue) -> Path:
        parts = [
            code_span(issue.title),
            issue.text,
            "\n".join(f"- [ ] {self._url(child.key) or code_span(child.title)}" for child in issue.children),
            f"Part of {self._url('epic') or code_span(self.issues[0].title)}" if issue.in_epic else "",
            f"From bee-team run {code_span(self.folder.name)}.",
            self.ledger.get(issue.key, {}).get("marker", ""),
        ]
        path = self.folder.path.absolute() / "issues" / f"{issue.key}.md"
        files.replace(path, ("\n\n".join(filter(None, parts)) + "\n").encode("utf-8", "replace"))
        return path

    def _gh(self, *arguments: str) -> str:
        command = " ".join(["gh", *arguments[:2]])
        plain = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "GH_FORCE_TTY": "", "CLICOLOR_FORCE": "0"}
        try:
            done = subprocess.run(
                ["gh", *arguments],
                cwd=self.folder.root,
                env={**os.environ, **plain},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=GH_SECONDS,
                pass_fds=[self.lock],  # If this process dies, a retry waits for the gh that outlives it.
            )
        except FileNotFoundError:
            raise GhFailed("gh is not installed. See: https://cli.github.com") from None
        except subprocess.TimeoutExpired:
            raise GhFailed(f"{command} gave no answer in {GH_SECONDS} seconds.") from None
        except (OSError, UnicodeError) as error:
            raise GhFailed(f"{command} could not start: {error}") from None
        if done.returncode == NOT_LOGGED_IN:
            raise GhFailed("gh is not logged in. Run: gh auth login")
        if done.returncode:
            raise GhFailed(f"{command} failed: {one_line(done.stderr, 300) or f'exit code {done.returncode}'}")
        return done.stdout

    def _filed(self) -> list[str]:
        filed = [issue for issue in self.issues if self._url(issue.key)]
        warning = " [security: filed in a tracker that may be public]"
        lines = [f"  {self._url(issue.key)}  {issue.title}{warning * issue.security}" for issue in filed]
        return [f"Filed {count(len(filed), 'issue')}:", *lines] if filed else []

    def _drafts(self) -> list[str]:
        drafts = [(self._write(issue), issue) for issue in self.issues if not self._url(issue.key)]
        warning = " [security: the tracker may be public]"
        lines = [f"  {path.name}  {issue.title}{warning * issue.security}" for path, issue in drafts]
        where = f"Drafts are in {drafts[0][0].parent}:" if drafts else "The epic does not link to its issues yet."
        return [where, *lines, f"To try again, with nothing filed twice: bee-team file-issues {self.folder.name}"]


def _last_url(output: str) -> str:
    urls: list[str] = re.findall(r"(?m)^https?://\S+$", printable(output))
    if not urls:
        raise GhFailed("gh printed no URL.")
    return urls[-1]
