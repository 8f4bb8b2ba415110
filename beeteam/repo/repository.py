"""Reads a repository of the user's, and changes nothing in it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from beeteam.repo import git, litter

FILE = "100644"
PROGRAM = "100755"
LINK = "120000"
SUBMODULE = "160000"
# For commands on an index of our own: a split index would leave a file in .git, and hooks are for the user's work.
QUIETLY = ("-c", "core.splitIndex=false", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_REWRITING = ("filter", "ident", "working-tree-encoding")


class Entry(NamedTuple):
    """A file in a tree: its git mode, and the id of its content."""

    mode: str
    blob: str


class Listing(NamedTuple):
    """The files that git does not ignore. A path in `others` may be a nested repository, or may be gone."""

    committed: dict[str, Entry]  # unchanged since the last commit, as far as git knows
    others: list[str]


@dataclass(frozen=True)
class Repository:
    top: Path
    _answers: dict[tuple[str, ...], str] = field(default_factory=dict, compare=False, repr=False)

    @staticmethod
    def around(root: Path) -> Repository | None:
        """Returns the project's repository. One that ignores the project, or that holds dotfiles, does not count."""
        toplevel = git.line(root, "rev-parse", "--show-toplevel")
        if not toplevel:
            return None
        top = Path(toplevel).resolve()
        if top == root:
            return Repository(top)
        disowned = top == Path.home().resolve() or git.git(root, "check-ignore", "-q", ".") is not None
        if top not in root.parents or (disowned and not git.git(root, "ls-files")):
            return None
        return Repository(top)

    @staticmethod
    def at(folder: Path) -> Repository | None:
        """Returns the repository whose top is this very folder, or None."""
        if os.path.lexists(folder / ".git") and git.git(folder, "rev-parse", "--show-cdup") == "\n":
            return Repository(folder)
        return None

    def holds(self, nested: Repository) -> bool:
        """Tells whether a nested repository is content. A linked worktree of this one is someone's other work."""
        return nested.file("objects") != self.file("objects")

    def head(self) -> str:
        """Returns the id of HEAD, or "" if there is no commit yet."""
        return git.commit_id(self.top, "HEAD")

    def file(self, name: str) -> Path:
        """Returns a path in the git folder, also for a linked worktree or a submodule."""
        return (self.top / self._fixed("--git-path", name)).resolve()

    def object_format(self) -> str:
        return self._fixed("--show-object-format")

    def _fixed(self, *question: str) -> str:
        """Asks git about the repository's layout. That does not change, so the answer is kept for the next copy."""
        if question not in self._answers:
            self._answers[question] = git.line(self.top, "rev-parse", *question)
        return self._answers[question]

    def paths(self, *arguments: str) -> list[str]:
        """Runs a git command that has -z, and returns the paths that it lists."""
        return git.split(git.run(self.top, *arguments))

    def listing(self) -> Listing:
        """Lists the files that git does not ignore, without litter."""
        differing = ("diff-index", "-z", "--name-only", "--ignore-submodules", "HEAD", "--")
        with ThreadPoolExecutor() as pool:
            comparing = pool.submit(self.paths, *differing) if self.head() else None
            untracked = pool.submit(self.paths, "ls-files", "-z", "--others", "--exclude-standard", *litter.EXCLUDES)
            committed, others = self._indexed()
        edited = comparing.result() if comparing else list(committed)
        for path in edited:
            if path in committed:
                del committed[path]
                others.append(path)
        new = litter.without_litter(self.top, untracked.result())
        return Listing(committed, [*dict.fromkeys(others), *new])

    def _indexed(self) -> tuple[dict[str, Entry], list[str]]:
        """Returns the entries of the index that git keeps up with, and the paths of the others."""
        watched = {}
        others = []
        for row in self.paths("ls-files", "-z", "--stage", "-v"):
            about, _, path = row.partition("\t")
            tag, mode, blob, _ = about.split()
            if tag == "H" and mode != SUBMODULE:  # With any other tag, git does not look at the file.
                watched[path] = Entry(mode, blob)
            else:
                others.append(path)
        return watched, others

    def files_of(self, commit: str) -> dict[str, Entry]:
        """Returns the entry of each file in the commit, by its path."""
        return parse_tree(git.run(self.top, "ls-tree", "-r", "-z", commit))

    def left_out(self) -> list[str]:
        """Returns the files that a sparse checkout does not have."""
        tagged = b"\0" + git.run(self.top, "ls-files", "-z", "-t")
        hidden = map(os.fsdecode, re.findall(rb"\0S ([^\0]+)", tagged))
        return [path for path in hidden if not os.path.lexists(self.top / path)]

    def filtered(self, paths: Iterable[str], *, line_ends: bool = False) -> set[str]:
        """Returns the files whose bytes git changes on checkout; with `line_ends`, also those that it may give CRLF."""
        paths = list(paths)
        if line_ends and self._checks_out_crlf():
            return set(paths)
        output = git.run(self.top, "check-attr", "-z", "--all", "--stdin", stdin=git.joined(paths))
        fields = os.fsdecode(output).split("\0")
        return {
            path
            for path, name, value in zip(fields[::3], fields[1::3], fields[2::3])
            if (name in _REWRITING and value != "unset") or (line_ends and (name, value) == ("eol", "crlf"))
        }

    def _checks_out_crlf(self) -> bool:
        if git.line(self.top, "config", "--bool", "core.autocrlf") == "true":
            return True
        return git.line(self.top, "config", "core.eol") == "crlf"

    def check_out(self, commit: str, paths: Iterable[str], into: Path) -> None:
        """Writes those files of the commit as a checkout would, and downloads what a partial clone lacks."""
        env = {"GIT_INDEX_FILE": f"{into}.index"}
        git.run(self.top, *QUIETLY, "read-tree", commit, env=env)
        writing = ("checkout-index", "-z", "--stdin", f"--prefix={into}/")
        git.run(self.top, *QUIETLY, *writing, stdin=git.joined(paths), env=env)


def parse_tree(output: bytes) -> dict[str, Entry]:
    """Reads what `ls-tree -r -z` printed."""
    rows = (row.partition("\t") for row in git.split(output))
    return {path: Entry(about[:6], about.rpartition(" ")[2]) for about, _, path in rows}
