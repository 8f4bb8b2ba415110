"""Drives the user's `claude -p`, with the plugin or without."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from beeteam.claude.exit_codes import FINDINGS, INCOMPLETE, with_own_gaps
from beeteam.claude.plugin import plugin_dir
from beeteam.claude.witness import Transcripts
from beeteam.engine import lifecycle
from beeteam.engine.finishing import concluding
from beeteam.engine.starting.request import Request, flag_words
from beeteam.engine.transaction import changing
from beeteam.errors import Refusal
from beeteam.guard.tokens import Meter
from beeteam.names import COPIES
from beeteam.report.model import Report
from beeteam.report.outcome import with_gaps
from beeteam.run import schedule
from beeteam.run.state import Run
from beeteam.store import runs
from beeteam.text import one_line, printable

_POLL_SECONDS = 0.5
_GRACE_SECONDS = 5
# These describe the launcher or the session that called us. The new client's hooks must see its own.
_NOT_INHERITED = (
    "BEE_DATA",
    "BEE_MODULE",
    "BEE_MODULE_FAULT",
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_PID",
    "CLAUDE_PLUGIN_DATA",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ID",
)


@dataclass
class HeadlessClient:
    """One prompt to one client. The fields after `id` say how it ended."""

    claude: str
    arguments: Sequence[str] = ()
    timeout: float | None = None
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    printed: str = ""
    complaints: str = ""
    fault: str = ""
    exit_code: int = 0  # if the client ended by itself
    interrupted: bool = False

    def ask(
        self, folder: Path, prompt: str, options: Sequence[str], meanwhile: Callable[[], None] = lambda: None
    ) -> None:
        """Gives the prompt to a new client and waits for its end, calling `meanwhile` twice a second."""
        command = [find_client(self.claude), "-p", "--session-id", self.id, *options, *self.arguments]
        env = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        # Else the client stops subagents ten minutes after the session's last turn. `timeout` is the limit here.
        env["CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS"] = "0"
        deadline = time.monotonic() + (self.timeout or float("inf"))
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            stdin.write(prompt.encode("utf-8", "replace"))
            stdin.seek(0)
            client = subprocess.Popen(
                command, cwd=folder, env=env, stdin=stdin, stdout=out, stderr=err, start_new_session=True
            )
            try:
                while not self.fault and not _has_ended(client, _POLL_SECONDS):
                    meanwhile()
                    if time.monotonic() > deadline:
                        self.fault = f"the time limit of {self.timeout:g} s was reached"
            finally:
                _end(client)
            out.seek(0)
            err.seek(0)
            self.printed = out.read().decode("utf-8", "replace")
            self.complaints = err.read().decode("utf-8", "replace")
        if client.returncode and not self.fault:
            self.exit_code = client.returncode
            self.fault = _how_it_ended(client.returncode)

    @contextlib.contextmanager
    def catching_signals(self) -> Iterator[None]:
        """Lets a signal end the client and not this process, so that there is still a report."""

        def note(number: int, _: object) -> None:
            self.fault = f"interrupted by {signal.Signals(number).name}"
            self.interrupted = True

        endings = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        heeded = [number for number in endings if signal.getsignal(number) != signal.SIG_IGN]
        before = {number: signal.signal(number, note) for number in heeded}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def last_words(self) -> str:
        """Returns the end of the client's output and of its errors."""
        return printable(f"{self.printed.strip()[-2000:]}\n{self.complaints.strip()[-2000:]}").strip()

    def transcripts(self) -> list[Path]:
        """Returns the transcripts that the client kept of the lead and of every subagent."""
        projects = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"
        return [*projects.glob(f"*/{self.id}.jsonl"), *projects.glob(f"*/{self.id}/subagents/*.jsonl")]

    def tokens(self) -> int | None:
        """Returns the session's tokens as a run's budget counts them, or None if no transcript was kept."""
        transcripts = self.transcripts()
        with tempfile.TemporaryDirectory() as scratch, Meter(scratch) as meter:
            meter.advance(map(str, transcripts), None)
            return meter.total() if transcripts else None


def find_client(claude: str) -> str:
    """Returns the absolute path of that program. Raises Refusal if it is not found."""
    program = shutil.which(claude)
    if not program:
        raise Refusal(f'Claude Code was not found as "{claude}". Install it, or name it with --claude PATH.')
    return os.path.abspath(program)


def _how_it_ended(code: int) -> str:
    if code < 0:
        return f"the client was killed by signal {-code}"
    return f"the client exited with {code}"


def _has_ended(client: subprocess.Popen[bytes], seconds: float) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        client.wait(seconds)
    return client.returncode is not None


def _end(client: subprocess.Popen[bytes]) -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(client.pid, number)
        _has_ended(client, _GRACE_SECONDS)


def slash_command(recipe: str, request: Request) -> str:
    """Returns the /team:run line for a request.

    The arguments are parsed before and after the name is taken off, so the task is behind a `--` both times.
    """
    if len(recipe.split()) != 1:
        raise Refusal(f'"{recipe}" is not the name of a recipe. See: bee-team list')
    return " ".join(["/team:run", *flag_words(request), "--", recipe, "--", request.task])


class _Watch:
    """Finds the session's own runs, among any that others start, and tells of each step's change."""

    def __init__(self, root: Path, session: str, tell: Callable[[str], None]) -> None:
        self._root = root
        self._session = session
        self._tell = tell
        self._others = {folder.name for folder in runs.all_runs(root)}
        self._states: dict[tuple[str, str], str] = {}
        self.folders: dict[str, runs.RunFolder] = {}  # the run that was asked for, then any that it leads to

    def look(self) -> None:
        """Reads the runs, and tells of whatever has changed since the last look."""
        candidates = [folder for folder in runs.all_runs(self._root) if folder.name not in self._others]
        for folder, run in runs.readable(candidates):
            if run.session.id != self._session:
                self._others.add(run.name)
                continue
            if run.name not in self.folders:
                self.folders[run.name] = folder
                self._tell(f"Started {run.name}.")
            for name in run.visible_steps:
                self._tell_of_step(run, name)

    def _tell_of_step(self, run: Run, name: str) -> None:
        state = schedule.step_state(run, name)
        if state in ("waiting", "ready") or state == self._states.get((run.name, name)):
            return
        self._states[run.name, name] = state
        line = f"{name}: {state}"
        if run.steps[name].reason:
            line += f", {run.steps[name].reason}"
        self._tell(one_line(line, 200))


def run_team(session: HeadlessClient, root: Path, recipe: str, request: Request, tell: Callable[[str], None]) -> Report:
    """Runs a recipe in the client and returns its report, partial if need be. Refuses if no run was started."""
    watch = _Watch(root, session.id, tell)
    with session.catching_signals():
        # No one could be asked, and a worker that may not edit its own copy can prove nothing.
        options = ["--plugin-dir", str(plugin_dir()), f"--allowedTools=Edit(/{COPIES}/**)"]
        session.ask(root, slash_command(recipe, request), options, watch.look)
        watch.look()
        started = sorted(runs.readable(list(watch.folders.values())), key=lambda pair: pair[1].opened)
        # Under the module, these exit codes are the command's own verdict. The client's own errors exit 1 too.
        has_verdict = bool(started) and all(run.driver == "module" and run.closed for _, run in started)
        if session.exit_code == INCOMPLETE or (session.exit_code == FINDINGS and has_verdict):
            session.fault = ""
        if not started:
            raise Refusal(f"No run was started: {session.fault or 'it was refused'}.\n{session.last_words()}".strip())
        stopped = [_settle(folder) for folder, _ in started]
    reasons = [reason for reason in (session.fault, *stopped) if reason]
    if (reasons or len(started) > 1) and session.last_words():
        tell(session.last_words())
    first, _ = started[0]
    return with_gaps(with_own_gaps(concluding.stored_report(first), first), reasons)


def _settle(folder: runs.RunFolder) -> str | None:
    """Closes a run whose client has gone, and says why it had stopped, if it had."""
    with changing(folder) as live:
        run = live.run
        if run.back_offs and (run.paused or run.retry_at) and not run.result:  # It stays open, to be resumed.
            concluding.write_report(live, Transcripts())
            return f"the provider turned requests away; go on with: claude -p '/team:resume {run.name}'"
        stopped = _why_stopped(run)
        lifecycle.abandon(live, Transcripts())
    return stopped


def _why_stopped(run: Run) -> str | None:
    if run.over_budget:
        return "the budget was spent"
    if run.result:
        return None
    if run.paused:
        return "the run was paused"
    return "the client ended before the run did"
