"""How workers come to know the skills: what is decided before a run, and after each answer of the probe."""

import os

import pytest
from claude.relay import LIGHT, calls, relay, stored, with_light_team
from desk import SESSION, said, spawns
from writers import HEADLESS, configure

from beeteam.claude import sessions
from beeteam.engine.transaction import LiveRun
from beeteam.store import config

LINE = "NO PRODUCTION CODE WITHOUT A FAILING TEST FIRST"
SHORT = f"{LIGHT} --without consolidate"


@pytest.fixture
def desk(desk):
    return with_light_team(desk)


def prepare(desk, tested="untested", method="auto", block="", **more):
    """`block` is "read" for a block in CLAUDE.md that the session has loaded, and "new" for one written since."""
    if block:
        desk.cli("bridge", "write")
        desk.event("SessionStart")
        started = os.path.getmtime(sessions.file_for("sessions", SESSION))
        os.utime(desk.project / "CLAUDE.md", (0, started + (100 if block == "new" else -100)))
    configure(desk, skill_injection=tested, skill_bridge_method=method, **more)


def keys(desk):
    teams = config.load(desk.project).teams
    return teams.skill_injection, teams.skill_bridge_method


def probe_says(desk, answer):
    """Returns the lead's actions after the probe's answer."""
    assert spawns(desk.type(SHORT)) == ["probe"]
    desk.event("SubagentStop", desk.spawn("probe"), last_assistant_message=answer)
    return desk.stop()


@pytest.mark.parametrize(
    ("tested", "method", "block", "skills"),
    [
        ("verified-auto", "auto", "", "loaded"),
        ("verified-auto", "inline", "", "inline"),
        ("verified-via-claude-md", "claude-md", "read", "bridge"),
        ("verified-via-claude-md", "claude-md", "new", "inline"),
        ("verified-via-claude-md", "claude-md", "", "inline"),
        ("broken", "inline", "", "inline"),
        ("untested", "claude-md", "new", "inline"),
    ],
)
def test_what_is_known_of_the_client_needs_no_probe(desk, tested, method, block, skills):
    prepare(desk, tested, method, block)
    assert spawns(desk.type(SHORT)) == ["investigate", "live-test"]
    assert stored(desk).settings.skills == skills


@pytest.mark.parametrize(("method", "skills"), [("auto", "loaded"), ("inline", "inline")])
def test_subagents_need_no_probe(desk, method, skills):
    prepare(desk, method=method)
    assert spawns(desk.type(SHORT, HEADLESS)) == ["investigate", "live-test"]
    assert stored(desk).settings.skills == skills


@pytest.mark.parametrize(
    ("answer", "before", "after", "skills"),
    [
        (LINE, {}, ("verified-auto", "auto"), "loaded"),
        (LINE, {"block": "read"}, ("verified-via-claude-md", "claude-md"), "bridge"),
        ("NONE", {"block": "read"}, ("broken", "inline"), "inline"),
        ("NONE", {"block": "new"}, ("untested", "claude-md"), "inline"),
        ("NONE", {"method": "inline"}, ("broken", "inline"), "inline"),
        ("NONE", {"bridge_consent": "no"}, ("broken", "inline"), "inline"),
        ("NONE", {"bridge_consent": "yes"}, ("untested", "claude-md"), "inline"),
        ("Done.", {}, ("untested", "auto"), "inline"),
    ],
)
def test_the_probe_s_answer_is_remembered_and_the_run_goes_on(desk, answer, before, after, skills):
    prepare(desk, **before)
    assert spawns(probe_says(desk, answer)) == ["investigate", "live-test"]
    assert (keys(desk), stored(desk).settings.skills) == (after, skills)
    assert (desk.project / "CLAUDE.md").exists() == ("block" in before or before.get("bridge_consent") == "yes")


@pytest.mark.parametrize(
    ("answer", "after"),
    [
        ("Add the block", ("untested", "claude-md")),
        ("No, use inline", ("broken", "inline")),
        ("Why?", ("broken", "inline")),
    ],
)
def test_the_question_about_claude_md_comes_after_the_report(desk, answer, after):
    prepare(desk)
    found = relay(desk, probe_says(desk, "NONE"))
    assert "report.md" in said(found)
    assert "CLAUDE.md" in desk.answer(found, answer)
    assert keys(desk) == after
    assert (desk.project / "CLAUDE.md").exists() == (answer == "Add the block")
    assert not calls(relay(desk, desk.stop()), "AskUserQuestion")
    assert stored(desk).closed


def test_a_claude_md_that_is_too_long_is_left_alone(desk):
    prepare(desk, bridge_consent="yes")
    (desk.project / "CLAUDE.md").write_text("note\n" * 1990)
    assert "2,000" in said(probe_says(desk, "NONE"))
    assert (desk.project / "CLAUDE.md").read_text() == "note\n" * 1990
    assert keys(desk) == ("broken", "inline")


def test_with_no_way_to_bridge_the_user_may_choose_subagents(desk):
    prepare(desk, method="none")
    desk.answer(probe_says(desk, "NONE"), "Use subagents")
    assert spawns(desk.stop()) == ["investigate", "live-test"]
    assert (desk.status()["backend"], keys(desk)) == ("subagents", ("broken", "none"))


def test_a_probe_that_stays_silent_is_given_up_on(desk, monkeypatch):
    prepare(desk)
    desk.type(SHORT)
    desk.spawn("probe")
    assert desk.stop() == []
    later = LiveRun.now() + 3600
    monkeypatch.setattr(LiveRun, "now", staticmethod(lambda: later))
    assert spawns(desk.stop()) == ["investigate", "live-test"]
    assert keys(desk) == ("untested", "auto")
