"""A user's own recipe and roles, with each role's limits."""

import json

from lab.bills import handoff
from lab.model import say, use


def add_role(team, name, frontmatter=""):
    team.write(
        f".claude/agents/{name}.md", f"---\nname: {name}\ndescription: A {name}.\n{frontmatter}\n---\nBe a {name}."
    )


def add_recipe(team, frontmatter):
    team.write(".bee/teams/mine/team.md", f"---\nname: mine\ndescription: Mine.\n{frontmatter}\n---\nBe brief.")


def test_a_leader_assigns_and_hooks_hold_each_worker_to_its_role(team):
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
