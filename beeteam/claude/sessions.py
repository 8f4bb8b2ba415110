"""Remembers when each session loaded its context. It runs before any install, so it needs no library."""

from __future__ import annotations

import os

from beeteam.store import files


def file_for(kind: str, session: str) -> str:
    return files.data_path(kind, session.encode("utf-8", "replace").hex()[:200])


def mark_started(session: str) -> None:
    if session:
        files.replace(file_for("sessions", session), b"")


def started_at(session: str) -> float | None:
    """None if SessionStart did not fire in that session."""
    path = file_for("sessions", session)
    return os.path.getmtime(path) if os.path.exists(path) else None
