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

FILE, PROGRAM, LINK, SUBMODULE = "100644", "100755", "120000", "160000"
# For commands on an index of our own: a split index would leave a file in .git, and hooks are for the user's work.
QUIETLY = ("-c", "core.splitIndex=false", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_REWRITING = ("filter", "ident", "working-tree-encoding")


class Entry(NamedTuple):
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
        """The repository that the project belongs to. One that ignores it, or that holds dotfiles, is not its own."""
        found = git.line(root, "rev-parse", "--show-toplevel")
        if not found:
            return None
        top = Path(found).resolve()
        if top == root:
            return Repository(top)
        disowned = top == Path.home().resolve() or git.git(root, "check-ignore", "-q", ".") is not None
        if top not in root.parents or (disowned and not git.git(root, "ls-files")):
            return None
        return Repository(top)

    @staticmethod
    def at(folder: Path) -> Repository | None:
        """The repository whose top is this very folder."""
        if os.path.lexists(folder / ".git") and git.git(folder, "rev-parse", "--show-cdup") == "\n":
            return Repository(folder)
        return None

    def holds(self, nested: Repository) -> bool:
        """Whether a nested repository is content. One that is a linked worktree of this one is someone's other work."""
        return nested.file("objects") != self.file("objects")

    def head(self) -> str:
        return git.commit_id(self.top, "HEAD")

    def file(self, name: str) -> Path:
        """A path in the git folder, also for a linked worktree or a submodule."""
        return (self.top / self._fixed("--git-path", name)).resolve()

    def object_format(self) -> str:
        return self._fixed("--show-object-format")

    def _fixed(self, *question: str) -> str:
        """What git says of the repository's layout, which does not change. Each copy would ask again."""
        if question not in self._answers:
            self._answers[question] = git.line(self.top, "rev-parse", *question)
        return self._answers[question]

    def paths(self, *arguments: str) -> list[str]:
        return git.split(git.run(self.top, *arguments))

    def listing(self) -> Listing:
        differing = ("diff-index", "-z", "--name-only", "--ignore-submodules", "HEAD", "--")
        committed, others = {}, []
        with ThreadPoolExecutor() as pool:
            edited = pool.submit(self.paths, *differing) if self.head() else None
            untracked = pool.submit(self.paths, "ls-files", "-z", "--others", "--exclude-standard", *litter.EXCLUDES)
            for row in self.paths("ls-files", "-z", "--stage", "-v"):
                about, _, path = row.partition("\t")
                tag, mode, blob, _ = about.split()
                if tag == "H" and mode != SUBMODULE:  # With any other tag, git does not look at the file.
                    committed[path] = Entry(mode, blob)
                else:
                    others.append(path)
        others += [path for path in (edited.result() if edited else list(committed)) if committed.pop(path, None)]
        new = litter.without_litter(self.top, untracked.result())
        return Listing(committed, [*dict.fromkeys(others), *new])

    def files_of(self, commit: str) -> dict[str, Entry]:
        return parse_tree(git.run(self.top, "ls-tree", "-r", "-z", commit))

    def left_out(self) -> list[str]:
        """The files that a sparse checkout does not have."""
        hidden = map(os.fsdecode, re.findall(rb"\0S ([^\0]+)", b"\0" + git.run(self.top, "ls-files", "-z", "-t")))
        return [path for path in hidden if not os.path.lexists(self.top / path)]

    def filtered(self, paths: Iterable[str], *, line_ends: bool = False) -> set[str]:
        """The files whose bytes git changes on checkout; with `line_ends`, also those that it may give CRLF."""
        paths = list(paths)
        if line_ends and (
            git.line(self.top, "config", "--bool", "core.autocrlf") == "true"
            or git.line(self.top, "config", "core.eol") == "crlf"
        ):
            return set(paths)
        output = git.run(self.top, "check-attr", "-z", "--all", "--stdin", stdin=git.joined(paths))
        fields = os.fsdecode(output).split("\0")
        return {
            path
            for path, name, value in zip(fields[::3], fields[1::3], fields[2::3])
            if (name in _REWRITING and value != "unset") or (line_ends and (name, value) == ("eol", "crlf"))
        }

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
