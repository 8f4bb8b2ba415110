"""What Claude Code itself leaves in a project. Unless git tracks it, none of it is the user's change."""

from __future__ import annotations

import os
import re
import stat
from pathlib import Path

from beeteam.repo import git

_OWN = re.compile(r"(^|/)\.claude/(worktrees(/|\Z)|settings\.local\.json\Z|scheduled_tasks\.lock\Z)")
# While a sandboxed command runs, each path that it may not create is taken by an empty, read-only file.
_HIDDEN = re.compile(r"(^|/)\.")
_SETTINGS = re.compile(
    r"(^|/)\.(bash_profile|bashrc|gitconfig|gitmodules|idea|mcp\.json|profile|ripgreprc|vscode|zprofile|zshrc"
    r"|claude/[^/]+)\Z"
)


def is_clients(top: Path, untracked: str) -> bool:
    """Whether the untracked path is one of the client's worktrees or own files, or a placeholder of its sandbox."""
    if _OWN.search(untracked):
        return True
    if not _HIDDEN.search(untracked):
        return False
    try:
        found = os.lstat(top / untracked)
    except OSError:  # It was listed a moment ago, and the command has ended since.
        return True
    if stat.S_ISCHR(found.st_mode):  # From inside the sandbox, a placeholder is /dev/null.
        return True
    is_empty = stat.S_ISREG(found.st_mode) and not found.st_size
    return is_empty and bool(_SETTINGS.search(untracked) or not found.st_mode & stat.S_IWUSR)


def exclusions(root: Path) -> list[str]:
    """Returns the pathspecs that keep the client's files out of a git command in that folder."""
    untracked = git.split(git.run(root, "ls-files", "-z", "--others", "--exclude-standard"))
    return [f":(exclude,literal){path.rstrip('/')}" for path in untracked if is_clients(root, path)]
