"""The user's one answer for a project. It is kept outside the repository, which cannot agree for them.

Guards import this, so it stays light.
"""

from __future__ import annotations

import hashlib
import os

from beeteam.store import files

_VERSION = 1


def is_given(root: files.AnyPath) -> bool:
    """Whether workers may work in their own copies, and the engine run their checks, with no further question."""
    return _answer(root) is True


def is_answered(root: files.AnyPath) -> bool:
    """Whether the user has agreed, or has chosen to be asked each time."""
    return _answer(root) is not None


def save(root: files.AnyPath, *, given: bool) -> None:
    """Keeps the answer for all later runs in the project."""
    files.write_json(_path(root), {"version": _VERSION, "project": os.path.realpath(root), "given": given})


def forget(root: files.AnyPath) -> None:
    """Takes the answer back, so that the next run asks again."""
    if os.path.exists(_path(root)):
        os.unlink(_path(root))


def _answer(root: files.AnyPath) -> bool | None:
    """A record that is damaged, or of another version, is no answer."""
    try:
        record = files.read_json(_path(root))
        is_sound = (record["version"], record["project"]) == (_VERSION, os.path.realpath(root))
        return record["given"] if is_sound and isinstance(record["given"], bool) else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _path(root: files.AnyPath) -> str:
    key = hashlib.sha256(os.fsencode(os.path.realpath(root))).hexdigest()
    return files.data_path("approvals", f"consent-{key}.json")
