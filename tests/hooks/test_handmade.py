"""A bee- team that someone made by hand, with no run behind it."""

import json

import pytest
from desk import SESSION, block, silent

from beeteam.claude.hooks import manual_team
from beeteam.names import PROBE_FRAGMENT

HANDOFF = block({"status": "done", "summary": "Looked."})


@pytest.fixture(autouse=True)
def no_transcript_lag(monkeypatch):
    monkeypatch.setattr(manual_team, "_TRANSCRIPT_LAG", 0)


def scout(desk, *turns, name="bee-scout"):
    return {"teammate_name": name, "transcript_path": desk.transcript(name, *turns)}


@pytest.mark.parametrize("event", ["TeammateIdle", "TaskCompleted"])
def test_a_worker_without_a_handoff_is_nudged_twice(desk, event):
    worker = scout(desk, ("user", f"Look around, and end like this:\n{HANDOFF}"))
    assert [bool(desk.event(event, worker).objection) for _ in range(4)] == [True, True, False, False]
    assert desk.event(event, scout(desk, name="bee-other")).objection


@pytest.mark.parametrize(
    "content", [HANDOFF, [{"type": "tool_use", "name": "SendMessage", "input": {"message": HANDOFF}}]]
)
def test_a_worker_that_handed_off_may_idle(desk, content):
    assert silent(desk.event("TeammateIdle", scout(desk, ("user", "Look."), ("assistant", content))))


@pytest.mark.parametrize(
    ("team", "subject", "description", "objection"),
    [
        ("bee-audit", "bee-look", "Look around.", ""),
        ("bee-audit", "look", "Look around.", 'starts with "bee-"'),
        ("docs", "bee-look", " ", "needs a description"),
        ("beekeepers", "look", "", ""),
    ],
)
def test_a_task_needs_the_prefix_and_a_description(desk, team, subject, description, objection):
    reply = desk.event("TaskCreated", team_name=team, task_subject=subject, task_description=description)
    assert objection in reply.objection if objection else silent(reply)


@pytest.mark.parametrize("event", ["TeammateIdle", "TaskCompleted", "TaskCreated"])
@pytest.mark.parametrize("header", ["", "Team: bee-skill-probe-1\nStep: probe\n"])
def test_the_probe_passes(desk, event, header):
    assert silent(desk.event(event, scout(desk, ("user", header + PROBE_FRAGMENT))))


@pytest.mark.parametrize(
    "turns",
    [
        [("user", "Read the docs."), ("user", [{"type": "tool_result", "content": PROBE_FRAGMENT}])],
        [("user", "Read the docs."), ("assistant", PROBE_FRAGMENT)],
        [("user", f"Team: bee-audit\nStep: look\nWhy does it ask: {PROBE_FRAGMENT}")],
    ],
)
def test_a_worker_that_only_read_the_probes_words_is_no_probe(desk, turns):
    assert desk.event("TeammateIdle", scout(desk, *turns)).objection


def test_the_probes_words_in_the_leads_transcript_make_no_probe(desk):
    desk.transcript("lead", ("user", PROBE_FRAGMENT))
    assert desk.idle({"agent_id": "a1", "agent_type": "bee-scout"}).objection


@pytest.mark.parametrize("event", ["TaskCreated", "TaskCompleted"])
def test_a_bee_subject_counts_only_while_the_session_has_a_team(desk, event):
    def team(session, *members):
        config = desk.home / ".claude/teams" / session / "config.json"
        config.parent.mkdir(parents=True, exist_ok=True)
        config.write_text(json.dumps({"leadSessionId": session, "members": [{"name": name} for name in members]}))

    def refused():
        return bool(desk.event(event, task_subject="bee-queue: raise the retry limit").objection)

    assert not refused()
    team("another", "team-lead", "scout")
    team(SESSION, "team-lead")
    assert not refused()
    team(SESSION, "team-lead", "scout")
    assert refused()
