"""The user's one answer for a project. It is kept outside the repository, which cannot agree for them.

Guards import this, so it stays light.
"""

from __future__ import annotations

import hashlib
import os

from beeteam.store import files

_VERSION = 1


def is_given(root: files.AnyPath) -> bool:
    """Returns whether workers may work in their copies, and the engine run their checks, with no further question."""
    return _record(root).get("given") is True


def is_answered(root: files.AnyPath) -> bool:
    """Returns whether the user has agreed, or has chosen to be asked each time."""
    return isinstance(_record(root).get("given"), bool)


def was_given_in_sandbox(root: files.AnyPath) -> bool:
    """Returns whether the user agreed after being told that a sandbox holds the code."""
    return _record(root).get("in_sandbox") is True


def save(root: files.AnyPath, *, given: bool, in_sandbox: bool = False) -> None:
    """Keeps the answer for all later runs in the project."""
    record = {"version": _VERSION, "project": os.path.realpath(root), "given": given, "in_sandbox": in_sandbox}
    files.write_json(_path(root), record)


def forget(root: files.AnyPath) -> None:
    """Takes the answer back, so that the next run asks again."""
    if os.path.exists(_path(root)):
        os.unlink(_path(root))


def _record(root: files.AnyPath) -> dict[str, object]:
    """Returns the stored answer, which is empty if it is damaged or of another version."""
    try:
        record = files.read_json(_path(root))
        is_sound = (record["version"], record["project"]) == (_VERSION, os.path.realpath(root))
    except (OSError, ValueError, LookupError, TypeError):
        return {}
    return dict(record) if is_sound else {}


def _path(root: files.AnyPath) -> str:
    key = hashlib.sha256(os.fsencode(os.path.realpath(root))).hexdigest()
    return files.data_path("approvals", f"consent-{key}.json")
