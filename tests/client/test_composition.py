"""The whole ladder, from transcripts that the real client wrote."""

import json

from lab.bills import handoff
from lab.model import say, text_of, use

DAY = 86_400_000


def session(team, *turns):
    """One headless session, in which the lead makes these calls, turn by turn."""
    left = list(turns)
    team.lead.drift = lambda text, calls: [use(tool, **given) for tool, given in left.pop(0)] if left else None
    team.client.headless("get to work")


def spread_over_days(team):
    """The clock cannot be turned back, so the recorded sessions are moved two days apart."""
    path = team.project / ".planning/patterns/sessions.jsonl"
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    for number, line in enumerate(lines):
        for key in ("startTime", "endTime"):
            line["data"][key] -= 2 * DAY * (len(lines) - number)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def test_sessions_become_a_skill_an_agent_and_a_team_that_the_client_loads(make_team):
    team = make_team(settings={"permissions": {"allow": ["Bash", "Skill"]}})
    for name in ("money", "rounding"):
        team.write(
            f".claude/skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: On {name}.\n---\nMind the {name}."
        )
    for name in ("drafter", "checker"):
        team.write(f".claude/agents/{name}.md", f"---\nname: {name}\ndescription: A {name}.\ntools: Read\n---\nHelp.")

    @team.on("foreign")
    def _(worker):
        yield [say("Helped.")]

    def work():
        agents = [
            [("Agent", {"subagent_type": name, "description": name, "prompt": "Team: none\nStep: foreign"})]
            for name in ("drafter", "checker")
        ]
        shell = [("Bash", {"command": "TOKEN=hunter2 python3 -m bills 100 3 && python3 -m unittest discover -s tests"})]
        session(team, [("Skill", {"skill": "money"}), ("Skill", {"skill": "rounding"})], shell, *agents)

    for _ in range(4):
        work()
    assert not (team.project / ".planning").exists()
    team.client.headless("/team:suggest --observe")
    work()
    assert "rounding" in (team.project / ".planning/patterns/sessions.jsonl").read_text()
    assert team.cli("suggest", "--backfill").returncode == 0
    assert "hunter2" not in (team.project / ".planning/patterns/sessions.jsonl").read_text()
    spread_over_days(team)

    found = {
        proposal["kind"]: proposal for proposal in json.loads(team.cli("suggest", "--json").stdout)["suggestions"][::-1]
    }
    assert (found["agent"]["members"], found["team"]["members"]) == (["money", "rounding"], ["drafter", "checker"])
    for kind in ("skill", "team"):
        assert team.cli("suggest", "--accept", found[kind]["id"]).returncode == 0
    for other in json.loads(team.cli("suggest", "--json").stdout)["suggestions"]:
        if other["kind"] != "agent":
            team.cli("suggest", "--dismiss", other["id"])
    team.type("/team:suggest")
    team.choose(found["agent"]["path"], 1)
    team.wait((team.project / found["agent"]["path"]).exists)

    team.client.headless("hello")
    loaded = text_of(team.lead.requests[-1]["messages"]) + json.dumps(team.lead.requests[-1]["tools"])
    assert f"- {(team.project / found['skill']['path']).parent.name}:" in loaded
    assert f"- {(team.project / found['agent']['path']).stem}: Use when" in loaded
    team.hands_off("drafter", handoff(summary="Drafted."))
    team.client.headless(f"/team:run {(team.project / found['team']['path']).stem} check the bill")
    assert "Drafted." in team.worker("checker").brief
