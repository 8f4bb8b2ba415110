"""The commands in hooks.json, run through sh. Exit 2 blocks the client, so only an objection may give it."""

import json
import shutil
import venv

import pytest
from desk import block
from lab.bills import SYMPTOM, handoff
from lab.client import CHECKOUT

EVENTS = list(json.loads((CHECKOUT / "hooks/hooks.json").read_text())["hooks"])
ONE_FOR_EACH_SCRIPT = ["UserPromptExpansion", "TeammateIdle", "TaskCompleted", "TaskCreated", "PreToolUse"]
QUIET = (0, "", "")


@pytest.fixture
def worker(desk):
    desk.type(f"/team:debug {SYMPTOM}")
    return desk.spawn("investigate")


@pytest.mark.parametrize("event", ONE_FOR_EACH_SCRIPT)
def test_empty_or_broken_input_is_let_through(desk, worker, event):
    wrong_types = {"hook_event_name": event, "session_id": 1, "cwd": [], "tool_input": "x", "teammate_name": {}}
    for stdin in (b"", b'{"cut', b"\xff\xfe\x00", b"[]", wrong_types):
        assert desk.run_hook(event, stdin) == QUIET


def test_foreign_events_get_no_output_even_during_a_run(desk, worker):
    foreign = {"session_id": "another", "team_name": "docs", "teammate_name": "writer", "task_subject": "Write"}
    for event in set(EVENTS) - {"SessionStart"}:  # which mentions an unfinished run
        assert desk.run_hook(event, desk.fields(event, foreign, tool_name="Edit")) == QUIET
    assert not (desk.data / "hook-crashes.jsonl").exists()


def test_an_objection_exits_2_and_a_denial_is_json(desk, worker):
    nudge = desk.run_hook("TeammateIdle", desk.fields("TeammateIdle", worker))
    assert (nudge.code, "no accepted handoff" in nudge.err) == (2, True)
    denied = desk.run_hook("PreToolUse", desk.fields("PreToolUse", tool_name="Read"))
    assert (denied.code, json.loads(denied.out)["hookSpecificOutput"]["permissionDecision"]) == (0, "deny")


def test_a_missing_dependency_lets_the_call_through_and_leaves_a_trace(desk, worker):
    venv.create(desk.root / "bare", symlinks=True)
    (desk.data / "python").write_text(f"{desk.root}/bare/bin/python\n")
    sending = desk.fields("PreToolUse", worker, tool_name="SendMessage", tool_input={"message": block(handoff())})
    assert desk.run_hook("PreToolUse", sending) == QUIET
    assert "ModuleNotFoundError" in (desk.data / "hook-crashes.jsonl").read_text()


@pytest.mark.parametrize("missing", ["beeteam", "hooks/enter.py", "hooks/call-python", "hooks/*"])
def test_a_missing_script_never_blocks(desk, worker, missing):
    plugin = desk.root / "the plugin"
    shutil.copytree(CHECKOUT / "hooks", plugin / "hooks", ignore=shutil.ignore_patterns("__pycache__"))
    if missing != "beeteam":
        (plugin / "beeteam").symlink_to(CHECKOUT / "beeteam")
    for path in list(plugin.glob(missing)):
        path.unlink()
    for event in ONE_FOR_EACH_SCRIPT:
        assert desk.run_hook(event, desk.fields(event, worker), plugin).code != 2


def test_a_missing_python_never_blocks(desk, worker):
    (desk.data / "python").write_text(f"{desk.root}/gone\n")
    for event in ONE_FOR_EACH_SCRIPT:
        assert desk.run_hook(event, desk.fields(event, worker), env={"PATH": str(desk.home)}).code == 0
