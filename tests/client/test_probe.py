"""Which workers the client gives the skills to. The scripted probe answers only from what its request holds."""

import json
import re

from lab.bills import SYMPTOM
from lab.model import text_of

LINE = "NO PRODUCTION CODE WITHOUT A FAILING TEST FIRST"
# One cheap step is enough to see what a brief carries.
SHORT = f"/team:debug {SYMPTOM} --without review-security,consolidate"


def skill_keys(team):
    return team.config().get("skill_injection", "untested"), team.config().get("skill_bridge_method", "auto")


def knows_the_skills(worker):
    return json.dumps(worker.first_request).count(LINE)


def test_in_process_the_block_is_written_now_and_probed_in_the_next_session(make_team):
    team = make_team(config={})
    team.type(SHORT)
    team.choose("loaded in every session", 2)
    team.wait(lambda: "lines to CLAUDE.md" in "".join(team.lead.said))
    team.wait_for_end()

    probe = team.worker("probe")
    assert re.search(r"Team: bee-skill-probe-\d{10}\nStep: probe\n", probe.brief)
    assert [tool["name"] for tool in probe.first_request["tools"]] == ["SendMessage"]
    assert not knows_the_skills(probe), "the client now loads a teammate's skills"
    assert skill_keys(team) == ("untested", "claude-md")
    assert re.search(r"Added \d+ lines to CLAUDE.md", "".join(team.lead.said))
    assert "BEE SKILLS CONTEXT" in team.worker("investigate").brief
    assert team.teammates() == []

    team.restart()
    team.run(SHORT)
    assert skill_keys(team) == ("verified-via-claude-md", "claude-md")
    assert "BEE SKILLS CONTEXT" not in team.worker("investigate").brief
    assert knows_the_skills(team.worker("investigate")) == 1
    assert len((team.project / ".bee/team-metrics.log").read_text().splitlines()) == 2


def test_in_tmux_the_probe_is_repeated_at_once(make_team):
    team = make_team("tmux", config={"bridge_consent": "yes"})
    team.run(SHORT)
    assert team.script.steps_run.count("probe") == 2
    assert skill_keys(team) == ("verified-via-claude-md", "claude-md")
    assert knows_the_skills(team.worker("investigate")) == 1


def test_subagents_load_the_skills_and_need_no_probe(make_team):
    team = make_team("headless", config=None)
    team.run(SHORT)
    everything = text_of(team.worker("investigate").first_request["messages"])
    assert [everything.count(title) for title in (LINE, "# Severity Levels", "# Severity Definitions")] == [1, 1, 1]
    assert skill_keys(team) == ("untested", "auto")
    assert not (team.project / "CLAUDE.md").exists()
