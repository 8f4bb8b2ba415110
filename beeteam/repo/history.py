"""Gives a folder a repository of its own with the project's history, so that git there never reaches the user's."""

from __future__ import annotations

import filecmp
import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from beeteam.repo import git
from beeteam.repo.merging import Changes
from beeteam.repo.objects import LARGE_BYTES, STREAMING, index_rows, parse_differences
from beeteam.repo.repository import QUIETLY, SUBMODULE, Entry, Repository

# How files are read and who commits. Remotes are left out, so that nothing can be pushed.
_KEPT_SETTINGS = r"^(core\.(autocrlf|eol|filemode|excludesfile|attributesfile)|user\..*|filter\..*\.(clean|smudge))$"
_OWN_SETTINGS = f"[core]\nhooksPath = {os.devnull}\nfsmonitor =\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
_MESSAGE = "The user's working tree, as it was copied"
_FIRST_DATE = "2000-01-01T00:00:00+00:00"
NOBODY = ("-c", "user.name=bee-team", "-c", "user.email=bee-team@example.invalid")


def lend(source: Repository, folder: Path, commit: str = "") -> None:
    """Makes a repository with the branches and tags of `source`, whose objects it reads in place.

    HEAD is at `commit`, or where the source's is. No file is checked out.
    """
    create(folder, source.object_format())
    borrow_objects(folder, source.file("objects"))
    git_folder = folder / ".git"
    refs = ("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
    (git_folder / "packed-refs").write_bytes(git.run(source.top, *refs))
    for name in ("shallow", "info/exclude", "info/attributes"):
        with suppress(FileNotFoundError):
            shutil.copyfile(source.file(name), git_folder / name)
    _copy_settings(source, folder)
    (git_folder / "HEAD").write_bytes(os.fsencode(f"{_head_line(source, commit)}\n"))


def _copy_settings(source: Repository, folder: Path) -> None:
    settings = git.run(source.top, "config", "-z", "--get-regexp", _KEPT_SETTINGS, ok=(0, 1))
    for setting in git.split(settings):
        name, has_value, value = setting.partition("\n")
        git.run(folder, "config", name, value if has_value else "true")


def _head_line(source: Repository, commit: str) -> str:
    """Returns the text of a HEAD file that is at the commit: on the source's branch, if that is there too."""
    head = source.head()
    if commit and commit != head and git.commit_id(source.top, commit):
        return commit
    branch = git.line(source.top, "symbolic-ref", "--quiet", "HEAD")
    if branch:
        return f"ref: {branch}"
    return head


def create(folder: Path, object_format: str) -> None:
    """Makes an empty repository that runs no hook and does no upkeep."""
    folder.mkdir(parents=True, exist_ok=True)
    options = ("-q", "--template=", f"--object-format={object_format}")
    git.run(folder, "init", *options, env={"GIT_DEFAULT_REF_FORMAT": "files"})
    (folder / ".git/info").mkdir(exist_ok=True)
    _append(folder / ".git/config", [_OWN_SETTINGS, "[core]", *STREAMING])


def borrow_objects(folder: Path, objects: Path) -> None:
    """Lets the folder's repository read those objects in place."""
    _append(folder / ".git/objects/info/alternates", [git.quoted(objects)])


def copy_index(folder: Path, known: Path) -> None:
    """Starts from an index that git wrote with the folder's files, which saves reading them all."""
    shutil.copy2(known, folder / ".git/index")


def set_index(folder: Path, entries: Mapping[str, Entry | None], id_length: int = 0) -> None:
    """Puts the entries into the index, where None deletes."""
    git.run(folder, *QUIETLY, "update-index", "-z", "--index-info", stdin=index_rows(entries, id_length))


def commit_files(
    folder: Path, source: Repository | None, head: str, nested: Sequence[str], mended: Sequence[str]
) -> str:
    """Commits the folder's files unless HEAD has them, and returns the commit that does.

    The index must hold the files byte for byte. `nested` has the folders with a repository of their own, and `mended`
    the links that have changed since the index was written.
    """
    parent = head or git.line(folder, "hash-object", "-t", "tree", os.devnull)
    comparing = ("diff-index", "--cached", "-z", "--no-renames", "--ignore-submodules=none", parent, "--")
    differing = parse_differences(git.run(folder, *comparing))
    if not differing and not mended:
        return head
    _stage(folder, source, differing, tuple(nested), mended, len(parent))
    tree = git.run(folder, *QUIETLY, "write-tree", "--missing-ok").decode().strip()
    if tree == git.line(folder, "rev-parse", f"{parent}^{{tree}}"):
        return head
    return _commit_tree(folder, tree, head)


def _commit_tree(folder: Path, tree: str, head: str) -> str:
    """Commits the tree on `head`. With its parent's date, the commit has the same id in every copy of these files."""
    options = ["--no-gpg-sign", "-m", _MESSAGE]
    date = _FIRST_DATE
    if head:
        options += ["-p", head]
        date = git.line(folder, "log", "-1", "--no-show-signature", "--format=%cI", head, "--")
    env = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
    commit = git.run(folder, *NOBODY, "commit-tree", *options, tree, env=env).decode().strip()
    git.run(folder, *NOBODY, "update-ref", "HEAD", commit)
    return commit


def pattern_for(path: str) -> str:
    """Returns the gitignore pattern that matches just this path."""
    return "/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", path).replace("\n", "?")


def _stage(
    folder: Path,
    source: Repository | None,
    differing: Changes,
    nested: tuple[str, ...],
    mended: Sequence[str],
    id_length: int,
) -> None:
    """Turns the index into what `git add` would have made of the files, and reads as few of them as it can."""
    old = {path: entry for path, (entry, _) in differing.items()}
    absent = [path for path, (_, new) in differing.items() if not new]
    inner = [path for path, (_, new) in differing.items() if new and path.startswith(nested)]
    present = [path for path, (_, new) in differing.items() if new and not path.startswith(nested)]
    submodules = [path for path in absent if _is_submodule(folder / path, old[path])]
    left_out: list[str] = []
    if source and absent:
        left_out = sorted(set(source.left_out()).intersection(absent))
    unchanged: list[str] = []
    if source:
        unchanged = _only_filtered(folder, source, {path: old[path] for path in present})
    edited = set(present).difference(unchanged)
    large = [path for path in edited if (folder / path).lstat().st_size > LARGE_BYTES]
    to_add = sorted(edited.difference(large))

    # Git looks at the entry that a file replaces when it decides about line ends.
    kept = {path: old[path] for path in (*left_out, *submodules, *unchanged, *to_add)}
    set_index(folder, {**dict.fromkeys(inner), **kept}, id_length)
    # To convert a large file, git would hold it in memory.
    unconverted = [f"{git.quoted(pattern_for(path))} -text -filter" for path in large]
    _append(folder / ".git/info/attributes", ["", *unconverted])
    excluded = [pattern_for(name) for name in nested if name[:-1] not in submodules]
    _append(folder / ".git/info/exclude", ["", *excluded])
    to_add += [path for path in mended if not path.startswith(nested)]
    to_add += [path for path in submodules if f"{path}/" in nested]
    for option, paths in (("--add", to_add), ("--skip-worktree", left_out)):
        if paths:
            updating = ("-c", "core.safecrlf=false", "update-index", option, "-z", "--stdin")
            git.run(folder, *QUIETLY, *updating, stdin=git.joined(paths))


def _is_submodule(path: Path, entry: Entry | None) -> bool:
    if not entry or entry.mode != SUBMODULE or not path.is_dir():
        return False
    return (path / ".git").exists() or not any(path.iterdir())


def _only_filtered(folder: Path, source: Repository, committed: Mapping[str, Entry | None]) -> list[str]:
    """Returns the files that differ from their entries only by a filter, such as that of LFS, which is slow to run."""
    filtered = source.filtered(path for path, entry in committed.items() if entry)
    if not filtered:
        return []
    unedited = source.listing().committed
    same = [path for path in filtered if unedited.get(path) == committed[path] and not (folder / path).is_symlink()]
    return filecmp.cmpfiles(folder, source.top, same, shallow=False)[0]


def _append(file: Path, lines: Iterable[str]) -> None:
    with open(file, "ab") as opened:
        opened.write(os.fsencode("".join(f"{line}\n" for line in lines)))
