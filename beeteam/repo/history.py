"""Gives a folder a repository of its own with the project's history, so that git there never reaches the user's."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from pathlib import Path

from beeteam.repo import git
from beeteam.repo.repository import QUIETLY, Repository

# How files are read and who commits. Remotes are left out, so that nothing can be pushed.
_KEPT_SETTINGS = r"^(core\.(autocrlf|eol|filemode|excludesfile|attributesfile)|user\..*|filter\..*\.(clean|smudge))$"
_OWN_SETTINGS = f"[core]\nhooksPath = {os.devnull}\nfsmonitor =\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
NOBODY = ("-c", "user.name=bee-team", "-c", "user.email=bee-team@example.invalid")


def lend(source: Repository, folder: Path, commit: str = "") -> None:
    """Makes a repository with the branches and tags of `source`, whose objects it reads in place.

    HEAD is at `commit`, or where the source's is. No file is checked out.
    """
    _create(folder, source.object_format(), source.file("objects"))
    own = folder / ".git"
    refs = ("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
    (own / "packed-refs").write_bytes(git.run(source.top, *refs))
    for name in ("shallow", "info/exclude", "info/attributes"):
        with suppress(FileNotFoundError):
            shutil.copyfile(source.file(name), own / name)
    for setting in git.split(git.run(source.top, "config", "-z", "--get-regexp", _KEPT_SETTINGS, ok=(0, 1))):
        name, has_value, value = setting.partition("\n")
        git.run(folder, "config", name, value if has_value else "true")
    head, branch = source.head(), git.line(source.top, "symbolic-ref", "--quiet", "HEAD")
    if not commit or commit == head or not git.commit_id(source.top, commit):
        (own / "HEAD").write_bytes(os.fsencode(f"ref: {branch}\n" if branch else f"{head}\n"))
    else:
        (own / "HEAD").write_text(f"{commit}\n")


def invent(folder: Path, objects: Path, tree: str) -> None:
    """For a project with no repository: makes one whose only commit is the tree, so that `git diff` works."""
    _create(folder, "sha1", objects)
    commit = git.run(folder, *NOBODY, "commit-tree", "-m", "The project as it was copied", tree)
    git.run(folder, "update-ref", "HEAD", commit.decode().strip())


def fill_index(folder: Path, source: Repository | None, known: Path | None = None) -> None:
    """Sets the index to HEAD. `known` is an index of the folder's files, which saves git reading them all."""
    own = Repository(folder)
    if not own.head():
        return
    if known:
        shutil.copy2(known, folder / ".git/index")
    git.run(folder, *QUIETLY, "read-tree", "--reset", "HEAD")
    if source and (left_out := set(source.left_out())):
        paths = left_out.intersection(own.paths("ls-files", "-z"))
        git.run(folder, "update-index", "--skip-worktree", "-z", "--stdin", stdin=git.joined(paths))


def _create(folder: Path, object_format: str, objects: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    options = ("-q", "--template=", f"--object-format={object_format}")
    git.run(folder, "init", *options, env={"GIT_DEFAULT_REF_FORMAT": "files"})
    (folder / ".git/info").mkdir(exist_ok=True)
    (folder / ".git/objects/info/alternates").write_bytes(os.fsencode(f"{git.quoted(objects)}\n"))
    with open(folder / ".git/config", "a") as config:
        config.write(_OWN_SETTINGS)
