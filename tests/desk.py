"""The plugin with no client: its command line, and the client's events played by hand."""

import contextlib
import io
import json
import os
import subprocess
import sys
from collections import namedtuple
from unittest import mock

from lab import bills
from lab.client import CHECKOUT, until

from beeteam.claude import client
from beeteam.claude.hooks.dispatch import respond
from beeteam.claude.slash import dispatch
from beeteam.cli.main import main
from beeteam.guard.event import HookEvent

SESSION = "lead-session"
CONFIG = {"agent_teams": {"skill_injection": "broken", "skill_bridge_method": "inline", "offer_next_steps": False}}
Result = namedtuple("Result", "code out err")


def block(handoff):
    return f"```bee-handoff\n{json.dumps(handoff)}\n```"


def actions(text):
    """The lines of the bee-next block in the text."""
    return [json.loads(line) for line in text.partition("```bee-next\n")[2].partition("\n```")[0].splitlines()]


def spawns(found):
    return [action["input"]["description"] for action in found if action.get("tool") == "Agent"]


def said(found):
    return "\n".join(action["say"] for action in found if "say" in action)


def specific(reply, key):
    return reply.output.get("hookSpecificOutput", {}).get(key, "")


def denial(reply):
    return specific(reply, "permissionDecisionReason")


def silent(reply):
    return not reply.output and not reply.objection


class Desk:
    """`who` is the fields by which an event names its sender. `spawn` returns a worker's, and the lead needs none."""

    def __init__(self, root):
        self.root, self.project, self.home, self.data = root, root / "project", root / "home", root / "data"
        for folder in (self.home, self.data, self.project / ".bee"):
            folder.mkdir()
        (self.project / ".bee/config.json").write_text(json.dumps(CONFIG))
        (self.data / "python").write_text(sys.executable + "\n")
        self.briefs = {}
        self.shown = ""

    # The command line

    def cli(self, *arguments, stdin=""):
        out, err = io.StringIO(), io.StringIO()
        typed = mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with typed, contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                code = main(arguments)
            except SystemExit as stop:
                code = stop.code
        return Result(code, out.getvalue(), err.getvalue())

    def start(self, task=bills.SYMPTOM, *flags, recipe="debug"):
        return self.cli("start", recipe, *flags, stdin=task)

    def submit(self, step, handoff=None):
        return self.cli("submit", step, stdin=block(handoff or bills.handoff()))

    def finish(self, handoffs=None):
        """Submits each step as it gets ready, with nothing to report unless `handoffs` has one for it."""
        while ready := self._ready_steps():
            for step in ready:
                done = self.submit(step, (handoffs or {}).get(step))
                assert done.code == 0, done.err

    def _ready_steps(self):
        """In a session the rehearsal has a process of its own, and no step is ready before that ends."""
        assert until(lambda: self.states().get("rehearse") != "running", 120)
        return [step for step, state in self.states().items() if state == "ready"]

    def status(self):
        return json.loads(self.cli("status", "--json").out)

    def states(self):
        return {step: about["state"] for step, about in self.status()["steps"].items()}

    def folder(self):
        return self.project / ".bee/runs" / self.status()["run"]

    def report(self):
        return (self.folder() / "report.md").read_text(encoding="utf-8")

    def marker(self):
        """The file that holds the open run's rules for the guards."""
        return next(self.project.glob(".bee/runs/.open/*.json"))

    # The client's events

    def fields(self, name, who=None, **more):
        lead = {"session_id": SESSION, "cwd": str(self.project), "transcript_path": str(self.home / "lead.jsonl")}
        return {"hook_event_name": name, **lead, **(who or {}), **more}

    def event(self, name, who=None, **more):
        return respond(HookEvent(self.fields(name, who, **more)))

    def type(self, line, env=None, session=SESSION):
        """Types a slash command, with teams on unless `env` says otherwise. Returns the lead's first actions."""
        command, _, rest = line.removeprefix("/").partition(" ")
        self.event("UserPromptExpansion", session_id=session, command_name=command, command_args=rest)
        with mock.patch.dict(os.environ, {client.TEAMS_FLAG: "1", "CLAUDE_CODE_ENTRYPOINT": "cli", **(env or {})}):
            return actions(dispatch.respond(command.removeprefix("team:"), session))

    def stop(self, **more):
        """Ends the lead's turn and returns its next actions. What the user sees is added to `shown`."""
        reply = self.event("Stop", **more)
        self.shown += reply.output.get("systemMessage", "")
        return actions(specific(reply, "additionalContext"))

    def use(self, tool, who=None, **arguments):
        return self.event("PreToolUse", who, tool_name=tool, tool_input=arguments)

    def spawn(self, step):
        """The lead starts the step's worker, in-process. Its brief is kept in `briefs`."""
        agent_id = f"a-{self.status()['run']}-{step}"
        call = {"tool_name": "Agent", "tool_use_id": f"call-{agent_id}"}
        reply = self.event("PreToolUse", **call, tool_input={"prompt": f"Step: {step}"})
        given = specific(reply, "updatedInput")
        assert given, denial(reply)
        self.briefs[step] = given["prompt"]
        status = "teammate_spawned" if self.status()["backend"] == "teammates" else "async_launched"
        self.event("PostToolUse", **call, tool_input=given, tool_response={"status": status, "agentId": agent_id})
        name = given["name"] if status == "teammate_spawned" else given["subagent_type"]
        return {"agent_id": agent_id, "agent_type": name}

    def send(self, who, handoff=None):
        return self.use("SendMessage", who, to="team-lead", message=block(handoff or bills.handoff()))

    def idle(self, who):
        return self.event("TeammateIdle", who, teammate_name=who["agent_type"])

    def answer(self, found, answer):
        """The user answers the first question among the lead's actions, which is returned."""
        question = next(action["input"] for action in found if action.get("tool") == "AskUserQuestion")["questions"][0]
        self.event(
            "PostToolUse", tool_name="AskUserQuestion", tool_response={"answers": {question["question"]: answer}}
        )
        return question["question"]

    def dismiss(self, name):
        return self.event("PostToolUse", tool_name="TaskStop", tool_input={"task_id": name})

    def transcript(self, name, *turns):
        """Writes a transcript of (role, content) pairs, and returns its path."""
        path = self.home / f"{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps({"type": role, "message": {"content": c}}) + "\n" for role, c in turns))
        return str(path)

    def run_hook(self, name, stdin, plugin=CHECKOUT, env=None):
        """Runs the event's command from hooks.json through sh, as the client does. `stdin` is bytes or fields."""
        command = json.loads((CHECKOUT / "hooks/hooks.json").read_text())["hooks"][name][0]["hooks"][0]["command"]
        done = subprocess.run(
            ["/bin/sh", "-c", command],
            input=stdin if isinstance(stdin, bytes) else json.dumps(stdin).encode(),
            env={
                **os.environ,
                "CLAUDE_PLUGIN_ROOT": str(plugin),
                "CLAUDE_PROJECT_DIR": str(self.project),
                **(env or {}),
            },
            cwd=self.project,
            capture_output=True,
        )
        return Result(done.returncode, done.stdout.decode(), done.stderr.decode())
