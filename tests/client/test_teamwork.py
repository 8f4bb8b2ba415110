"""Messages, the task list and the user's own team hooks, in the real client."""

import json
import threading

import pytest
from lab import bills, tasks
from lab.client import until
from lab.model import say, use

TASKS = {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"}
DONE = {"status": "done", "summary": "Done."}
SUM = "{id: sum, role: front, after: [ui], owns: [sum]}]"
WISH = "Please add the currency."


def command(line):
    return [{"hooks": [{"type": "command", "command": line}]}]


def logged(*events):
    return {event: command('(cat; echo) >> "$HOME/hooks.jsonl"') for event in events}


def fired(team, event):
    lines = (team.client.home / "hooks.jsonl").read_text().split("\n")
    return [fields for fields in map(json.loads, filter(None, lines)) if fields["hook_event_name"] == event]


def add_team(team, frontmatter):
    for name in ("front", "back"):
        team.write(f".claude/agents/{name}.md", f"---\nname: {name}\ndescription: B.\ntools: Read, Write\n---\nBuild.")
    team.write(
        ".bee/teams/pair/team.md", f"---\nname: pair\ndescription: P.\nroles: [front, back]\n{frontmatter}\n---\n"
    )


def test_each_team_hook_fires_in_a_debug_run_and_knows_the_worker_at_no_cost(make_team):
    hooks = logged("TaskCreated", "TaskCompleted", "TeammateIdle")
    team = make_team(driver=None, env=TASKS, settings={"hooks": hooks})
    for step in ("investigate", "live-test"):
        team.hands_off(step, bills.handoff(bills.finding()))
    go = threading.Event()

    @team.on("consolidate")
    def _(worker):
        go.wait(100)
        yield worker.hand_off(bills.handoff(bills.finding()))

    team.type(f"/team:debug --without review-security {bills.SYMPTOM}")
    team.wait(lambda: "consolidate" in team.script.steps_run)
    team.wait(lambda: tasks.status(team.client.home, "bee-investigate") == "completed")
    team.wait(lambda: tasks.status(team.client.home, "bee-consolidate") == "in_progress")
    team.wait(lambda: "bee-review-security (skipped)" in tasks.read(team.client.home))
    now = tasks.read(team.client.home)
    assert (now["bee-investigate"]["owner"], now["bee-consolidate"]["owner"]) == ("bee-debugger", "bee-reviewer")
    assert now["bee-review-security (skipped)"]["id"] in now["bee-consolidate"]["blockedBy"]
    go.set()
    team.wait_for_end()

    created = {event["task_subject"]: event["task_description"] for event in fired(team, "TaskCreated")}
    completed = [event for event in fired(team, "TaskCompleted") if event["task_subject"] == "bee-investigate"]
    assert "bee-debugger" in created["bee-investigate"]
    assert [event.get("teammate_name") for event in completed] == ["bee-debugger", None]  # then it is ticked off
    idle = sorted(event["teammate_name"] for event in fired(team, "TeammateIdle"))
    assert idle == ["bee-debugger", "bee-live-tester", "bee-reviewer"]
    assert team.lead.requests == [] and [len(worker.heard) for worker in team.script.workers] == [1, 1, 1]


@pytest.mark.parametrize(
    ("kind", "driver", "hook"),
    [
        ("in-process", None, "TeammateIdle"),
        ("headless", None, "TaskCompleted"),
        ("in-process", "lead", "TeammateIdle"),
    ],
)
def test_a_users_hook_holds_a_worker_until_it_passes_or_the_bound_is_reached(make_team, kind, driver, hook):
    """The hook lets ui go once it has a licence, and api never."""
    gate = "grep -q 'bee-back\\|bee-api' || ! [ -e LICENCE ] || exit 0; echo Add a licence. >&2; exit 2"
    settings = {"hooks": {hook: command(gate)}, "permissions": {"allow": ["Write"]}}
    team = make_team(kind, driver=driver, env=TASKS, settings=settings)
    add_team(team, "steps: [{id: ui, role: front, owns: [LICENCE]}, {id: api, role: back, owns: [api]}, " + SUM)

    @team.on("ui")
    def _(worker):
        heard = yield worker.hand_off(DONE)
        while "Add a licence." not in heard:
            heard = yield [say("Bye.")]
        yield [use("Write", file_path=str(team.project / "LICENCE"), content="MIT\n")]
        yield worker.hand_off({**DONE, "summary": "With a licence."})

    team.hands_off("api", DONE)
    team.hands_off("sum", DONE)
    team.run("/team:run pair build it")
    assert team.script.steps_run == ["api", "sum", "ui"] and "With a licence." in team.worker("sum").brief
    assert "Add a licence." in "".join(team.worker("api").heard)
    assert set(team.states().values()) == {"done"}
    assert team.section("Messages").count("Not served") == 1 and f"{hook} hook to bee-back" in team.report()
    assert driver or team.lead.requests == []


def test_a_message_arrives_in_time_and_one_for_the_user_is_shown(make_team):
    team, sent = make_team(driver=None), threading.Event()
    add_team(team, "read_only: true\nsteps: [{id: ui, role: front}, {id: api, role: back}]")

    @team.on("ui")
    def _(worker):
        until(lambda: "api" in team.script.steps_run)
        yield [use("SendMessage", to="all", summary="a wish", message=WISH)]
        yield [use("SendMessage", to="team-lead", summary="a doubt", message="The key is in git.")]
        sent.set()
        yield worker.hand_off(DONE)

    @team.on("api")
    def _(worker):
        sent.wait(100)
        yield [use("Read", file_path=str(team.project / "README.md"))]
        yield worker.hand_off(DONE)

    team.run("/team:run pair build it")
    assert "Sent." in team.worker("ui").heard[1] and "error" not in team.worker("ui").heard[1]
    assert [WISH in heard for heard in team.worker("api").heard] == [False, True]
    assert team.shows("bee-front writes: The key is in git.") and team.lead.requests == []
    assert team.section("Messages").strip() == "- bee-front to you: The key is in git."


def test_a_peer_that_has_finished_takes_the_next_task(make_team):
    team = make_team(driver=None, env=TASKS)
    add_team(team, "topology: swarm\nlead: front\nread_only: true")
    team.hands_off("schedule", {**DONE, "assignments": [{"id": name, "task": f"Task {name}."} for name in "abc"]})

    @team.on("work")
    def _(worker):
        yield worker.hand_off({**DONE, "summary": f"Did {worker.step}."})

    team.run("/team:run pair look")
    peers = [worker for worker in team.script.workers if worker.step != "schedule"]
    assert [(peer.name, peer.step) for peer in peers] == [("bee-back", f"work.{name}") for name in "abc"]
    assert all(f"Did work.{name}." in team.report() for name in "abc")
    assert [len(peer.heard) for peer in peers] == [1, 1, 1]
    assert all(team.status()["steps"][peer.step]["tokens"] == 1000 for peer in peers)
