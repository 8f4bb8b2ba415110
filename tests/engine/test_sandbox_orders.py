"""Orders reach the sandbox through an inbox. Here a plain process stands for the one that the client starts."""

import os
import signal
import subprocess
import sys
import threading

import pytest
from lab.client import CHECKOUT, until

from beeteam.claude.module.sandbox import serving
from beeteam.engine.referee import sandbox
from beeteam.engine.referee.sandbox import Inbox, SandboxFailure
from beeteam.proof.orders import Order


class Client:
    """Answers as the module does. `failure` is its answer in place of starting anything."""

    def __init__(self, failure=None):
        self.failure = failure

    def request(self, do, argv):
        return self.failure or {"value": {"stderr": subprocess.run(argv, capture_output=True, text=True).stderr}}

    def in_background(self, work):
        threading.Thread(target=work, daemon=True).start()


def submit(folder, command):
    return Inbox(str(folder), 1).submit(Order(command, str(folder), 60, {"WHO": "me"}, names_tests=False), "run")


def test_an_order_comes_back_as_its_result(tmp_path):
    with serving(Client(), str(tmp_path), 1):
        ran = submit(tmp_path, 'echo "$WHO"; exit 3')
    assert (ran.code, ran.output) == (3, "me\n")
    assert not list(Inbox(str(tmp_path), 1).path.iterdir())


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        ({"error": "bwrap is missing"}, "bwrap"),
        ({"value": None}, "turned off"),
        ({"value": {"stderr": ""}}, "no result"),
    ],
)
def test_a_sandbox_that_cannot_be_used_is_an_error_and_nothing_runs_outside(tmp_path, failure, reason):
    with serving(Client(failure), str(tmp_path), 1), pytest.raises(SandboxFailure, match=reason):
        submit(tmp_path, "touch ran")
    assert not (tmp_path / "ran").exists()


def test_an_order_that_no_session_takes_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox, "_UNSERVED_SECONDS", 0.1)
    with pytest.raises(SandboxFailure, match="/team:resume"):
        submit(tmp_path, "true")


def test_the_command_ends_when_its_caller_is_killed(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    call = (
        "import sys; from beeteam.engine.referee.sandbox import Inbox, Order; "
        "Inbox(sys.argv[1], 1).submit(Order('exec sleep 600 >pipe', sys.argv[1], 600), 'run')"
    )
    with serving(Client(), str(tmp_path), 1):
        caller = subprocess.Popen([sys.executable, "-c", call, tmp_path], cwd=CHECKOUT)
        with (tmp_path / "pipe").open() as held_by_the_command:
            caller.send_signal(signal.SIGKILL)
            caller.wait()
            assert held_by_the_command.read() == ""
    assert until(lambda: not list(Inbox(str(tmp_path), 1).path.iterdir()), 10)
