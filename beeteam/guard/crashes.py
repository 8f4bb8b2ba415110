"""The trace that a crashed hook leaves, since it must not get in the user's way."""

from __future__ import annotations

import contextlib
import json
import time
import traceback

from beeteam.guard.event import HookEvent, Reply
from beeteam.store import files

LOG = "hook-crashes.jsonl"


def record(event: HookEvent, error: Exception) -> Reply:
    """Logs the exception that is being handled, and returns a reply that blocks nothing."""
    entry = {"format": 1, "at": time.time(), "event": event.name, "session": event.session}
    with contextlib.suppress(OSError):
        files.append_line(files.data_path(LOG), json.dumps({**entry, "trace": traceback.format_exc()}))
    if event.name == "Stop" and isinstance(error, OSError):
        return Reply({"systemMessage": f"bee-team cannot store the run ({error}). Mend that, then: /team:resume"})
    return Reply()
