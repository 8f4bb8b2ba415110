"""Small real repositories, for the tests of snapshots, copies and patches."""

import os
import subprocess

import pytest

from beeteam.copies import places, work
from beeteam.copies.pool import Needs, Pool
from beeteam.repo.snapshots import Snapshots


def write(folder, contents):
    """None deletes a file."""
    for name, content in contents.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def sh(folder, line, env=None):
    done = subprocess.run(line, shell=True, cwd=folder, env={**os.environ, **(env or {})}, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return os.fsdecode(done.stdout).rstrip("\n")


def contents(folder, skip=(".git", ".bee")):
    """Each file's bytes and whether it is a program, and each link's target."""
    paths = (path for path in folder.rglob("*") if set(skip).isdisjoint(path.relative_to(folder).parts))
    return {
        str(path.relative_to(folder)): os.readlink(path)
        if path.is_symlink()
        else (path.read_bytes(), bool(path.stat().st_mode & 0o100))
        for path in paths
        if path.is_symlink() or path.is_file()
    }


class Project:
    def __init__(self, root, store):
        self.root, self.store, self.latest = root, store, None
        root.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        write(self.root, files)

    def sh(self, line):
        return sh(self.root, line)

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        return self.sh(f"git add -A && git commit -q --allow-empty -m '{message}' && git rev-parse HEAD")

    @property
    def snapshots(self):
        return Snapshots(self.root, self.store)

    def pool(self, *share, **needs):
        return Pool(self.snapshots, Needs(share, **needs))

    def borrow(self, *share, **needs):
        """The engine's copy of the working tree, for a `with` block."""
        return self.pool(*share, **needs).borrow(self.snapshots.take())

    def copy(self, *share, **needs):
        """A worker's copy of the working tree. The one before it is given back."""
        if self.latest:
            places.give_back(self.slot)
        lease = places.Lease(run=str(self.root), project=str(self.root))
        self.latest = self.pool(*share, **needs).lease(self.snapshots.take(), lease)
        return self.latest

    @property
    def slot(self):
        return places.Slot.around(self.latest.path)

    @property
    def place(self):
        return self.slot.path

    def work(self, **options):
        """What the worker has done in the latest copy."""
        return work.take(self.snapshots, self.latest.path, **options)

    def patch(self, files):
        """The snapshots before and after a worker wrote those files in its copy."""
        before = self.snapshots.take()
        write(self.copy().path, files)
        return before, self.work(include=files).snapshot


@pytest.fixture
def new_project(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_", "PYTHONPATH", "VIRTUAL_ENV"))]:
        monkeypatch.delenv(name)
    config = "[user]\nname=A\nemail=a@example.com\n[init]\ndefaultBranch=main\n[protocol.file]\nallow=always\n"
    write(tmp_path, {"home/.gitconfig": config.replace("protocol.file", 'protocol "file"'), "tmp/keep": ""})
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))

    def new(name, files=None, git=True):
        project = Project(tmp_path.resolve() / name, tmp_path / "stores" / name)
        project.write(files or {})
        if git:
            project.sh("git init -q")
            if files:
                project.commit(message="First")
        return project

    return new


@pytest.fixture
def project(new_project):
    return new_project("shop", {"a.txt": "".join(f"{n}\n" for n in range(12)), ".gitignore": ".env\n*.log\n"})
