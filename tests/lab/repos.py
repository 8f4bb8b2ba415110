"""Real git repositories for the tests of reviews, with the stand-in for gh beside them."""

import os
from pathlib import Path

from lab import gh
from lab.bills import git


class Repo:
    def __init__(self, root):
        self.root = root

    @classmethod
    def new(cls, root, branch="main"):
        root.mkdir()
        git(root, "init", "-q", "-b", branch)
        return cls(root)

    def git(self, *arguments):
        return git(self.root, *arguments).strip()

    def write(self, files):
        """`files` maps paths to text, bytes, or None for a file to delete. A bare path gets a line of its own."""
        for path, text in ({files: f"{Path(files).stem} = 1\n"} if isinstance(files, str) else files).items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                (self.root / path).unlink()
            else:
                (self.root / path).write_bytes(text if isinstance(text, bytes) else text.encode())

    def commit(self, files):
        self.write(files)
        self.git("add", "-A", "--", ".", ":(exclude).bee/config.json")
        self.git("commit", "-qm", "Work")
        return self.git("rev-parse", "HEAD")

    def clone(self, name, *options):
        self.git("clone", "-q", *options, f"file://{self.root}", f"../{name}")
        return Repo(self.root.parent / name)

    def open_pull_request(self, number=7, **fields):
        """Offers HEAD as a pull request, or pushes it to that one."""
        self.git("update-ref", f"refs/pull/{number}/head", "HEAD")
        gh.open_pull_request(self.root.parent / "bin", self.root, number, **fields)


def isolated(folder, monkeypatch):
    """A repository with one commit on main, a scratch home, and the stand-in on PATH."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "GH_", "GITHUB_", "XDG_", "CLAUDE", "BEE_"))]:
        monkeypatch.delenv(name)
    (folder / "home").mkdir()
    monkeypatch.setenv("HOME", str(folder / "home"))
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("AI_AGENT", "claude-code_2-1-358_agent")
    monkeypatch.setenv("PATH", f"{gh.install(folder / 'bin').parent}{os.pathsep}{os.environ['PATH']}")
    repo = Repo.new(folder.resolve() / "project")
    repo.commit("first.py")
    return repo
