"""Finds out whether the session has a sandbox, and has the client start the referee's orders in it."""

from __future__ import annotations

import contextlib
import functools
import os
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from beeteam.claude.module.channel import Channel, Gone
from beeteam.engine.referee import sandbox
from beeteam.engine.referee.sandbox import Inbox

_WATCH_SECONDS = 0.05


def find_folder(channel: Channel) -> str:
    """Returns the sandbox's temporary folder, or "" with the sandbox off.

    A sandbox that is on but does not work gets a folder too, so that each command fails with the client's reason.
    """
    done = channel.request("confine", argv=["/bin/sh", "-c", 'printf %s "$TMPDIR"'])
    if "error" not in done and done.get("value") is None:
        return ""
    folder = done.get("value", {}).get("stdout", "")
    return os.path.realpath(folder or tempfile.gettempdir())


@contextlib.contextmanager
def serving(channel: Channel, folder: str, client: int) -> Iterator[None]:
    """Serves the client's inbox from a thread, since the driver's own loop leaves orders there too."""
    over = threading.Event()
    if folder:
        channel.in_background(functools.partial(_serve, channel, Inbox(folder, client), over))
    try:
        yield
    finally:
        over.set()


def _serve(channel: Channel, inbox: Inbox, over: threading.Event) -> None:
    with inbox.served():
        while not over.wait(_WATCH_SECONDS):
            for slip in inbox.take():
                channel.in_background(functools.partial(_start, channel, slip))


def _start(channel: Channel, slip: Path) -> None:
    try:
        done = channel.request("confine", argv=sandbox.program_for(slip))
    except Gone:
        return
    if "error" in done:
        complaint = done["error"]
    elif done.get("value") is None:
        complaint = "it has been turned off since the run began. To go on without it: /team:resume"
    else:
        complaint = done["value"]["stderr"][-300:]
    with contextlib.suppress(OSError):  # The caller has gone, and has taken its folder along.
        sandbox.note_end(slip, complaint)
