"""Knows whether the user prompted the lead's turn, with no help from the engine or from a run's files.

One note for each session says so. Only a sound note that could still be changed holds the lead. A prompt empties the
note before it writes to it, and that works on a full disk too.
"""

from __future__ import annotations

import contextlib
import json
import os

from beeteam.guard.event import HookEvent
from beeteam.store import files

# How the prompts start that the client itself sends to the lead.
NOTICES = ("<task-notification>", "<teammate-message", "Another Claude session sent a message")
# Any other /team: command starts or resumes a run, and the lead relays that run from its first turn on.
_BESIDE_RUNS = ("/team:cancel", "/team:health", "/team:list", "/team:status", "/team:suggest", "/team:update")


def follow(event: HookEvent) -> None:
    """Keeps the note up to date, given any event of the session."""
    if event.name not in ("UserPromptSubmit", "Stop") or event.agent_id:
        return
    by_user, typed_in = _read(event.session)
    turn = event.text("prompt_id")
    prompt = event.text("prompt").lstrip()
    if event.name == "Stop":
        _write(event.session, by_user=False, typed_in=typed_in if typed_in == turn else "")
    elif prompt.startswith((*NOTICES, "/team:")) and not prompt.startswith(_BESIDE_RUNS):
        _write(event.session, by_user=by_user, typed_in="")
    else:
        _write(event.session, by_user=True, typed_in=turn)


def forget(session: str) -> None:
    """Deletes the session's note, which may be out of date, since no `Stop` is seen while no run is open."""
    with contextlib.suppress(OSError):
        os.unlink(_path(session))


def may_be_the_users(event: HookEvent) -> bool:
    """Returns whether the user prompted this turn, or that cannot be ruled out."""
    if not os.path.exists(_path(event.session)):
        _write(event.session, by_user=False, typed_in="")
    by_user, typed_in = _read(event.session)
    # A prompt typed while the lead is busy is announced in the turn that is ending, and served in the next one.
    queued = typed_in not in ("", event.text("prompt_id"))
    return by_user or queued or not os.access(_path(event.session), os.W_OK)


def _path(session: str) -> str:
    return files.data_path("turns", session.encode("utf-8", "replace").hex()[:200])


def _read(session: str) -> tuple[bool, str]:
    """Returns whether the user prompted this turn, and the id of the turn during which they last typed."""
    try:
        note = files.read_json(_path(session))
        if note is None:
            return False, ""
        return note["by_user"] is not False, note["typed_in"]
    except (OSError, ValueError, LookupError, TypeError):
        return True, ""


def _write(session: str, *, by_user: bool, typed_in: str) -> None:
    with contextlib.suppress(OSError):
        os.makedirs(os.path.dirname(_path(session)), exist_ok=True)
        with open(_path(session), "w", encoding="utf-8") as file:
            json.dump({"format": 1, "by_user": by_user, "typed_in": typed_in}, file)
