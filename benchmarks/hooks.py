"""What the hooks cost, run through a shell as the client runs them.

Each figure is a median time, against that of a bare Python which is timed in turn with it. The run has 100 events and
a 10 MB transcript that has been read up to date, and the handoff has 10 findings.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

from lab import bills, fixing
from lab.client import CHECKOUT, until
from lab.script import handoff_block
from lab.team import INLINE

from beeteam.store import approvals, consents
from benchmarks import timing
from benchmarks.timing import Row

_WORKER = {"agent_id": "a1", "agent_type": "bee-debugger"}
_READ = {"tool_name": "Read", "tool_input": {"file_path": "bills/split.py"}}


class Session:
    """A debug run with one worker, whose events are played by hand. `scale` multiplies all that could slow it."""

    def __init__(self, folder: Path, scale: int = 1) -> None:
        self.project, self.scale, self.lead = bills.copy_to(folder / "project"), scale, folder / "lead.jsonl"
        self.env = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "HOME": str(folder)}
        self.env.update(CLAUDE_PLUGIN_DATA=str(folder / "data"), CLAUDE_PID=str(os.getpid()))
        self.env.update(CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS="1", AI_AGENT="claude-code_2-1-358")
        (self.project / ".bee").mkdir()
        (self.project / ".bee/config.json").write_text(json.dumps({"agent_teams": INLINE}))

    def hook(self, name: str, **fields: object) -> Callable[[], str]:
        event = {"hook_event_name": name, "session_id": "s", "transcript_path": str(self.lead), **fields}
        return timing.hook(event, self.project, self.env)

    def launch(self, *arguments: str) -> None:
        command = [CHECKOUT / "bin/bee-team", *arguments]
        subprocess.run(command, cwd=self.project, env=self.env, check=True, capture_output=True)

    def start(self) -> None:
        """Starts the run as in a project whose one question was answered earlier."""
        with mock.patch.dict(os.environ, BEE_DATA=self.env["CLAUDE_PLUGIN_DATA"]):
            consents.save(self.project, given=True)
            approvals.approve(self.project, fixing.SUITE)
        self.hook("UserPromptExpansion", command_name="team:debug", command_args=bills.SYMPTOM)()
        self.launch("slash", "debug", "s")
        events = next(self.project.glob(".bee/runs/*/events.jsonl"))
        assert until(lambda: '"job_done"' in events.read_text())  # No worker is due before the rehearsal has ended.
        self.hook("Stop")()
        spawn = {"tool_name": "Agent", "tool_use_id": "call", "tool_input": {"prompt": "Step: investigate"}}
        self.hook("PreToolUse", **spawn)()
        self.hook("PostToolUse", **spawn, tool_response={"status": "teammate_spawned", "agentId": "a1"})()
        transcript = self.lead.with_suffix("") / "subagents/agent-a1.jsonl"
        transcript.parent.mkdir(parents=True)
        lines = (
            {"message": {"id": n, "usage": {"input_tokens": 1}, "content": "x" * 10_000}}
            for n in range(1000 * self.scale)
        )
        transcript.write_text("".join(json.dumps(row) + "\n" for row in lines))
        self.launch("status")  # reads the transcript, as the hooks would have while it grew
        with events.open("a") as log:
            log.write('[{"type": "notes_shown", "at": 0}]\n' * 100 * self.scale)

    def guard(self) -> float:
        assert '"deny"' in self.hook("PreToolUse", **_WORKER, tool_name="Write", tool_input={"file_path": "x"})()
        return timing.ratio(self.hook("PreToolUse", **_WORKER, **_READ), 60)

    def shell_guard(self) -> float:
        """The dearest common call: the line is read for the git guard."""
        call = {"tool_name": "Bash", "tool_input": {"command": "cd bills && git log -3 | head"}}
        return timing.ratio(self.hook("PreToolUse", **_WORKER, **call), 60)

    def handoff(self) -> float:
        findings = [bills.finding(f"Fault {number}") for number in range(10 * self.scale)]
        message = {"to": "team-lead", "message": handoff_block(bills.handoff(*findings))}
        send = self.hook("PreToolUse", **_WORKER, tool_name="SendMessage", tool_input=message)
        runs, saved = self.project / ".bee/runs", self.project.parent / "saved"
        shutil.copytree(runs, saved)

        def checked() -> None:
            assert "Handed off." in send()

        return timing.ratio(checked, 15, before=lambda: shutil.copytree(saved, runs, dirs_exist_ok=True))


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        usual, tenfold = Session(Path(small).resolve()), Session(Path(large).resolve(), 10)
        yield "A per-tool hook with no open run (ratio)", timing.ratio(usual.hook("PreToolUse", **_READ), 100), 0.25
        usual.start()
        tenfold.start()
        yield "A guard during a run (ratio)", (guard := usual.guard()), 2
        yield "  with ten times the load (times that)", tenfold.guard() / guard, 10
        yield "A guard on a shell line (ratio)", usual.shell_guard(), 2
        yield "Checking a handoff (ratio)", (check := usual.handoff()), 15
        yield "  with ten times the load (times that)", tenfold.handoff() / check, 10
