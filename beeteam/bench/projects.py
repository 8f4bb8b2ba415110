"""Makes the folder in which an arm works. Neither its path nor its history gives the answer away."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from beeteam.bench.cases import RealCase
from beeteam.copies import disk
from beeteam.errors import Refusal
from beeteam.proof import commands
from beeteam.repo import git
from beeteam.store import files

BASE_BRANCH = "main"
WORK_BRANCH = "work"
_SETUP_SECONDS = 1800
_SETTINGS = {
    "user.name": "dev",
    "user.email": "dev@example.invalid",
    "commit.gpgsign": "false",
    "core.autocrlf": "false",
    "core.hooksPath": os.devnull,
    "core.logAllRefUpdates": "false",
}


@dataclass(frozen=True)
class Projects:
    """Prepares real cases. Clones and installed dependencies are kept in `cache`."""

    cache: Path
    mirror: Path | None = None
    parent: Path | None = None  # of the prepared folders; None is the temporary folder

    def prepare(self, case: RealCase) -> Path:
        """Returns a new folder with the case's commit, its earlier history and its dependencies."""
        if self.parent:
            self.parent.mkdir(parents=True, exist_ok=True)
        place = Path(tempfile.mkdtemp(prefix="work-", dir=self.parent)).resolve()
        try:
            return self.prepare_at(case, place / case.project)
        except BaseException:
            disk.remove(place)
            raise

    def prepare_at(self, case: RealCase, project: Path) -> Path:
        """Makes `project` such a folder, and returns it."""
        _init(project)
        self.fetch(case, case.commit, project)
        git.run(project, "checkout", "-q", "-B", WORK_BRANCH, case.commit)
        base = f"{case.commit}^" if case.kind == "change" else case.commit
        git.run(project, "branch", BASE_BRANCH, base)
        # A team is told the suite's command here, as a plain prompt is told it in words.
        files.write_json(project / ".bee/config.json", {"agent_teams": {"gates": {"tests": case.test}}})
        files.append_line(project / ".git/info/exclude", "/.bee")
        if case.setup:
            _add_dependencies(self._installed(case), project)
        return project

    def fetch(self, case: RealCase, commit: str, project: Path) -> None:
        """Brings the commit and its ancestors, and leaves no ref, remote or note of where they came from."""
        source = self._mirrored(case, self.mirror) if self.mirror else self._cloned(case, commit)
        if not git.commit_id(source, commit):
            raise Refusal(f"{source} lacks the commit {commit}. Bring it up to date with {case.repository}.")
        options = ("-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")
        git.run(project, "-c", "protocol.version=2", "fetch", *options, str(source), commit)

    def _mirrored(self, case: RealCase, mirror: Path) -> Path:
        owner, project = case.owner_and_project
        for name in (f"{owner}/{project}", f"{owner}+{project}", project):
            for clone in (mirror / name, mirror / f"{name}.git", *sorted((mirror / name).glob("*"))):
                if (clone / ".git").exists() or ((clone / "HEAD").is_file() and (clone / "objects").is_dir()):
                    return clone.resolve()
        raise Refusal(f"{mirror} has no clone of {case.repository}. Put one in {mirror / owner / project}.")

    def _cloned(self, case: RealCase, commit: str) -> Path:
        clone = self._cached("clones", case.repository)
        with files.Lock(clone):
            git.run(clone, "init", "-q", "--bare")
            if not git.commit_id(clone, commit):
                git.run(clone, "fetch", "-q", "--no-tags", case.repository, "+refs/heads/*:refs/heads/*")
        return clone

    def _installed(self, case: RealCase) -> Path:
        """Runs the set-up once, in an empty folder, for all cases that have the same one."""
        place = self._cached("dependencies", case.setup)
        folder = place / "files"
        done = place / "done"
        with files.Lock(place):
            if not done.exists():
                disk.remove(folder)
                folder.mkdir()
                ran = commands.run(case.setup, folder, _SETUP_SECONDS)
                if ran.code != 0:
                    raise Refusal(f"The set-up of {case.project} failed: {case.setup}\n{ran.output}")
                done.touch()
        release = _release_of(case.project, folder)
        if release:
            raise Refusal(f"The set-up installs {release}, which may hold the answer. Leave it out of: {case.setup}")
        return folder

    def _cached(self, kind: str, key: str) -> Path:
        folder = self.cache.resolve() / kind / hashlib.sha256(key.encode()).hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def import_planted(source: Path, project: Path) -> Path:
    """Makes and returns a repository whose one commit holds the files of `source`."""
    shutil.copytree(source, project, ignore=shutil.ignore_patterns(".git", ".bee", "__pycache__", ".*_cache"))
    _init(project)
    git.run(project, "add", "-A")
    git.run(project, "commit", "-q", "--allow-empty", "-m", "Import")
    return project


def _init(project: Path) -> None:
    project.mkdir(parents=True, exist_ok=True)
    git.run(project, "init", "-q")
    git.run(project, "symbolic-ref", "HEAD", f"refs/heads/{WORK_BRANCH}")
    for name, value in _SETTINGS.items():
        git.run(project, "config", name, value)


def _release_of(project: str, installed: Path) -> str:
    """Returns an installed package that has the project's name, or ""."""
    wanted = re.sub(r"[-_.]", "_", project.lower())
    packages = [*installed.glob("**/node_modules/*"), *installed.glob("*/lib/*/site-packages/*")]
    return next((path.name for path in packages if re.sub(r"[-_.]", "_", path.name.lower()) == wanted), "")


def _add_dependencies(installed: Path, project: Path) -> None:
    """Copies the dependencies into the project, so that what one arm does to them reaches no other."""
    folders = sorted(path for path in installed.iterdir() if path.is_dir())
    for folder in folders:
        shutil.copytree(folder, project / folder.name, symlinks=True, dirs_exist_ok=True)
        # These files of a virtual environment name its folder.
        for script in (project / folder.name / "pyvenv.cfg", *(project / folder.name).glob("bin/*")):
            if not script.is_file() or script.is_symlink():
                continue
            text = script.read_bytes()
            if b"\0" not in text:
                script.write_bytes(text.replace(os.fsencode(installed), os.fsencode(project)))
    files.append_line(project / ".git/info/exclude", "\n".join(f"/{folder.name}" for folder in folders))
