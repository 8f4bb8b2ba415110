"""Input of the wrong type or shape, most of it found by fuzzing."""

import pytest
from desk import block
from lab import bills

from beeteam.evidence.block import Malformed
from beeteam.evidence.handoff import parse


def after(tool, response, **more):
    return "PostToolUse", {"tool_name": tool, "tool_response": response, **more}


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        pytest.param(*after("AskUserQuestion", {"answers": 1}), id="answers"),
        pytest.param(*after("Agent", {"agentId": 1}, tool_use_id="call"), id="agent id"),
        pytest.param(*after("TaskCreate", {"task": "x"}, tool_input={"subject": "bee-investigate"}), id="task"),
        pytest.param("SessionStart", {"session_id": 0}, id="session id"),
        pytest.param("Stop", {"background_tasks": [None, [], {"id": {}}]}, id="background tasks"),
    ],
)
def test_a_field_of_the_wrong_type_leaves_the_run_readable(desk, name, fields):
    desk.event("SessionStart")
    desk.type(f"/team:debug {bills.SYMPTOM}", {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"})
    desk.send(desk.spawn("live-test"), {"status": "blocked", "summary": "Which currency?"})
    desk.event("PreToolUse", tool_name="Agent", tool_use_id="call", tool_input={"prompt": "Step: investigate"})
    desk.event(name, **fields)
    assert desk.status()["state"] == "running"


def test_a_write_to_a_path_with_a_null_byte_is_denied(desk):
    desk.type(f"/team:debug {bills.SYMPTOM}")
    assert desk.use("Write", desk.spawn("live-test"), file_path="\0").output


@pytest.mark.parametrize("line", [float("inf"), 10**30, -1, [], "\ud800"], ids=ascii)
def test_a_line_that_is_no_line_number_is_malformed(line):
    with pytest.raises(Malformed, match="line"):
        parse(block(bills.handoff(bills.finding(evidence=[bills.citation(line=line)]))), [], [])
