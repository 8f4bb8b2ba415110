"""The whole ladder, from transcripts that the real client wrote."""

import json
import re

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
    team = make_team(driver=None, settings={"permissions": {"allow": ["Bash", "Skill"]}})
    team.client.env["CLAUDE_CODE_EXECPATH"] = team.client.claude
    drafting = []

    def draft(request):
        """Only a request with no tools comes here. It answers for the skill and the agent, and fails the team."""
        asked = text_of(request["messages"])
        if not (kind := re.search(r"Make it a Claude Code (skill|agent)", asked)):
            return [say("ok")]
        drafting.append(kind[1])
        recorded = asked.partition("Recorded:\n```text\n")[2].partition("\n```")[0].splitlines()
        steps = "".join(f"- `{step}`\n" for step in recorded)
        return [say(f"---\nname: bill-{kind[1]}\ndescription: Use when checking a bill.\n---\n{steps}")]

    team.model.plain = draft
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
    assert "A model named" in team.cli("suggest", "--accept", found["skill"]["id"]).stdout
    assert "plain draft" in team.cli("suggest", "--accept", found["team"]["id"]).stdout
    for other in json.loads(team.cli("suggest", "--json").stdout)["suggestions"]:
        if other["kind"] != "agent":
            team.cli("suggest", "--dismiss", other["id"])
    team.type("/team:suggest")
    team.choose(found["agent"]["path"], 1)
    team.wait((team.project / ".claude/agents/bill-agent.md").exists)
    assert drafting == ["skill", "agent"]

    team.client.headless("hello")
    loaded = text_of(team.lead.requests[-1]["messages"]) + json.dumps(team.lead.requests[-1]["tools"])
    assert "- bill-skill:" in loaded
    assert "- bill-agent: Use when" in loaded
    team.hands_off("drafter", handoff(summary="Drafted."))
    team.client.headless(f"/team:run {(team.project / found['team']['path']).stem} check the bill")
    assert "Drafted." in team.worker("checker").brief
