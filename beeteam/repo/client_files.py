"""Recognises what Claude Code itself leaves in a project. Unless git tracks it, none of it is the user's change."""

from __future__ import annotations

import os
import re
import stat
from pathlib import Path

_CLIENTS_FILE = re.compile(r"(^|/)\.claude/(worktrees(/|\Z)|settings\.local\.json\Z|scheduled_tasks\.lock\Z)")
# While a sandboxed command runs, each path that it may not create is taken by an empty, read-only file.
_HIDDEN = re.compile(r"(^|/)\.")
_SETTINGS = re.compile(
    r"(^|/)\.(bash_profile|bashrc|gitconfig|gitmodules|idea|mcp\.json|profile|ripgreprc|vscode|zprofile|zshrc"
    r"|claude/[^/]+)\Z"
)


def is_clients(top: Path, untracked: str) -> bool:
    """Tells whether an untracked path is a worktree or file of the client's, or a placeholder of its sandbox."""
    if _CLIENTS_FILE.search(untracked):
        return True
    if not _HIDDEN.search(untracked):
        return False
    try:
        status = os.lstat(top / untracked)
    except OSError:  # It was listed a moment ago, and the command has ended since.
        return True
    if stat.S_ISCHR(status.st_mode):  # From inside the sandbox, a placeholder is /dev/null.
        return True
    if not stat.S_ISREG(status.st_mode) or status.st_size:
        return False
    is_read_only = not status.st_mode & stat.S_IWUSR
    return is_read_only or bool(_SETTINGS.search(untracked))
