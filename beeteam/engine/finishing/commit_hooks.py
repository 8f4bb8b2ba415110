"""Puts a commit before the user's git hooks. They run in a copy, so they touch none of the user's files."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from beeteam.copies.pool import Pool
from beeteam.errors import Refusal
from beeteam.proof import commands
from beeteam.repo import git
from beeteam.repo.commits import Draft
from beeteam.repo.repository import QUIETLY, Repository

_MESSAGE_FILE = ".git/COMMIT_EDITMSG"
# In git's order, and with the arguments that `git commit -m` gives them.
_HOOKS = {"pre-commit": [], "prepare-commit-msg": [_MESSAGE_FILE, "message"], "commit-msg": [_MESSAGE_FILE]}
_SECONDS = 600
# These settings say where a repository is and what it is tied to. A copy has its own, and no remote to push to.
_OF_THE_REPOSITORY = re.compile(r"(core|extensions|remote|branch|submodule|include|includeif|index|gc)\.")


class HookRefused(Refusal):
    """A git hook of the user's has refused the commit, or has run out of time."""

    def __init__(self, hook: str, ran: commands.Ran, draft: Draft) -> None:
        ending = "refused the commit"
        if ran.code is None:
            ending = "ran out of time"
        super().__init__(f"Your {hook} hook {ending}, so no branch was made.\n{ran.output.strip()[-1500:]}".strip())
        self.is_about_message = hook != "pre-commit"
        self.draft = draft


class CommitHooks:
    """Runs the user's commit hooks on drafts of commits."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._repository = Repository(pool.snapshots.top)
        self.changed_files: list[str] = []  # those that a hook rewrote

    def vet(self, draft: Draft) -> Draft:
        """Returns the commit as the hooks leave it. Raises HookRefused."""
        folder = self._repository.file("hooks")
        hooks = [folder / name for name in _HOOKS if os.access(folder / name, os.X_OK)]
        if not hooks:
            return draft
        snapshots = self._pool.snapshots
        with self._pool.borrow(snapshots.of_tree(draft.tree)) as copy:
            top = Path(os.path.normpath(copy.path / os.path.relpath(snapshots.top, snapshots.root)))
            _stage(top, draft)
            twins = _lay_hooks(folder, self._repository.top.resolve(), top.resolve())
            for hook in hooks:
                program = shutil.which(str(twins / hook.name)) or str(hook)  # A link may lead nowhere in the copy.
                command = shlex.join([program, *_HOOKS[hook.name]])
                ran = commands.run(command, top, _SECONDS, env=self._variables(copy.env))
                if ran.code != 0:
                    raise HookRefused(hook.name, ran, draft)
            return self._read_back(top, draft)

    def _variables(self, of_copy: Mapping[str, str]) -> dict[str, str]:
        """Hooks read settings of their own from the repository's config, and many do nothing where CI is set."""
        listed = git.split(git.run(self._repository.top, "config", "--local", "--includes", "--list", "-z"))
        settings = [setting for setting in listed if not _OF_THE_REPOSITORY.match(setting)]
        variables = {**of_copy, "CI": os.environ.get("CI", ""), "GIT_EDITOR": ":", "GIT_INDEX_FILE": ".git/index"}
        variables["GIT_CONFIG_COUNT"] = str(len(settings))
        for number, setting in enumerate(settings):
            key, has_value, value = setting.partition("\n")
            variables[f"GIT_CONFIG_KEY_{number}"] = key
            variables[f"GIT_CONFIG_VALUE_{number}"] = value if has_value else "true"
        return variables

    def _read_back(self, top: Path, draft: Draft) -> Draft:
        tree = git.run(top, *QUIETLY, "write-tree").decode().strip()
        if tree != draft.tree:
            wanted = f"{tree}\n^{draft.tree}\n".encode()
            pack = git.run(top, "pack-objects", "-q", "--revs", "--local", "--stdout", stdin=wanted)
            git.run(self._repository.top, "unpack-objects", "-q", stdin=pack)
            self.changed_files += self._repository.paths("diff-tree", "-r", "-z", "--name-only", draft.tree, tree)
        message = git.run(top, "stripspace", stdin=(top / _MESSAGE_FILE).read_bytes())
        return draft._replace(tree=tree, message=message.decode("utf-8", "replace"))


def _lay_hooks(folder: Path, users_top: Path, top: Path) -> Path:
    """Returns the folder of the hooks in the copy, since a hook may find the project by its own path.

    Hooks that lie outside the project, or in a folder that the copy shares with it, stay where they are.
    """
    twins = top / os.path.relpath(folder, users_top)
    if users_top not in folder.parents or twins.resolve() != twins:
        return folder
    for name in _HOOKS:
        (twins / name).unlink(missing_ok=True)

    def in_the_copy(source: str, names: list[str]) -> list[str]:
        return [name for name in names if os.path.lexists(top / Path(source, name).relative_to(users_top))]

    # Husky's hooks, in `.husky/_`, only start the user's scripts in the folder above.
    whole = folder.parent if folder.match(".husky/_") else folder
    for source in dict.fromkeys([whole, folder]):
        target = top / source.relative_to(users_top)
        shutil.copytree(source, target, symlinks=True, ignore=in_the_copy, dirs_exist_ok=True)
    return twins


def _stage(top: Path, draft: Draft) -> None:
    """Leaves the copy as it would be just before `git commit`: on the new branch, with the patch in the index."""
    branch = f"refs/heads/{draft.branch}"
    if draft.parent:
        git.run(top, *QUIETLY, "update-ref", branch, draft.parent)
    git.run(top, *QUIETLY, "symbolic-ref", "HEAD", branch)
    git.run(top, *QUIETLY, "read-tree", "--reset", draft.tree)
    git.run(top, *QUIETLY, "update-index", "-q", "--refresh", ok=(0, 1))
    (top / _MESSAGE_FILE).write_text(f"{draft.message}\n", "utf-8", "replace")
