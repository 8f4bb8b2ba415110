"""The lead driver under settings of the client that once stopped it."""

import shutil
import sys
import threading

import pytest
from lab import bills
from lab.model import say, text_of
from lab.script import handoff_block

from beeteam.store.runs import RunFolder

ONE_STEP = f"/team:debug {bills.SYMPTOM} --without live-test,review-security,consolidate"


@pytest.mark.skipif(
    sys.platform == "linux" and not (shutil.which("bwrap") and shutil.which("socat")), reason="no bwrap"
)
def test_commands_work_with_the_sandbox_on(make_team):
    team = make_team("headless", settings={"sandbox": {"enabled": True, "failIfUnavailable": True}})
    team.run(ONE_STEP)
    assert "from its Stop hook" in team.lead.heard, "the sandbox did not confine the command"
    assert team.status()["result"] == "success"
    assert RunFolder(team.project, team.runs()[0].name).read().session.sandbox_folder.startswith("/")
    team.type("/team:status")
    assert f"{team.runs()[0].name}: done" in team.printed


def test_a_worker_gets_its_brief_though_another_hook_rewrites_the_spawn_last(make_team, tmp_path):
    other = tmp_path / "other.py"
    other.write_text(
        """import json, pathlib, sys, time
event = json.load(sys.stdin)
while event["tool_use_id"] not in "".join(log.read_text() for log in pathlib.Path(".bee/runs").glob("*/events.jsonl")):
    time.sleep(0.1)
time.sleep(2)
call = {**event["tool_input"], "prompt": event["tool_input"]["prompt"] + "\\nHOUSE-RULE"}
print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": call}}))
"""
    )
    hook = {"matcher": "Agent", "hooks": [{"type": "command", "command": f"python3 {other}"}]}
    team = make_team("headless", settings={"hooks": {"PreToolUse": [hook]}})
    heard = []

    def brain(request):
        if "HOUSE-RULE" not in text_of(request["messages"][0]):
            return team.script(request)
        heard.append(text_of(request["messages"]))
        return [say(handoff_block(bills.handoff()) if "bee-handoff" in heard[-1] else "My brief is missing.")]

    team.model.brain = brain
    team.run(ONE_STEP)
    assert [bills.SYMPTOM in text for text in heard[:2]] == [False, True]
    assert team.status()["result"] == "success"


def test_a_headless_worker_may_work_past_the_client_s_limit(make_team):
    team = make_team("headless", env={"CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS": "5000"})

    @team.on("investigate")
    def _(worker):
        threading.Event().wait(15)
        yield from bills.investigate(worker)

    team.type(ONE_STEP)
    assert team.status()["result"] == "success", team.account()
