"""The lead driver with the sandbox on, in auto mode, beside another plugin's hook, and with a role's settings."""

import json

import pytest
from claude.relay import LIGHT, calls, relay, send_mail, with_light_team
from desk import SESSION, actions, block, denial, said, silent, spawns, specific
from lab.bills import SYMPTOM, citation, finding, handoff
from writers import HEADLESS, recipe, write

from beeteam.claude.hooks import sandbox
from beeteam.store import files


@pytest.fixture
def desk(desk):
    return with_light_team(desk)


# The sandbox


@pytest.fixture
def confined(desk, monkeypatch):
    """Types a command where its ! line cannot write to the data folder, and returns what that line prints."""
    monkeypatch.setattr(sandbox, "_TRANSCRIPT_LAG", 0)
    desk.event("UserPromptExpansion", command_name="team:run", command_args=f"light {SYMPTOM}")
    assert sandbox.postpone(SESSION) == ""
    with monkeypatch.context() as patch:
        patch.setattr(files, "can_write", lambda _: False)
        return sandbox.postpone(SESSION)


def test_a_confined_command_is_served_once_by_the_stop_hook(desk, confined):
    desk.transcript("lead", ("user", confined))
    printed = desk.run_hook("Stop", desk.fields("Stop")).out
    assert spawns(actions(json.loads(printed)["hookSpecificOutput"]["additionalContext"])) == [
        "investigate",
        "live-test",
    ]
    assert "still open" not in said(desk.stop())


def test_a_command_whose_line_did_not_run_is_not_served(desk, confined):
    desk.transcript("lead", ("user", "[shell command execution disabled by policy]"))
    assert desk.stop() == []
    assert desk.status()["run"] is None


def test_a_command_that_the_user_interrupted_is_not_served_later(desk, confined):
    desk.transcript("lead", ("user", confined))
    desk.event("UserPromptSubmit", prompt="Never mind.")
    assert desk.stop() == []


# Auto mode


def test_a_subagent_hands_off_through_subagent_handback(desk):
    desk.type(LIGHT, HEADLESS)
    worker = desk.spawn("investigate")

    def report(text):
        return desk.use("SubagentHandback", worker, message=text)

    assert "Call this tool again" in denial(report("I found it."))
    assert "not in bills/split.py" in denial(report(block(handoff(finding(evidence=[citation("each = round(1)")])))))
    assert specific(report(block(handoff())), "updatedInput") == {"message": "Handed off."}
    assert silent(desk.event("SubagentStop", worker, last_assistant_message="Handed off."))
    assert desk.states()["investigate"] == "done"


def test_a_subagent_that_never_hands_off_may_report_in_the_end(desk):
    desk.type(LIGHT, HEADLESS)
    worker = desk.spawn("investigate")
    assert [bool(denial(desk.use("SubagentHandback", worker, message="No."))) for _ in range(3)] == [True, True, False]
    assert desk.states()["investigate"] == "failed"


def test_a_handback_that_no_hook_stored_is_taken_from_the_transcript(desk):
    desk.type(LIGHT, HEADLESS)
    worker = desk.spawn("investigate")
    call = {"type": "tool_use", "id": "1", "name": "SubagentHandback", "input": {"message": block(handoff())}}
    desk.transcript(f"lead/subagents/agent-{worker['agent_id']}", ("assistant", [call]))
    desk.stop(background_tasks=[])
    assert desk.states()["investigate"] == "done"


# Another plugin's hook, which rewrites the same call last


@pytest.mark.parametrize("task", ["a cent is lost", "a cent is lost " * 1000], ids=["short", "long"])
def test_a_worker_whose_brief_was_dropped_gets_it_once(desk, task):
    desk.type(f"/team:run light {task}", HEADLESS)
    desk.event("PreToolUse", tool_name="Agent", tool_use_id="1", tool_input={"prompt": "Step: investigate"})
    worker = {"agent_id": "unannounced", "agent_type": "team:investigator"}
    desk.transcript("lead/subagents/agent-unannounced", ("user", "House rules.\nStep: investigate"))
    told = desk.event("SubagentStop", worker).objection
    kept = desk.folder() / "briefs/bee-debugger.md"
    assert len(told) < 10_000
    assert task.strip() in (kept.read_text() if str(kept) in told else told)
    assert "no accepted handoff" in desk.event("SubagentStop", worker).objection


def test_the_placeholder_of_a_long_message_names_the_file_that_holds_it(desk):
    desk.type(LIGHT)
    desk.spawn("investigate")
    found = desk.type("/team:note " + "Cents are integers. " * 50)
    text = send_mail(desk, found)
    path = calls(found, "SendMessage")[0]["message"].split()[-1].rstrip(")")
    assert (desk.project / path).read_text() == text


# A role's settings


def test_what_the_lead_cannot_apply_is_named_once_at_the_start(desk):
    recipe(desk, "{id: one, role: mason}", "{id: two, role: researcher, after: [one]}", more="read_only: true")
    fields = "model: claude-opus-4-1-20250805\neffort: high\nmaxTurns: 9"
    write(desk, ".claude/agents/mason.md", f"---\nname: mason\ndescription: Builds.\n{fields}\n---\nBuild.")
    first = desk.type("/team:run pair look")
    assert calls(first, "Agent")[0]["model"] == "opus"
    assert "mason: model claude-opus-4-1-20250805 (it gets opus), effort high, maxTurns 9." in said(first)
    assert said(relay(desk, first)).count("cannot apply") == 1
