"""A lead that drifts, a user who interrupts, and teams that are not ours."""

import json

import pytest
from lab import bills, tasks
from lab.model import say, use

SHORT = f"/team:debug {bills.SYMPTOM} --without review-security,consolidate"


def test_a_lead_that_drifts_is_brought_back(team):
    early = {"name": "bee-reviewer", "subagent_type": "team:investigator", "description": "x", "prompt": "Sum up."}
    detours = [[use("Read", file_path=str(team.project / "bills/split.py")), use("Agent", **early)], [say("Later.")]]
    team.lead.drift = lambda text, calls: detours.pop(0) if detours else None

    team.run(f"/team:debug {bills.SYMPTOM} --without review-security")

    assert "the lead only relays" in team.lead.heard
    assert "/team:cancel" in team.lead.heard
    assert "That spawn is not due" in team.lead.heard
    assert "return [each] * people" not in team.lead.heard.split("bee-handoff")[0]
    assert team.script.steps_run == ["consolidate", "investigate", "live-test"]


def test_the_user_can_ask_the_lead_something_and_leave_a_note_in_mid_run(team):
    go = team.hold("investigate")
    read = [use("Read", file_path=str(team.project / "bills/split.py"))]
    team.lead.drift = lambda text, calls: read if "what does split do" in text else None
    team.type(f"/team:debug {bills.SYMPTOM} --without review-security")
    team.wait_for_screen("live-test done")
    team.wait(lambda: "bee-live-tester" not in team.teammates())

    team.type("what does split do?")
    team.wait(lambda: "Share total cents among people" in team.lead.heard)
    team.type("/team:note Cents are integers.")
    team.wait(lambda: any("Cents are integers." in call["message"] for call in team.lead.called("SendMessage")))

    go.set()
    team.wait_for_end()
    assert "Cents are integers." in team.worker("consolidate").brief
    assert len(team.runs()) == 1
    assert team.status()["result"] == "success"


@pytest.mark.parametrize("kind", ["in-process", "tmux"])
def test_a_worker_s_permission_prompt_is_the_user_s_to_answer(make_team, kind):
    team = make_team(kind)

    @team.on("live-test")
    def _(worker):
        yield [use("Bash", command="python3 -m bills 7 2")]
        yield worker.hand_off(bills.handoff())

    team.type(SHORT)
    team.wait_for_screen("Do you want to proceed?")
    if kind == "in-process":  # For a pane's prompt, a busy client may send no notification.
        team.wait(lambda: "waits for your permission: Bash" in team.cli("status").stdout)
    assert len(team.worker("live-test").heard) == 1

    team.wait(lambda: team.client.press("Enter") or len(team.worker("live-test").heard) > 1)
    team.wait_for_end()
    assert "3 3" in team.worker("live-test").heard[1]


def test_the_task_list_mirrors_the_steps(make_team):
    team = make_team(env={"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"})
    go = team.hold("live-test")

    @team.on("investigate")
    def _(worker):
        yield [use("TaskUpdate", taskId="1", status="completed")]
        yield [use("TaskCreate", subject="look around", description="Anything.")]
        yield from bills.investigate(worker)

    team.type(f"/team:debug {bills.SYMPTOM}")
    team.wait(lambda: tasks.status(team.client.home, "bee-investigate") == "completed")
    team.wait(lambda: tasks.status(team.client.home, "bee-live-test") == "in_progress")

    now = tasks.read(team.client.home)
    assert len(now) == 6
    assert now["bee-live-test"]["owner"] == "bee-live-tester"
    assert now["bee-review-security"]["blockedBy"] == [now["bee-investigate"]["id"], now["bee-live-test"]["id"]]
    assert "no accepted handoff" in team.worker("investigate").heard[1]
    assert 'starts with "bee-"' in team.worker("investigate").heard[2]
    go.set()
    team.wait_for_end()
    # The client deletes a list whose tasks are all completed, so the lead's calls are what is left to look at.
    completed = {call["taskId"] for call in team.lead.called("TaskUpdate") if call.get("status") == "completed"}
    assert completed == {task["id"] for task in now.values()}
    assert "bee-review-perf (skipped)" in [call.get("subject") for call in team.lead.called("TaskUpdate")]
    assert "TODO_TOOLS" not in team.lead.said[0]


def test_a_foreign_teammate_is_left_alone_and_stops_the_next_team(team):
    go = team.hold("investigate")
    note = team.project / "note.txt"

    @team.on("foreign")
    def _(worker):
        yield [use("Write", file_path=str(note), content="mine")]
        yield [say("Finished, with no handoff.")]

    spawn = [[use("Agent", name="scribe", description="notes", prompt="Team: theirs\nStep: foreign")]]
    team.lead.drift = lambda text, calls: spawn.pop() if "take notes" in text and spawn else None
    (team.client.home / ".claude/settings.json").write_text(json.dumps({"permissions": {"allow": ["Write", "Bash"]}}))
    team.type(SHORT)
    team.wait_for_screen("live-test done")
    team.type("take notes")
    team.wait(note.exists)
    go.set()
    team.wait_for_end()
    team.type(SHORT)
    team.wait_for_screen("This session has a team already: scribe")
    assert team.teammates() == ["scribe"]
    assert len(team.worker("foreign").heard) == 2, "it was never nudged"
