"""Finds the commit that a change starts from, and fetches what a partial clone lacks for that."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from beeteam.errors import Refusal
from beeteam.repo import github
from beeteam.repo.git import GitError, commit_id, git, line, run
from beeteam.run.scope import PullRequest
from beeteam.text import one_line

T = TypeVar("T")
_MAIN_NAMES = ("main", "master", "trunk")
_DEFAULT_NAMES = (*_MAIN_NAMES, "develop")
_LIST_SECONDS, _FETCH_SECONDS = 30, 300


class NoBase(Refusal):
    """The change cannot be told from the history before it."""

    exit_code = 3


class Base(NamedTuple):
    """The commit that a change starts from, and the branch on which that was found."""

    commit: str
    branch: str


class History:
    """A repository's commits, with those that its remotes can add."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.remotes = github.remotes(root)
        self._default_names: dict[str, str] = {}  # remote: the default branch that it named when asked
        self._last_error = ""  # git's words about the last remote that could not be reached

    @property
    def shallow(self) -> bool:
        return line(self.root, "rev-parse", "--is-shallow-repository") == "true"

    def commit(self, revision: str) -> str:
        """Returns the commit that a user's word names here, or "" if it names none."""
        if not revision or revision.startswith(("-", "^", ":")) or "\0" in revision or len(revision) > 1000:
            return ""
        return commit_id(self.root, revision)

    def fetched_commit(self, revision: str) -> str:
        """Returns the commit as `commit` does, also if only a remote has it or it is below a shallow clone's edge."""
        commit = self.commit(revision)
        if commit:
            return commit
        name = re.split(r"[~^]", revision)[0]
        if not self.commit(name):
            remote_name = self.remote_branch(name)
            if remote_name:
                revision = remote_name + revision[len(name) :]
        return self.deepened(lambda: self.commit(revision))

    def remote_branch(self, name: str) -> str:
        """Returns REMOTE/BRANCH for a branch that a remote has, fetched if need be, or "" if none has it."""
        branches = {remote: name.removeprefix(f"{remote}/") for remote in self.remotes}
        for remote, branch in branches.items():
            if self.commit(f"refs/remotes/{remote}/{branch}"):
                return f"{remote}/{branch}"
        for remote, branch in branches.items():
            if self._fetch_branches(remote, [branch]):
                return f"{remote}/{branch}"
        return ""

    def merge_base(self, first: str, second: str, also: Sequence[str] = ()) -> str:
        """Returns the latest commit that both have, or "" if they share none.

        `also` is a source and its refs, for commits that no remote's branches lead to.
        """
        return self.deepened(lambda: line(self.root, "merge-base", first, second), also)

    def holds(self, revision: str, commit: str) -> bool:
        """Tells whether the commit is the revision or one before it."""
        return git(self.root, "merge-base", "--is-ancestor", "--", commit, revision) is not None

    def parent(self, commit: str) -> str:
        """Returns the first parent, or "" for a commit that starts the history."""
        header = (git(self.root, "cat-file", "commit", commit) or "").partition("\n\n")[0]
        if "\nparent " not in header:
            return ""
        parent = self.deepened(lambda: self.commit(f"{commit}^"))
        if not parent:
            raise self.no_base(f"the parent of {commit[:7]} is not in this shallow clone")
        return parent

    def default_base(self, head: str, branch: str) -> Base | None:
        """Returns where `head`, the tip of `branch`, left the nearest of the default branches."""
        base = self._nearest(head, branch)
        if base is None:
            for remote in self.remotes:
                self._fetch_branches(remote, [self._default_name(remote), *_DEFAULT_NAMES])
            base = self.deepened(lambda: self._nearest(head, branch))
        return base or self._base_in_remote_copies(head, branch)

    def fetch_pull_request(self, request: PullRequest) -> str:
        """Brings its head here. Returns the remote or URL that has it, or "" if the head was here and none answers."""
        ours = [name for name, repository in self.remotes.items() if repository.lower() == request.repository.lower()]
        by_url = []
        if request.repository and not ours:
            by_url.append(f"https://{request.repository}.git")
        # A remote's URL may hide the repository behind an alias, so the others are asked too, and the commit decides.
        for source in dict.fromkeys([*ours, *self.remotes, *by_url]):
            if source in by_url and self.commit(request.head):
                break
            if self._fetch(source, f"refs/pull/{request.number}/head") and self.holds("FETCH_HEAD", request.head):
                return source
        if not self.commit(request.head):
            raise Refusal(
                f"The head of pull request #{request.number}, {request.head[:12]}, could not be fetched{self._why()}. "
                f"Add a remote for its repository, or run: gh pr checkout {request.number}"
            )
        return ""

    def pull_request_base(self, request: PullRequest, head: str, source: str) -> str:
        """Returns where `head` left the branch that the pull request is for, or "". `source` has the pull request."""
        branch = f"refs/heads/{request.base_branch}"
        if source and self._fetch(source, branch):
            also = [source, branch, f"refs/pull/{request.number}/head"]
            return self.merge_base(self.commit("FETCH_HEAD"), head, also)
        known = [*(f"refs/remotes/{remote}/{request.base_branch}" for remote in self.remotes), branch]
        tip = next(filter(None, map(self.commit, known)), "") or self.fetched_commit(request.base_branch)
        if not tip:
            return ""
        return self.merge_base(tip, head)

    def deepened(self, find: Callable[[], T], also: Sequence[str] = ()) -> T:
        """Returns what `find` gives, if need be after a shallow clone has fetched some history, and then all of it."""
        answer = find()
        sources: list[Sequence[str]] = [[remote] for remote in self.remotes]
        if also:
            sources.insert(0, also)
        for depth in ("--deepen=200", "--unshallow"):
            for source, *refs in sources:
                if not answer and self.shallow and self._fetch(source, *refs, options=[depth]):
                    answer = find()
        return answer

    def no_base(self, why: str) -> NoBase:
        """Returns the error for a change whose base cannot be found, with git's last complaint."""
        return NoBase(
            f"No base was found for the change: {why}{self._why()}. "
            "Fetch the branch that the change is for, or name a range such as HEAD~3..HEAD, or one commit."
        )

    def _why(self) -> str:
        if not self._last_error:
            return ""
        return f" (git said: {self._last_error})"

    def _defaults(self) -> dict[str, str]:
        """Returns the ref of each default branch, with the branch's own name."""
        refs = {f"refs/heads/{name}": name for name in _DEFAULT_NAMES}
        for remote in self.remotes:
            folder = f"refs/remotes/{remote}/"
            noted = line(self.root, "symbolic-ref", "--quiet", f"{folder}HEAD").removeprefix(folder)
            for name in filter(None, (noted, self._default_names.get(remote), *_DEFAULT_NAMES)):
                refs.update({f"refs/heads/{name}": name, folder + name: name})
        present = (git(self.root, "for-each-ref", "--format=%(refname)", *refs) or "").split()
        return {ref: name for ref, name in refs.items() if ref in present}

    def _nearest(self, head: str, branch: str) -> Base | None:
        """Compares a main branch with its remote copies, and any other branch with the other default branches."""
        if branch in _MAIN_NAMES:
            return self._base_in_remote_copies(head, branch) or Base(head, branch)
        return self._best(head, [ref for ref, name in self._defaults().items() if name != branch])

    def _base_in_remote_copies(self, head: str, branch: str) -> Base | None:
        """Returns where `head` left the remote copies of its own branch, if that is a default branch.

        A clone of a single branch takes that branch for the default, so there an unusual name does not count.
        """
        has_all_branches = "*" in (git(self.root, "config", "--get-regexp", r"^remote\..*\.fetch$") or "")
        if not has_all_branches and branch not in _DEFAULT_NAMES:
            return None
        copies = [ref for ref, name in self._defaults().items() if name == branch and ref.startswith("refs/remotes/")]
        return self._best(head, copies)

    def _best(self, head: str, refs: list[str]) -> Base | None:
        def distance(base: Base) -> int:
            return int(line(self.root, "rev-list", "--count", f"{base.commit}..{head}"))

        bases = [Base(line(self.root, "merge-base", ref, head), ref.split("/", 2)[2]) for ref in refs]
        return min((base for base in bases if base.commit), key=distance, default=None)

    def _default_name(self, remote: str) -> str:
        named = re.search(r"(?m)^ref: refs/heads/(\S+)\tHEAD$", self._list("--symref", "--", remote, "HEAD"))
        return self._default_names.setdefault(remote, named[1] if named else "")

    def _fetch_branches(self, remote: str, names: list[str]) -> bool:
        """Fetches those of the branches that the remote has."""
        wanted = [f"refs/heads/{name}" for name in names]
        there = [ref for ref in self._list("--", remote, *wanted).split() if ref in wanted]
        refspecs = [f"+{ref}:refs/remotes/{remote}/{ref.removeprefix('refs/heads/')}" for ref in there]
        return bool(refspecs) and self._fetch(remote, *refspecs)

    def _list(self, *arguments: str) -> str:
        return self._ask("ls-remote", *arguments, seconds=_LIST_SECONDS) or ""

    def _fetch(self, source: str, *refs: str, options: Sequence[str] = ()) -> bool:
        quiet = ("--quiet", "--no-tags", "--no-recurse-submodules")
        return self._ask("fetch", *quiet, *options, "--", source, *refs, seconds=_FETCH_SECONDS) is not None

    def _ask(self, *arguments: str, seconds: int) -> str | None:
        try:
            return run(self.root, *arguments, timeout=seconds).decode("utf-8", "replace")
        except GitError as error:
            self._last_error = one_line(error.said.partition("\n")[0], 200)
            return None
