"""Works out which change a task names: a pull request, a range, a branch, a commit, or the work in hand."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from beeteam.errors import Refusal
from beeteam.repo import github, litter
from beeteam.repo.git import GitError, git, line, run
from beeteam.repo.project import branch
from beeteam.repo.scope import paths
from beeteam.repo.scope.bases import Base, History
from beeteam.repo.scope.comparison import PROJECT
from beeteam.run.scope import PullRequest
from beeteam.text import one_line

NAME_ONE = "Name a pull request, a range such as main..HEAD, a branch or a commit."
_PULL_REQUEST = re.compile(
    r"(?:(?:PR\s*)?#?|(?P<url>https?://[\w.:-]+/(?P<repo>[\w.-]+/[\w.-]+)/pull/))"
    r"(?P<number>[0-9]+)(?(url)(?:[/?#]\S*)?)[,:;.]?(?:\s|$)",
    re.IGNORECASE,
)
_RANGE = re.compile(r"(.*?)(\.\.\.?)(.*)")


class NoChange(Refusal):
    """The task names no change, or an empty one. `verb` is what the user wanted done with it."""

    def __init__(self, why: str, verb: str = "review") -> None:
        super().__init__(f"Nothing to {verb}: {why}")
        self.why = why


@dataclass(frozen=True)
class Target:
    """The two ends of a change. `base`, `head`, `tip` and `series` are those of `Scope`."""

    name: str
    base: str
    head: str
    tip: str
    series: str
    pull_request: PullRequest | None = None
    rest: str = ""  # what the task says besides: paths, and what to look for
    notes: tuple[str, ...] = ()


def find(root: Path, task: str, *, cwd: Path, committed: bool) -> Target:
    """Returns the change that the task names, or else the work in hand.

    `committed` is for gates that hold at one commit, so it leaves uncommitted changes out.
    """
    try:
        run(root, "rev-parse", "--git-dir")
    except GitError as error:
        if "not a git repository" not in error.said:
            raise
        raise Refusal(
            f"{root} is not a git repository, so it has no changes. For an audit of its files: /team:audit"
        ) from None
    history = History(root)
    task = task.strip()
    named = _named(history, task, cwd) if task else None
    return named or _current(history, task, cwd, committed=committed)


def tip(root: Path, ref: str) -> str:
    """Returns the commit that a scope's `tip` names now, or "" if that cannot be learned."""
    if not ref.startswith("pr:"):
        return History(root).commit(ref)
    try:
        return github.read_pull_request(root, ref.removeprefix("pr:")).head
    except Refusal:
        return ""


def _named(history: History, task: str, cwd: Path) -> Target | None:
    """Returns the change that the task's first word names, or None if it names none."""
    first, *more = task.split(None, 1)
    rest = "".join(more)
    # In "main loop" the first word is no branch. In "main src/" it is, and "HEAD~2" or "fix/cents" always is.
    alone = rest.startswith("-- ") or _has_only_paths(history.root, cwd, rest)
    commit = ""
    if alone or first == "HEAD" or not first.isalpha():
        commit = history.commit(first)
    is_short_sha = bool(commit) and len(first) >= 7  # It can be all digits, like a pull request's number.
    match = _PULL_REQUEST.match(task)
    if match and not is_short_sha:
        return replace(_pull_request(history, match), rest=task[match.end() :].strip())
    if not commit and re.fullmatch(r"HEAD[~^][\d~^]*|[0-9a-f]{40}", first):
        commit = history.fetched_commit(first)
        if not commit:
            raise Refusal(f'git does not know the commit "{first}". {NAME_ONE}')
    elif not commit and alone and ".." not in first and not _is_path(history.root, cwd, first):
        first = history.remote_branch(first) or first
        commit = history.commit(first)
    target: Target | None
    if commit:
        target = _revision(history, first, commit)
    else:
        target = _range(history, first.rstrip(",:;"), in_sentence=bool(rest))
    if target is None:
        return None
    return replace(target, rest=rest, pull_request=_pull_request_at(history.root, target.head))


def _pull_request_at(root: Path, head: str) -> PullRequest | None:
    """Returns this branch's pull request if the commit is its head, since the commit may then come from a fork."""
    if not branch(root):
        return None
    request = github.open_pull_request(root)
    if request and request.head == head:
        return request
    return None


def _has_only_paths(root: Path, cwd: Path, text: str) -> bool:
    return all(_is_path(root, cwd, word) for word in paths.words(text))


def _is_path(root: Path, cwd: Path, word: str) -> bool:
    return "*" in word or os.path.lexists(cwd / word) or os.path.lexists(root / word)


def _current(history: History, task: str, cwd: Path, *, committed: bool) -> Target:
    """Returns the work in hand: the branch's commits since its base, with the uncommitted changes."""
    root = history.root
    head = history.commit("HEAD")
    name = branch(root)
    dirty = _is_dirty(root)
    working = Target("the working changes", head, "", "HEAD", f"branch {name} at {head}", rest=task)
    if not head:
        if committed or not dirty:
            raise NoChange("this repository has no commit yet. Commit your changes first.")
        return working
    request = github.open_pull_request(root) if name else None
    base = _current_base(history, head, name, request)
    if base is None and (committed or (task and not dirty)) and not history.parent(head):
        base = Base(head, name)  # The only commit is the whole history, so nothing before it can be missed.
    if base is None:
        if committed or not dirty:
            raise history.no_base(f"{name or 'HEAD'} shares no commit with a default branch, such as main")
        return replace(working, notes=("no base branch was found, so this is all: no commit is included",))
    target = replace(_since(base, name or "HEAD", head, "HEAD"), rest=task)
    if request:
        target = replace(target, pull_request=request, series=_series(request))
    if dirty and not committed:
        if base.commit == head:
            return replace(target, name=working.name, head="")
        return replace(target, name=f"{target.name} with its uncommitted changes", head="")
    if base.commit == head:
        if not committed and _has_only_paths(root, cwd, task):
            raise NoChange(f"there are no working changes, and none since {base.branch}. {NAME_ONE}")
        target = replace(_one_commit(history, head, "HEAD"), rest=task)
    if dirty:
        return replace(target, notes=("uncommitted changes are left out",))
    return target


def _is_dirty(root: Path) -> bool:
    pathspecs = (*PROJECT, *litter.exclusions(root))
    return bool(run(root, "status", "--porcelain", "--untracked-files=all", "--ignore-submodules=dirty", *pathspecs))


def _current_base(history: History, head: str, branch_name: str, request: PullRequest | None) -> Base | None:
    base = None
    if request:
        base = _base_of(history, request, head)
    elif not branch_name:
        base = _base_in_workflow(history, head)
    return base or history.default_base(head, branch_name)


def _base_of(history: History, request: PullRequest, head: str) -> Base | None:
    """Returns the base of the branch that is checked out, which may be ahead of its pull request or behind it."""
    try:
        source = history.fetch_pull_request(request)
    except Refusal:
        source = ""
    commit = history.pull_request_base(request, head, source)
    return Base(commit, request.base_branch) if commit else None


def _base_in_workflow(history: History, head: str) -> Base | None:
    """Returns the base that GitHub Actions names in a variable. It checks out no branch for a pull request."""
    name = os.environ.get("GITHUB_BASE_REF", "")
    if not name:
        return None
    start = history.commit(history.remote_branch(name))
    if not start:
        return None
    commit = history.merge_base(start, head)
    return Base(commit, name) if commit else None


def _revision(history: History, word: str, commit: str) -> Target:
    full_name = line(history.root, "rev-parse", "--symbolic-full-name", word)
    named = re.fullmatch(r"refs/(?:heads|remotes/[^/]+)/(.+)", full_name)
    if word == "HEAD" or not named:
        return _one_commit(history, commit, word)
    base = history.default_base(commit, named[1])
    if base is None:
        raise history.no_base(f"{word} shares no commit with a default branch, such as main")
    if base.commit == commit:
        return _one_commit(history, commit, word)
    return _since(base, word, commit, word)


def _since(base: Base, name: str, head: str, ref: str) -> Target:
    if name in (base.branch, base.branch.partition("/")[2]):
        # A main branch lives on, so its reviews follow each other only while they have one base.
        series = f"branch {name} at {base.commit}"
    elif name == "HEAD":
        series = f"commit {head}"
    else:
        series = f"branch {name}"
    return Target(f"branch {name} (since {base.branch}, {base.commit[:7]})", base.commit, head, ref, series)


def _range(history: History, word: str, *, in_sentence: bool) -> Target | None:
    """Returns what the right side of a range adds to its left, with two dots or three, or None for another word."""
    match = _RANGE.fullmatch(word)
    if not match or ".." in word.split("/"):
        return None
    left, dots, right = match.groups()
    known = any(history.commit(side) for side in (left, right))
    if not known and _is_punctuation(left, dots, right, in_sentence=in_sentence):
        return None
    left = left or "HEAD"
    right = right or "HEAD"
    start = history.fetched_commit(left)
    head = history.fetched_commit(right)
    for side, commit in ((left, start), (right, head)):
        if not commit:
            raise Refusal(f'{word} is not a range here: git does not know "{side}". See: git branch -a')
    base = history.merge_base(start, head)
    if not base and history.shallow:
        raise history.no_base(f"this shallow clone lacks the commit that {left} and {right} have in common")
    if not base and dots == "...":
        raise Refusal(f"{left} and {right} have no commit in common. To compare them anyway: {left}..{right}")
    return Target(word, base or start, head, right, f"{word} on {branch(history.root)}")


def _is_punctuation(left: str, dots: str, right: str, *, in_sentence: bool) -> bool:
    """Tells whether dots between two unknown names are prose, as in "hmm... why", and no mistyped range."""
    if in_sentence:
        return not left or not right.strip(".?!") or dots == "..."
    return not left.strip(".")


def _one_commit(history: History, head: str, ref: str) -> Target:
    title = one_line(git(history.root, "log", "-1", "--no-show-signature", "--format=%s", head, "--") or "", 200)
    return Target(f"commit {head[:7]} ({title})", history.parent(head), head, ref, f"commit {head}")


def _pull_request(history: History, match: re.Match[str]) -> Target:
    """Returns a pull request's change. Git makes the diff, since GitHub gives none past 300 files or 20,000 lines."""
    which = (match["url"] or "") + match["number"]
    request = github.read_pull_request(history.root, which)
    request = replace(request, repository=request.repository or github.repository_at(match["url"] or ""))
    base = history.pull_request_base(request, request.head, history.fetch_pull_request(request))
    if base in ("", request.head):
        base = _recorded_base(history, request)
    if not base:
        raise history.no_base(f"the branch {request.base_branch} of pull request #{request.number} cannot be had")
    name = f"pull request #{request.number} ({request.title})"
    return Target(name, base, request.head, f"pr:{which}", _series(request), request)


def _recorded_base(history: History, request: PullRequest) -> str:
    """Asks GitHub where the base branch stood. Once a pull request is merged, that branch holds its head."""
    try:
        stood = github.Api(history.root, request.repository).get(f"pulls/{request.number}")["base"]["sha"]
    except (Refusal, KeyError, TypeError):
        return ""
    if not history.commit(stood):
        return ""
    return history.merge_base(stood, request.head)


def _series(request: PullRequest) -> str:
    return f"pull request {request.repository}#{request.number}".lower()
