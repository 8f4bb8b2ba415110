"""A git object store of a run's own, which holds files byte for byte.

It owns every tree and every uncommitted file. Committed files are read from the user's repositories, so a
large project costs neither time nor disk.
"""

from __future__ import annotations

import io
import os
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from beeteam.repo import git
from beeteam.repo.repository import FILE, LINK, PROGRAM, QUIETLY, Entry, parse_tree
from beeteam.store import files

LARGE_BYTES = 1 << 20
_REMEMBERED_BYTES = 1 << 16
# With these core settings, git never holds a large file in memory.
STREAMING = (f"bigFileThreshold={LARGE_BYTES}", "packedGitWindowSize=8m", "packedGitLimit=32m")
_VERBATIM = b"* -text !eol !filter !ident !working-tree-encoding !diff\n"
_SETTINGS = "fileMode=true symlinks=true sparseCheckout=false ignoreStat=false protectNTFS=false untrackedCache=false"
_CORE = (word for setting in (*_SETTINGS.split(), *STREAMING) for word in ("-c", f"core.{setting}"))
_OPTIONS = (*QUIETLY, *_CORE, "-c", "pack.compression=0")


class Objects:
    """Stores and reads the blobs and trees of one run. Each is named by its git id."""

    def __init__(self, path: Path, object_format: str) -> None:
        self.path = path
        # Objects never change, and one verdict asks for the same ones hundreds of times.
        self._small_contents: dict[str, bytes] = {}
        self._differences: dict[tuple[str, str], dict[str, tuple[Entry | None, Entry | None]]] = {}
        path.mkdir(parents=True, exist_ok=True)
        with files.Lock(path):
            if not (path / "info/attributes").exists():
                git.run(path, "init", "-q", "--bare", "--template=", f"--object-format={object_format}")
                files.replace(path / "info/attributes", _VERBATIM)

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        index: Path | None = None,
        folder: Path | None = None,
        borrowing: bool = True,
    ) -> bytes:
        """Runs git on the store. A command that writes must not be `borrowing`: git skips what it can borrow."""
        env = {"GIT_DIR": str(self.path), "GIT_INDEX_FILE": str(index or self.path / "no-index")}
        if folder:
            env["GIT_WORK_TREE"] = str(folder)
        if borrowing:
            env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = os.pathsep.join(map(git.quoted, self.lenders().values()))
        return git.run(folder or self.path, *_OPTIONS, *arguments, stdin=stdin, env=env)

    def lenders(self) -> dict[str, Path]:
        """Returns the object folder of each repository, by the repository's path in the tree."""
        stored = files.read_json(self.path / "lenders.json") or {}
        return {name: (self.path / relative).resolve() for name, relative in stored.items()}

    def nested(self) -> list[str]:
        """Returns the folders of the submodules and nested repositories, each with a slash at its end."""
        return [name for name in self.lenders() if name]

    def borrow_from(self, name: str, objects: Path) -> None:
        """Lets the store read the objects of the repository whose path in the tree is `name`."""
        with files.Lock(self.path):
            stored = files.read_json(self.path / "lenders.json") or {}
            relative = os.path.relpath(objects, self.path)  # so that the project may be moved
            if stored.get(name) != relative:
                files.write_json(self.path / "lenders.json", {**stored, name: relative})

    def keep(self, blobs: Collection[str]) -> None:
        """Takes borrowed files into the store, where no rewriting of the user's history can remove them."""
        stored = self.sizes(blobs, borrowing=False)
        borrowed = [blob for blob in blobs if blob not in stored]
        if borrowed:
            self._pack(self.sizes(borrowed))

    def pin(self, blobs: Iterable[str]) -> None:
        """Notes files that `drop_large` must leave."""
        files.append_line(self.path / "pinned", " ".join(blobs))

    def drop_large(self) -> None:
        """Deletes the large files that are not pinned. The trees that name them stay."""
        listing = self.run("cat-file", "--batch-all-objects", "--batch-check", borrowing=False)
        rows = [line.split() for line in listing.decode().splitlines()]
        large = {name for name, kind, size in rows if kind == "blob" and int(size) > LARGE_BYTES}
        large -= self._pinned()
        if not large:
            return
        files.write_json(self.path / "dropped.json", sorted(large | self.dropped()))
        pack = self._pack(name for name, _, _ in rows if name not in large)
        for file in [*self.path.glob("objects/??/*"), *self.path.glob("objects/pack/*")]:
            if file.stem != f"pack-{pack}":
                file.unlink()

    def dropped(self) -> set[str]:
        """Returns the files that `drop_large` has ever deleted."""
        return set(files.read_json(self.path / "dropped.json") or ())

    def _pinned(self) -> set[str]:
        file = self.path / "pinned"
        if not file.exists():
            return set()
        return set(file.read_text().split())

    def _pack(self, names: Iterable[str]) -> str:
        wanted = "".join(f"{name}\n" for name in names).encode()
        return self.run("pack-objects", "-q", str(self.path / "objects/pack/pack"), stdin=wanted).decode().strip()

    def sizes(self, blobs: Iterable[str], *, borrowing: bool = True) -> dict[str, int]:
        """Returns the size of each of the objects that can be read."""
        asked = "".join(f"{blob}\n" for blob in blobs).encode()
        if not asked:
            return {}
        answer = self.run("cat-file", "--buffer", "--batch-check", stdin=asked, borrowing=borrowing)
        rows = map(str.split, answer.decode().splitlines())
        return {row[0]: int(row[2]) for row in rows if len(row) == 3}

    def read(self, blob: str) -> bytes:
        """Returns the content of a blob, which is named by its id or as TREE:PATH."""
        if blob in self._small_contents:
            return self._small_contents[blob]
        content = self.run("cat-file", "blob", blob)
        if len(content) <= _REMEMBERED_BYTES:
            self._small_contents[blob] = content
        return content

    def read_small(self, blobs: Iterable[str], max_bytes: int) -> dict[str, bytes]:
        """Returns the content of each of the blobs that can be read and is within the limit."""
        small = {blob: size for blob, size in self.sizes(blobs).items() if size <= max_bytes}
        if not small:
            return {}
        answer = io.BytesIO(self.run("cat-file", "--buffer", "--batch", stdin="\n".join([*small, ""]).encode()))
        contents = {}
        for blob, size in small.items():
            answer.readline()  # the object's header
            contents[blob] = answer.read(size)
            answer.readline()
        return contents

    def write(self, content: bytes) -> str:
        """Stores the content, and returns its blob's id."""
        return self.run("hash-object", "-w", "--stdin", stdin=content, borrowing=False).decode().strip()

    def files_of(self, tree: str) -> dict[str, Entry]:
        """Returns the entry of each file in the tree, by its path."""
        return parse_tree(self.run("ls-tree", "-r", "-z", tree))

    def differences(self, a: str, b: str) -> dict[str, tuple[Entry | None, Entry | None]]:
        """Returns each path that differs, with its entry in both trees."""
        if (a, b) not in self._differences:
            self._differences[a, b] = parse_differences(self.run("diff-tree", "-r", "-z", "--no-renames", a, b))
        return dict(self._differences[a, b])

    def read_files(self, folder: Path, paths: Iterable[str]) -> dict[str, Entry | None]:
        """Stores those files of the folder. A path that is no readable file or link there gives None."""
        entries: dict[str, Entry | None] = dict.fromkeys(paths)
        readable = _readable_files(folder, entries)
        if not readable:
            return entries
        with self.scratch() as scratch:
            index = scratch / "index"
            adding = ("update-index", "--add", "--remove", "-z", "--stdin")
            self.run(*adding, stdin=git.joined(readable), index=index, folder=folder, borrowing=False)
            for row in git.split(self.run("ls-files", "-z", "--stage", index=index, folder=folder)):
                about, _, path = row.partition("\t")
                entries[path] = Entry(*about.split()[:2])
        return entries

    def tree(self, entries: Mapping[str, Entry | None], onto: str = "") -> str:
        """Writes a tree: `onto` with those entries, where None deletes."""
        if onto and not entries:
            return onto
        with self.scratch() as scratch:
            index = scratch / "index"
            if onto:
                self.run("read-tree", onto, index=index)
            rows = index_rows(entries, len(onto))
            self.run("update-index", "-z", "--index-info", stdin=rows, index=index, borrowing=False)
            return self.run("write-tree", "--missing-ok", index=index, borrowing=False).decode().strip()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Gives an empty folder inside the store, and deletes it afterwards."""
        folder = tempfile.mkdtemp(prefix="scratch-", dir=self.path)
        try:
            yield Path(folder)
        finally:
            shutil.rmtree(folder)


def parse_differences(output: bytes) -> dict[str, tuple[Entry | None, Entry | None]]:
    """Reads the raw form of a diff that was made with -z and no renames."""
    fields = git.split(output)
    differences = {}
    for about, path in zip(fields[::2], fields[1::2]):
        old_mode, new_mode, old_blob, new_blob = about[1:].split()[:4]
        differences[path] = (_entry(old_mode, old_blob), _entry(new_mode, new_blob))
    return differences


def index_rows(entries: Mapping[str, Entry | None], id_length: int) -> bytes:
    """Returns input for `update-index -z --index-info`. Deletions come first, so that a file may replace a folder."""
    gone = [f"0 {'0' * id_length}\t{path}" for path, entry in entries.items() if not entry and id_length]
    present = [f"{entry.mode} {entry.blob}\t{path}" for path, entry in entries.items() if entry]
    return git.joined([*gone, *present])


def mode_and_size(path: str) -> tuple[str, int] | None:
    """Returns a file's mode and size as git would record them, or None if no file or link is there."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    if stat.S_ISLNK(status.st_mode):
        return LINK, status.st_size
    if not stat.S_ISREG(status.st_mode):
        return None
    if status.st_mode & stat.S_IXUSR:
        return PROGRAM, status.st_size
    return FILE, status.st_size


def _readable_files(folder: Path, paths: Collection[str]) -> list[str]:
    """Returns the paths that are a readable file or a link in the folder, and that lead through no link."""
    top = os.path.realpath(folder)
    unlinked = set()
    for parent in {os.path.dirname(path) for path in paths}:
        if os.path.realpath(f"{top}/{parent}") == os.path.normpath(f"{top}/{parent}"):
            unlinked.add(parent)
    return [path for path in paths if os.path.dirname(path) in unlinked and _is_readable(f"{top}/{path}")]


def _is_readable(path: str) -> bool:
    return os.path.islink(path) or (os.path.isfile(path) and os.access(path, os.R_OK))


def _entry(mode: str, blob: str) -> Entry | None:
    return Entry(mode, blob) if int(mode) else None
