"""Each outcome of the skill probe. The scripted probe answers only from what its request holds."""

import json
import re
import threading

import pytest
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
    team.choose("loaded in every session", 1)
    team.wait_for_end()

    probe = team.worker("probe")
    assert re.search(r"Team: bee-skill-probe-\d{10}\nStep: probe\n", probe.brief)
    assert [tool["name"] for tool in probe.first_request["tools"]] == ["SendMessage"]
    assert not knows_the_skills(probe), "the client now loads a teammate's skills"
    assert skill_keys(team) == ("untested", "claude-md")
    assert re.search(r"Added \d+ lines to CLAUDE.md", "".join(team.lead.said))
    assert "BEE SKILLS CONTEXT" in team.worker("investigate").brief
    assert team.teammates() == []

    team.run(SHORT)
    assert team.script.steps_run.count("probe") == 1

    team.restart()
    team.run(SHORT)
    assert skill_keys(team) == ("verified-via-claude-md", "claude-md")
    assert "BEE SKILLS CONTEXT" not in team.worker("investigate").brief
    assert knows_the_skills(team.worker("investigate")) == 1
    assert len((team.project / ".bee/team-metrics.log").read_text().splitlines()) == 3


def test_in_tmux_the_probe_is_repeated_at_once(make_team):
    team = make_team("tmux", config={"bridge_consent": "yes"})
    team.run(SHORT)
    assert team.script.steps_run.count("probe") == 2
    assert skill_keys(team) == ("verified-via-claude-md", "claude-md")
    assert knows_the_skills(team.worker("investigate")) == 1


def test_a_teammate_that_has_the_skill_with_no_block_is_verified_auto(make_team):
    team = make_team(config={})
    # This client loads no skills for teammates, so the user's own memory file stands in for one that does.
    (team.client.home / ".claude/CLAUDE.md").write_text(f"# TDD is mandatory\n\n```\n{LINE}\n```\n")
    team.run(SHORT)
    assert skill_keys(team) == ("verified-auto", "auto")
    assert not (team.project / "CLAUDE.md").exists()


def test_a_block_that_is_visible_and_does_not_help_means_inline(make_team):
    team = make_team(config={})
    team.cli("bridge", "write")
    block = team.project / "CLAUDE.md"
    block.write_text(block.read_text().replace(LINE, "NO CODE WITHOUT A TEST"))
    team.run(SHORT)
    assert skill_keys(team) == ("broken", "inline")
    assert "the team still works" in team.lead.said[0]


def test_the_size_guard_writes_nothing(make_team):
    team = make_team(config={"bridge_consent": "yes"})
    (team.project / "CLAUDE.md").write_text("note\n" * 1990)
    team.run(SHORT)
    assert (team.project / "CLAUDE.md").read_text() == "note\n" * 1990
    assert skill_keys(team) == ("broken", "inline")
    assert re.search(r"2,1\d\d.*2,000", team.lead.said[0])


@pytest.mark.parametrize("fault", ["error", "silence"])
def test_a_probe_that_gives_no_answer_leaves_untested(make_team, fault):
    team = make_team(config={"probe_seconds": 3 if fault == "silence" else 600})

    @team.on("probe")
    def _(worker):
        threading.Event().wait(60 if fault == "silence" else 0)
        while True:
            yield 400

    team.run(SHORT)
    assert skill_keys(team) == ("untested", "auto")
    assert "BEE SKILLS CONTEXT" in team.worker("investigate").brief
    assert team.teammates() == []


def test_subagents_load_the_skills_and_need_no_probe(make_team):
    team = make_team("headless", config=None)
    team.run(SHORT)
    everything = text_of(team.worker("investigate").first_request["messages"])
    assert [everything.count(title) for title in (LINE, "# Severity Levels", "# Severity Definitions")] == [1, 1, 1]
    assert skill_keys(team) == ("untested", "auto")
    assert not (team.project / "CLAUDE.md").exists()
