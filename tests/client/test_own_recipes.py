"""Users' own recipes and roles: each topology, and a role's limits."""

import json
import threading

import pytest
from lab.bills import handoff
from lab.model import say, use


def add_role(team, name, frontmatter=""):
    team.write(
        f".claude/agents/{name}.md", f"---\nname: {name}\ndescription: A {name}.\n{frontmatter}\n---\nBe a {name}."
    )


def add_recipe(team, frontmatter):
    team.write(".bee/teams/mine/team.md", f"---\nname: mine\ndescription: Mine.\n{frontmatter}\n---\nBe brief.")


def test_a_leader_assigns_and_hooks_hold_each_worker_to_its_role(any_team):
    team = any_team
    (team.client.home / ".claude/settings.json").write_text(json.dumps({"permissions": {"allow": ["Bash", "Write"]}}))
    team.write(".claude/skills/style/SKILL.md", "---\nname: style\ndescription: Style.\n---\nCents are integers.")
    add_role(team, "historian", "tools: Bash(git log:*)\nmodel: haiku\nskills: style")
    add_role(team, "scout", "tools: Read, Write\nsubagents: true")
    add_role(team, "spare")
    add_recipe(team, "roles: historian, scout, spare\non_demand: spare")
    tasks = [{"id": name, "role": name, "task": f"Look, {name}."} for name in ("historian", "scout")]
    team.hands_off("plan", handoff(assignments=tasks))

    @team.on("work.historian")
    def _(worker):
        yield [use("Bash", command="git log --oneline")]
        yield [use("Bash", command="git log; touch trace")]
        yield worker.hand_off(handoff(summary="One commit."))

    @team.on("search")
    def _(worker):
        yield [use("Bash", command="touch trace")]
        yield [say("Nothing found.")]

    @team.on("work.scout")
    def _(worker):
        yield [use("Agent", name="mine", description="search", prompt="Search.\nTeam: none\nStep: search")]
        team.wait(lambda: "search" in team.script.steps_run and team.worker("search").heard[1:])
        yield worker.hand_off(handoff())

    team.run("/team:run mine look around")

    historian = team.worker("work.historian")
    assert all(text in historian.brief for text in ("Be a historian.", "Be brief.", "Cents are integers."))
    assert "haiku" in historian.first_request["model"]
    assert "Split bills" in historian.heard[1]
    assert "not among your role's tools" in historian.heard[2]
    assert "not among your role's tools" in team.worker("search").heard[1]
    assert not (team.project / "trace").exists()
    assert "One commit." in team.worker("sum-up").brief
    assert team.script.steps_run == ["plan", "search", "sum-up", "work.historian", "work.scout"]


def test_a_json_pipeline_hands_each_stage_the_one_before(make_team):
    team = make_team("headless")
    members = [
        {"agentId": "edit", "name": "edit", "agentType": "worker", "prompt": "Edit.", "after": ["draft"]},
        {"agentId": "draft", "name": "draft", "agentType": "coordinator", "prompt": "Draft."},
    ]
    described = {"name": "docs", "description": "Docs.", "leadAgentId": "draft", "createdAt": "2026-04-25T10:00:00Z"}
    team.write(".claude/teams/docs.json", json.dumps({**described, "topology": "pipeline", "members": members}))
    team.hands_off("draft", handoff(summary="A first draft."))
    team.run("/team:run docs write the manual")
    assert [worker.step for worker in team.script.workers] == ["draft", "edit"]
    assert "A first draft." in team.worker("edit").brief

    team.type("/team:list")
    assert all(name in team.printed for name in ("docs", "team:debug"))


@pytest.mark.parametrize("kind", ["in-process", "headless"])
def test_in_a_swarm_each_task_is_claimed_once_and_peers_hear_each_other(make_team, kind):
    team = make_team(kind)
    add_role(team, "ant")
    add_role(team, "wasp")
    add_recipe(team, "roles: ant, wasp\ntopology: swarm")
    team.hands_off("schedule", handoff(assignments=[{"id": name, "task": f"Task {name}."} for name in "abc"]))
    both, told = threading.Barrier(2), threading.Event()

    @team.on("work.a")
    def _(worker):
        both.wait(60)
        if worker.teammate:
            yield [use("SendMessage", to="bee-wasp", summary="news", message="Said directly.")]
        told.set()
        yield worker.hand_off(handoff(messages=[{"to": "all", "text": "Mind the remainder."}]))

    @team.on("work.b")
    def _(worker):
        both.wait(60)
        told.wait(60)
        yield worker.hand_off(handoff())

    team.run("/team:run mine tidy up")

    steps = team.script.steps_run
    assert [steps.count(f"work.{name}") for name in "abc"] == [1, 1, 1]
    assert "Mind the remainder." in team.worker("work.b.round2").brief
    assert kind == "headless" or '"success":true' in team.worker("work.a").heard[1]
