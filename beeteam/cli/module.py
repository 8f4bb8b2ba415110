"""`bee-team module`: the process that the hooks module talks to."""

from __future__ import annotations

import os
from argparse import Namespace

from beeteam.claude.module.channel import Channel
from beeteam.claude.module.serving import serve


def module(_: Namespace) -> None:
    """Serves the hooks module over stdin and stdout."""
    # The channel gets both streams to itself, out of the way of any program that the engine starts.
    reports = os.fdopen(os.dup(0), "rb")
    orders = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    serve(Channel(reports, orders))
