"""Remembers when each session loaded its context. It runs before any install, so it needs no library."""

from __future__ import annotations

import os

from beeteam.store import files


def file_for(kind: str, session: str) -> str:
    """Returns the path of a session's file of that kind, in the plugin's data folder."""
    return files.data_path(kind, session.encode("utf-8", "replace").hex()[:200])


def mark_started(session: str) -> None:
    """Notes that the session has loaded its context just now."""
    if session:
        files.replace(file_for("sessions", session), b"")


def started_at(session: str) -> float | None:
    """Returns when the session loaded its context, or None if SessionStart did not fire in it."""
    path = file_for("sessions", session)
    return os.path.getmtime(path) if os.path.exists(path) else None
