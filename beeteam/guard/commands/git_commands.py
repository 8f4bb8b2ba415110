"""Keeps a worker's git commands away from the user's history, and from their uncommitted work."""

from __future__ import annotations

import os

from beeteam import shell
from beeteam.guard.identity import Caller
from beeteam.guard.paths import is_inside

_PUBLISHING = ("commit", "push")
_DISCARDING = (
    *("reset", "checkout", "switch", "restore", "stash", "clean"),
    *("rebase", "merge", "cherry-pick", "revert", "am"),
)
# Fine for a writer in the project, but not for a worker that must leave the project alone.
_CHANGING = ("add", "rm", "mv", "apply", "pull", "bisect")
_OTHER_REPOSITORY = ("--git-dir", "--work-tree", "GIT_DIR=", "GIT_WORK_TREE=")


def objection(call: shell.Call, caller: Caller) -> str | None:
    """Returns why the worker may not run this git command, or None if it may or the call is not git's."""
    if call.words[:1] != ["git"]:
        return None
    verb = "".join(shell.after_options(call.words)[:1])
    if not caller.copies:
        if verb in _PUBLISHING or (verb in _DISCARDING and caller.rules["has_writers"]):
            return (
                "Workers do not commit, push, or let git change the working files: "
                "the user's uncommitted work is there."
            )
        return None
    if verb == "push":
        return "Workers do not push."
    if verb in (*_PUBLISHING, *_DISCARDING, *_CHANGING) and not _in_own_repository(call, caller):
        return f"Here, `git {verb}` would change the user's repository. Your copy is {caller.copies[0]}"
    return None


def _in_own_repository(call: shell.Call, caller: Caller) -> bool:
    """Returns whether git would work on the copy's repository. Without one, it would find the project's."""
    if any(word.startswith(_OTHER_REPOSITORY) for word in call.readings[0]):
        return False
    top = os.path.realpath(call.cwd)
    while top != "/" and not os.path.exists(os.path.join(top, ".git")):
        top = os.path.dirname(top)
    # A copy stands for the project's folder, so the top of its repository may lie above it.
    ours = any(is_inside(top, copy) or is_inside(copy, top) for copy in caller.copies)
    return ours and not is_inside(caller.root, top)
