import os

import pytest
from relay import Relay


@pytest.fixture
def module(desk, monkeypatch):
    """Starts a process as the module does: for a typed command, or with none as after a reload."""
    monkeypatch.setenv("CLAUDE_PID", str(os.getpid()))
    monkeypatch.setenv("BEE_MODULE", "1")
    relays, agents = [], {}

    def start(line="", **answers):
        command, _, args = line.removeprefix("/team:").partition(" ")
        opening = {"on": "command", "command": command, "args": args} if line else {"on": "loaded"}
        relays.append(Relay(desk, opening, agents, **answers))
        return relays[-1]

    yield start
    for relay in relays:
        relay.close()
        assert not relay.errors
