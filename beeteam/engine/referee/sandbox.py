"""Runs a command in the session's sandbox where there is one that the driver can enter, and else in this process.

Only the client can start a process in its sandbox. So the caller leaves its order in an inbox, from which a thread of
the module's process has the client start `sandboxed.main`. Neither needs the run's lock or the driver's loop.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import pickle
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from beeteam.engine.referee.sandboxed import ORDER, RESULT
from beeteam.errors import Refusal
from beeteam.proof import orders
from beeteam.proof.orders import Order
from beeteam.proof.results import SuiteRun
from beeteam.run import abilities
from beeteam.run.session import Session
from beeteam.run.state import Run
from beeteam.store import files
from beeteam.store.runs import RunFolder
from beeteam.text import one_line

_WAITING = "waiting"
_ENDED = "ended"
_POLL_SECONDS = 0.03
_UNSERVED_SECONDS = 10  # A reload of the module leaves the inbox with no one for a moment.
_SPARE_SECONDS = 120  # on top of a command's own time limit
# Not PYTHONPATH, which the project's own commands would inherit.
_ENTRY = "import sys; sys.path[0] = sys.argv[1]; from beeteam.engine.referee.sandboxed import main; main(sys.argv[2])"


class SandboxFailure(Refusal):
    """The sandbox is on, and a command could not be run in it. That proves and refutes nothing."""

    def __init__(self, why: str) -> None:
        super().__init__(f"The command could not be run in Claude Code's sandbox: {one_line(why, 400)}")


def confines(session: Session) -> bool:
    """Says whether the engine's commands go into the sandbox, in a run that this session leads."""
    return abilities.BY_DRIVER[session.driver].enters_sandbox and bool(session.sandbox_folder)


def in_words(session: Session) -> str:
    """Tells the user, in a question, what holds the code that is to run."""
    if confines(session):
        return "Claude Code's sandbox holds it."
    if session.sandbox_folder:
        return "The sandbox holds workers' commands, but not bee-team's own: the lead driver cannot enter it."
    return "No sandbox holds it: it runs as you."


def carry_out(folder: RunFolder, run: Run, order: Order) -> SuiteRun:
    """Runs the order and waits for its result. The command ends if the caller does. Raises SandboxFailure."""
    if not confines(run.session):
        return orders.carry_out(order)
    inbox = Inbox(run.session.sandbox_folder, run.session.pid)
    try:
        return inbox.submit(order, label=folder.name)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise SandboxFailure(str(error)) from error


class Inbox:
    """The orders for one client, each in a folder that the sandbox can write. Its servers share the inbox's lock."""

    def __init__(self, sandbox_folder: str, client: int) -> None:
        self.path = Path(sandbox_folder, f"bee-orders-{client}")

    def submit(self, order: Order, label: str) -> SuiteRun:
        """Leaves the order, and waits for its result. The lock on its folder shows that the result is still wanted."""
        self.path.mkdir(parents=True, exist_ok=True)
        slip = Path(tempfile.mkdtemp(prefix=f"{label}-", dir=self.path))
        try:
            with files.Lock(slip):
                (slip / ORDER).write_bytes(pickle.dumps(order))
                (slip / _WAITING).touch()
                return self._await_result(slip, order.timeout + _SPARE_SECONDS)
        finally:
            shutil.rmtree(slip, ignore_errors=True)

    def _await_result(self, slip: Path, seconds: float) -> SuiteRun:
        started = last_served = time.monotonic()
        while True:
            complaint = files.read_json(slip / _ENDED)
            result = files.read_json(slip / RESULT)
            if result is not None:
                return SuiteRun.load(result)
            if complaint is not None:
                raise SandboxFailure(str(complaint) or "its process ended with no result.")
            now = time.monotonic()
            if self._is_served():
                last_served = now
            if now - last_served > _UNSERVED_SECONDS:
                raise SandboxFailure("the session that leads this run does not answer. To go on: /team:resume")
            if now - started > seconds:
                raise SandboxFailure("its process gave no result in time.")
            time.sleep(_POLL_SECONDS)

    def _is_served(self) -> bool:
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        finally:
            os.close(descriptor)
        return False

    @contextlib.contextmanager
    def served(self) -> Iterator[None]:
        """Shows callers that this process takes orders. Each of a session's commands is such a process."""
        self.path.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH)
            yield
        finally:
            os.close(descriptor)

    def take(self) -> list[Path]:
        """Returns the folders of the orders that wait, to their server. Each is returned once."""
        taken = []
        for name in sorted(os.listdir(self.path)):
            with contextlib.suppress(OSError):  # It was taken before, or is not ready yet.
                (self.path / name / _WAITING).unlink()
                taken.append(self.path / name)
        return taken


def program_for(slip: Path) -> list[str]:
    """Returns what the client starts in its sandbox, for an order that was taken from the inbox."""
    return [sys.executable, "-E", "-X", "utf8", "-c", _ENTRY, str(Path(__file__).parents[3]), str(slip)]


def note_end(slip: Path, complaint: str) -> None:
    """Tells a caller that still waits that its order's process has ended, or could not start, and what it said."""
    if slip.is_dir() and not (slip / RESULT).exists():
        files.write_json(slip / _ENDED, complaint)
