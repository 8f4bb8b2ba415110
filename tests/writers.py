"""Runs that write code, on a desk."""

import json
import shlex
import sys

from desk import CONFIG, denial, specific
from lab import bills

from beeteam.store.runs import RunFolder

PYTHON = shlex.quote(sys.executable)
SUITE = f"{PYTHON} -m unittest discover -s tests"
HEADLESS = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}
DONE = {"status": "done", "summary": "All tests pass."}
FIXED = """def split(total, people):
    each, rest = divmod(total, people)
    return [each + (index < rest) for index in range(people)]
"""
FIX = {"id": "fix", "task": "Use divmod.", "owns": ["bills/split.py"]}
DOCS = {"id": "docs", "task": "Describe it.", "owns": ["README.md"]}


def write(desk, path, text):
    (desk.project / path).parent.mkdir(parents=True, exist_ok=True)
    (desk.project / path).write_text(text)


def write_test(desk, claim="sum(split(100, 3)) == 100", name="remainder"):
    head = "import unittest\nfrom bills.split import split\nclass Case(unittest.TestCase):\n"
    write(desk, f"tests/test_{name}.py", f"{head}    def test_{name}(self):\n        assert {claim}\n")


def configure(desk, **settings):
    write(desk, ".bee/config.json", json.dumps({"agent_teams": {**CONFIG["agent_teams"], **settings}}))


def recipe(desk, *steps, more=""):
    """The project's own team, pair. Its mason plans first, if plans need approval."""
    write(desk, ".claude/agents/mason.md", "---\nname: mason\ndescription: Builds.\npermissionMode: plan\n---\nBuild.")
    head = "name: pair\ndescription: Two.\nroles: mason, implementer, researcher"
    write(desk, ".bee/teams/pair/team.md", f"---\n{head}\nsteps: [{', '.join(steps)}]\n{more}\n---\n")


def allow(*commands):
    return " ".join(f"--allow-command {shlex.quote(command)}" for command in commands)


def start(desk, team, suite=SUITE):
    configure(desk, gates={"tests": suite})
    started = desk.start("mend the split", "--allow-command", suite, "--accept-cost", recipe=team)
    assert started.code == 0, started.err


def accept(desk, step, handoff=None):
    taken = desk.submit(step, handoff)
    assert desk.states()[step] == "done", taken


def develop_until_red(desk, *assignments, suite=SUITE):
    start(desk, "develop", suite)
    accept(desk, "plan", bills.handoff(assignments=list(assignments or [FIX])))
    write_test(desk)
    accept(desk, "failing-tests")


def spawn(desk, step):
    """As `desk.spawn`, with the worker's name in the call."""
    name = RunFolder(desk.project, desk.status()["run"]).read().steps[step].worker
    call = {"tool_name": "Agent", "tool_use_id": f"call-{name}"}
    reply = desk.event("PreToolUse", **call, tool_input={"name": name, "prompt": f"Step: {step}"})
    given = specific(reply, "updatedInput")
    assert given, denial(reply)
    teammate = desk.status()["backend"] == "teammates"
    response = {"status": "teammate_spawned" if teammate else "async_launched", "agentId": f"a-{name}"}
    desk.event("PostToolUse", **call, tool_input=given, tool_response=response)
    return {"agent_id": f"a-{name}", "agent_type": name if teammate else given["subagent_type"]}


def hand_off(desk, who, **more):
    """Returns why it goes back, if it does."""
    return denial(desk.send(who, {**DONE, **more}))


def edit(desk, who, path):
    """Returns why it is denied, if it is."""
    return denial(desk.use("Edit", who, file_path=str(desk.project / path)))


def asks(found):
    return any(action.get("tool") == "AskUserQuestion" for action in found)
