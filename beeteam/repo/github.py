"""The one place that starts gh, the GitHub command line. A repository is named as HOST/OWNER/NAME."""

from __future__ import annotations

import json
import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from beeteam.errors import Refusal
from beeteam.repo.git import git
from beeteam.run.scope import PullRequest
from beeteam.text import one_line, printable

ACTIONS_ACCOUNT = "github-actions[bot]"
_SECONDS = 60
_NOT_LOGGED_IN = 4
_PLAIN = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "GH_FORCE_TTY": "", "CLICOLOR_FORCE": "0"}
_URL = re.compile(r"(?:\w+://(?:[^@/]+@)?|[^@/]+@)([\w.-]+)(?::\d+(?=/))?[:/]([\w.-]+/[\w.-]+?)(?:\.git)?(?:/.*)?")
_MAX_BODY = 4000
_PULL_REQUEST = "number,title,body,headRefOid,baseRefName,url,isCrossRepository,state"
# gh takes the repository that was chosen with `gh repo set-default`, else the first of these remotes.
_REMOTES = ("upstream", "github", "origin")


class GhError(Refusal):
    """gh failed. `status` is GitHub's HTTP status, or 0 if gh named none."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class RateLimited(GhError):
    """GitHub asks for a pause, and may ban a client that goes on."""


class Issue(NamedTuple):
    number: int
    title: str
    body: str


def gh(
    root: Path, *arguments: str, stdin: str = "", host: str = "", seconds: int = _SECONDS, hold: Sequence[int] = ()
) -> str:
    """Runs gh and returns what it printed. It inherits the locks in `hold`, so that they last as long as it does."""
    command = " ".join(["gh", *arguments[:2]])
    env = {**os.environ, **_PLAIN}
    if host:
        env["GH_HOST"] = host
    try:
        done = subprocess.run(
            ["gh", *arguments],
            cwd=root,
            env=env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            pass_fds=hold,
        )
    except FileNotFoundError:
        raise GhError("The GitHub CLI, gh, is not installed or not on PATH. See: https://cli.github.com") from None
    except subprocess.TimeoutExpired:
        raise GhError(f"{command} gave no answer in {seconds} seconds.") from None
    except (OSError, ValueError) as error:
        raise GhError(f"{command} could not start: {error}") from None
    if done.returncode == _NOT_LOGGED_IN:
        raise GhError("gh is not logged in. Run: gh auth login")
    if done.returncode:
        said = one_line(done.stderr, 300) or f"exit code {done.returncode}"
        reasons = [reason for reason in _reasons(done.stdout) if reason not in said]
        raise _failure(command, one_line(" ".join([said, *dict.fromkeys(reasons)]), 800))
    return done.stdout


def _reasons(output: str) -> list[str]:
    """Returns what GitHub says in the body of a refusal, which gh prints on stdout after any pages that it got."""
    try:
        body = _parse(output)[-1]
    except GhError:
        return []
    if not isinstance(body, dict):
        return []
    errors = body.get("errors")
    details = errors if isinstance(errors, list) else [errors]
    return [one_line(_reason(detail)) for detail in (body.get("message"), *details) if detail]


def _reason(error: object) -> str:
    if not isinstance(error, dict):
        return str(error)
    if error.get("message"):
        return str(error["message"])
    return " ".join(str(error[key]) for key in ("resource", "field", "code") if key in error)


def _failure(command: str, said: str) -> GhError:
    named = re.search(r"HTTP (\d{3})", said)
    status = int(named[1]) if named else 0
    if status == 429 or re.search(r"rate limit|submitted too quickly", said, re.IGNORECASE):
        return RateLimited(f"{command} met GitHub's rate limit, so wait a minute or more: {said}", status)
    return GhError(f"{command} failed: {said}", status)


def gh_json(root: Path, *arguments: str, seconds: int = _SECONDS) -> Any:
    """Runs gh and returns the first JSON value that it printed."""
    return _parse(gh(root, *arguments, seconds=seconds))[0]


def _parse(output: str) -> list[Any]:
    """Returns the JSON values in the output, at least one. `gh api --paginate` prints one for each page."""
    values: list[Any] = []
    rest = output.strip()
    try:
        while rest or not values:
            value, end = json.JSONDecoder().raw_decode(rest)
            values.append(value)
            rest = rest[end:].lstrip()
    except ValueError:
        raise GhError(f"gh printed no JSON, but: {one_line(rest, 100) or 'nothing'}") from None
    return values


class Api:
    """The REST API of one repository. Paths start below repos/OWNER/NAME."""

    def __init__(self, root: Path, repository: str, hold: Sequence[int] = ()) -> None:
        self._host, _, name = repository.partition("/")
        self._root = root
        self._hold = hold
        self._below = f"repos/{name or '{owner}/{repo}'}"  # gh fills in the placeholders.

    def get(self, path: str) -> dict[str, Any]:
        return self._object(f"{self._below}/{path}")

    def post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        return self._object(f"{self._below}/{path}", "--method", "POST", "--input", "-", stdin=json.dumps(body))

    def items(self, path: str) -> list[dict[str, Any]]:
        """Returns the items of all pages of a list."""
        pages = self._call(f"{self._below}/{path}?per_page=100", "--paginate")
        if not all(isinstance(page, list) for page in pages):
            raise GhError(f"gh api printed no list for {path}.")
        return [item for page in pages for item in page]

    def account(self) -> str:
        """Returns the login under which gh posts."""
        try:
            return str(self._object("user").get("login", ""))
        except GhError as error:
            if error.status != 403 or isinstance(error, RateLimited):
                raise
        # The token of a workflow or an app is no user's, so only GraphQL can name it.
        try:
            login = self._object("graphql", "-f", "query={viewer{login}}")["data"]["viewer"]["login"]
        except (GhError, KeyError, TypeError):
            return ACTIONS_ACCOUNT
        return f"{login.removesuffix('[bot]')}[bot]"

    def _object(self, *arguments: str, stdin: str = "") -> dict[str, Any]:
        value = self._call(*arguments, stdin=stdin)[0]
        if not isinstance(value, dict):
            raise GhError(f"gh api printed no object for {arguments[0]}.")
        return value

    def _call(self, *arguments: str, stdin: str = "") -> list[Any]:
        return _parse(gh(self._root, "api", *arguments, stdin=stdin, host=self._host, hold=self._hold))


def author(item: dict[str, Any]) -> str:
    """Returns the login of a review's or an issue's author, or "" for a deleted account."""
    return str((item.get("user") or {}).get("login", ""))


def read_issue(root: Path, number: int | str) -> Issue:
    """Fetches the issue with that number or URL."""
    fields = gh_json(root, "issue", "view", _operand(number), "--json", "number,title,body")
    try:
        return Issue(int(fields["number"]), str(fields["title"]), str(fields["body"] or ""))
    except (KeyError, TypeError, ValueError):
        raise GhError(f"gh did not give issue {number}. See: gh issue view {number}") from None


def read_pull_request(root: Path, which: str) -> PullRequest:
    """Fetches a pull request. `which` is its number or its URL."""
    return _pull_request(gh_json(root, "pr", "view", _operand(which), "--json", _PULL_REQUEST), which)


def open_pull_request(root: Path) -> PullRequest | None:
    """Returns the open pull request of the branch that is checked out, or None if gh knows of none."""
    try:
        fields = gh_json(root, "pr", "view", "--json", _PULL_REQUEST, seconds=15)
        request = _pull_request(fields, "")
    except GhError:
        return None
    if fields.get("state", "OPEN") != "OPEN":
        return None
    return request


def create_pull_request(root: Path, repository: str, *, head: str, base: str, title: str, body: Path) -> str:
    """Opens a pull request and returns its URL. The branch `head` has been pushed, so gh itself pushes nothing."""
    fields = {"repo": repository, "head": head, "base": base, "title": title, "body-file": body}
    try:
        return last_url(gh(root, "pr", "create", *(f"--{name}={value}" for name, value in fields.items())))
    except GhError as error:
        earlier = re.search(r"already exists: (https?://\S+)", str(error))  # An earlier try's answer was lost.
        if not earlier:
            raise
        return earlier[1]


def confirmed_repository(root: Path, hold: Sequence[int] = ()) -> str:
    """Asks GitHub for the repository that gh acts on, which also shows that gh is logged in."""
    return last_url(gh(root, "repo", "view", "--json=url", "--jq=.url", hold=hold)).partition("://")[2]


def last_url(output: str) -> str:
    """Returns the address with which gh ends its output."""
    urls: list[str] = re.findall(r"(?m)^https?://\S+$", printable(output))
    if not urls:
        raise GhError("gh printed no URL.")
    return urls[-1]


def _pull_request(fields: Any, which: str) -> PullRequest:
    try:
        if re.fullmatch(r"[0-9a-f]{40,64}", fields["headRefOid"]):
            return PullRequest(
                number=int(fields["number"]),
                title=one_line(fields["title"], 200),
                repository=repository_at(fields.get("url") or ""),
                head=fields["headRefOid"],
                base_branch=fields["baseRefName"],
                fork=fields.get("isCrossRepository") is not False,
                body=str(fields.get("body") or "").strip()[:_MAX_BODY],
            )
    except (KeyError, TypeError, ValueError):
        pass
    raise GhError(f"gh did not name the head commit of pull request {which}. See: gh pr view {which}")


def _operand(which: int | str) -> str:
    if str(which).startswith("-"):
        raise Refusal(f"{which} is neither a number nor a URL on GitHub.")
    return str(which)


def repository_at(url: str) -> str:
    """Returns the repository that a remote's URL or a page's address names, or "" for a local path."""
    match = _URL.fullmatch(url)
    if not match:
        return ""
    return f"{match[1]}/{match[2]}"


def remotes(root: Path) -> dict[str, str]:
    """Returns the repository of each remote, in the order in which gh prefers them."""
    settings = git(root, "config", "--get-regexp", r"^remote\..*\.(url|gh-resolved)$") or ""
    chosen = re.findall(r"(?m)^remote\.(\S+)\.gh-resolved ", settings)
    urls = dict(re.findall(r"(?m)^remote\.(\S+)\.url (.*)$", settings))
    return {name: repository_at(urls[name]) for name in (*chosen, *_REMOTES, *urls) if name in urls}


def repository(root: Path) -> str:
    """Returns the repository that gh would act on, or "" if no remote is on GitHub. This needs no network."""
    host = os.environ.get("GH_HOST") or "github.com"
    named = os.environ.get("GH_REPO")
    if named:
        return repository_at(named) or _with_host(named, host)
    hosts = re.compile(rf"{re.escape(host)}/|[^/]*(github|\.ghe\.com)", re.IGNORECASE)
    return next((candidate for candidate in remotes(root).values() if hosts.match(candidate)), "")


def _with_host(name: str, host: str) -> str:
    if name.count("/") > 1:
        return name
    return f"{host}/{name}"
