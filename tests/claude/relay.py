"""A lead that makes the calls of its blocks, on a desk."""

import os

from desk import block, denial, specific
from lab import bills
from writers import write

from beeteam.store import runs

LIGHT = f"/team:run light {bills.SYMPTOM}"
_LIGHT_TEAM = """---
name: light
description: The shape of the debug team, without its copies and checks.
needs_branch: true
read_only: true
roles: [debugger, live-tester, perf, reviewer]
steps:
  - {id: investigate, role: debugger}
  - {id: live-test, role: live-tester}
  - {id: review-perf, role: perf, after: [investigate], when: {flag: performance}}
  - {id: consolidate, role: reviewer, after: [investigate, live-test, review-perf], returns: [findings], report: true}
---
"""


def with_light_team(desk):
    """Adds the team that LIGHT starts, for tests that have no use for the time that a copy takes."""
    write(desk, ".bee/teams/light/team.md", _LIGHT_TEAM)
    return desk


def calls(found, tool):
    return [action["input"] for action in found if action.get("tool") == tool]


def stored(desk):
    return runs.choose(desk.project).read()


def start_worker(desk, call):
    """Makes an Agent call. Returns the fields by which the worker's events name it, and its brief."""
    fields = {"tool_name": "Agent", "tool_use_id": f"call-{os.urandom(4).hex()}"}
    reply = desk.event("PreToolUse", **fields, tool_input=call)
    given = specific(reply, "updatedInput")
    assert given, denial(reply)
    teammate, agent_id = stored(desk).session.backend == "teammates", f"a{fields['tool_use_id']}"
    response = {"status": "teammate_spawned" if teammate else "async_launched", "agentId": agent_id}
    desk.event("PostToolUse", **fields, tool_input=given, tool_response=response)
    return {"agent_id": agent_id, "agent_type": given["name" if teammate else "subagent_type"]}, given["prompt"]


def send_mail(desk, found):
    """Sends the one message among the actions, and returns the text that its worker gets."""
    (mail,) = calls(found, "SendMessage")
    fields = {"tool_name": "SendMessage", "tool_use_id": f"call-{os.urandom(4).hex()}"}
    sent = specific(desk.event("PreToolUse", **fields, tool_input=mail), "updatedInput")
    desk.event("PostToolUse", **fields, tool_input=sent)
    return sent["message"]


def relay(desk, found, handoffs=None):
    """Obeys blocks until one asks the user or none comes, with workers that hand off at once. Returns all actions."""
    done = []
    while found:
        done += found
        if calls(found, "AskUserQuestion"):
            break
        for call in calls(found, "TaskStop"):
            desk.dismiss(call["task_id"])
        for call in calls(found, "SendMessage"):
            assert call["message"] == {"type": "shutdown_request"}
            desk.dismiss(call["to"])
        for call in calls(found, "Agent"):
            step = call["prompt"].removeprefix("Step: ")
            who, desk.briefs[step] = start_worker(desk, call)
            handoff = (handoffs or {}).get(step, bills.handoff())
            assert not desk.event("SubagentStop", who, last_assistant_message=block(handoff)).objection
        found = desk.stop()
    return done
