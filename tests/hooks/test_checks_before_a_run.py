import os

import pytest
from desk import said, spawns
from lab.bills import SYMPTOM
from writers import HEADLESS

from beeteam.claude.skills import probe
from beeteam.engine.starting.cost import GO_ON
from beeteam.store import config

DEBUG = f"/team:debug {SYMPTOM}"
LINE = "NO PRODUCTION CODE WITHOUT A FAILING TEST FIRST"


def tools(found):
    return [action["tool"] for action in found if action.get("tool") not in (None, "ToolSearch")]


@pytest.mark.parametrize(("ceiling", "asks"), [(320_000, False), (319_999, True)])
def test_four_workers_are_estimated_at_320_000_tokens(desk, ceiling, asks):
    config.update(desk.project, max_tokens_per_team_op=ceiling)
    assert tools(desk.type(DEBUG)) == (["AskUserQuestion"] if asks else ["Agent", "Agent"])


def test_without_high_cost_confirm_a_dear_run_goes_on(desk):
    config.update(desk.project, max_tokens_per_team_op=1, high_cost_confirm=False)
    assert spawns(desk.type(DEBUG)) == ["investigate", "live-test"]


def test_the_command_line_refuses_a_dear_run_without_the_flag(desk):
    config.update(desk.project, max_tokens_per_team_op=1)
    assert "--accept-cost" in desk.start().err
    assert desk.start(SYMPTOM, "--accept-cost").code == 0


def test_a_client_from_before_teams_runs_on_subagents(desk):
    assert "2.1.32" in said(desk.type(DEBUG, env={"AI_AGENT": "claude-code_2-1-31_agent"}))
    assert (desk.status()["backend"], config.load(desk.project).teams.status) == ("subagents", "unavailable")


@pytest.mark.parametrize(
    ("decision", "flags", "backend"),
    [
        ("smart", "", "teammates"),
        ("smart", "--without live-test", "subagents"),
        ("always-prefer", "--without live-test", "teammates"),
        ("always-prefer", "--without live-test,review-security,consolidate", "subagents"),
        ("never-prefer", "", "subagents"),
    ],
)
def test_a_team_forms_as_auto_decision_says(desk, decision, flags, backend):
    config.update(desk.project, auto_decision=decision)
    desk.type(f"{DEBUG} {flags}")
    assert desk.status()["backend"] == backend


def test_workers_past_the_team_size_queue(desk):
    config.update(desk.project, max_team_size=1)
    assert spawns(desk.type(DEBUG)) == ["investigate"]
    worker = desk.spawn("investigate")
    assert desk.stop() == []
    desk.send(worker)
    assert spawns(desk.stop()) == ["live-test"]


@pytest.mark.parametrize(
    ("keys", "marker_age", "backend"),
    [
        ({}, None, "subagents"),
        ({"allow_in_auto_mode": True}, None, "teammates"),
        ({"allow_in_auto_mode": True}, 100, "teammates"),
        ({"allow_in_auto_mode": True}, -100, "subagents"),
        ({"allow_in_auto_mode": True, "max_tokens_per_team_op": 1}, None, "subagents"),
    ],
)
def test_an_autonomous_run_is_never_asked(desk, keys, marker_age, backend):
    config.update(desk.project, **keys)
    active, spawned = desk.project / ".bee/.autonomous-run-active", desk.project / ".bee/.autonomous-team-spawned"
    active.touch()
    if marker_age:
        spawned.touch()
        os.utime(spawned, (0, active.stat().st_mtime - marker_age))
    assert tools(desk.type(DEBUG)) == ["Agent", "Agent"]
    assert desk.status()["backend"] == backend
    assert (desk.project / ".bee/team-suggestions.md").exists() == (backend == "subagents")


def test_going_on_without_the_skills_is_logged_as_degraded(desk):
    config.update(desk.project, skill_bridge_method="none")
    desk.answer(desk.type(DEBUG), "Go on degraded")
    desk.stop()
    for step in ("investigate", "live-test", "review-security", "consolidate"):
        desk.send(desk.spawn(step))
    desk.stop()
    assert LINE not in desk.briefs["investigate"]
    assert (
        "team_size=4 | result=degraded | tokens_estimated=320000"
        in (desk.project / ".bee/team-metrics.log").read_text()
    )


@pytest.mark.parametrize(
    ("answer", "grade"),
    [(LINE, "right"), (f"```\n{LINE}\n```", "right"), (LINE.lower(), "wrong"), (LINE[:-6], "wrong"), ("NONE", "wrong")],
)
def test_only_the_exact_line_passes_the_probe(answer, grade):
    assert probe.grade(answer) == grade


def test_a_project_that_declined_teams_is_refused_until_it_is_updated(desk):
    desk.type("/team:update --disable")
    assert "Enable them with /team:update, or add --no-team" in said(desk.type(DEBUG))
    desk.type("/team:update")
    assert spawns(desk.type(DEBUG))


def test_bypassed_permissions_refuse_a_run_and_name_the_key(desk, monkeypatch):
    fields = desk.fields
    monkeypatch.setattr(
        desk, "fields", lambda *given, **more: fields(*given, permission_mode="bypassPermissions", **more)
    )
    assert "block_if_dangerous_perms" in said(desk.type(DEBUG))
    config.update(desk.project, block_if_dangerous_perms=False)
    assert spawns(desk.type(DEBUG))


@pytest.mark.parametrize("goes_on", [True, False])
def test_the_answer_about_the_cost_starts_the_run_or_ends_it(desk, goes_on):
    config.update(desk.project, max_tokens_per_team_op=1)
    desk.answer(desk.type(DEBUG), GO_ON if goes_on else "How much is that?")
    found = desk.stop()
    assert (bool(spawns(found)), "Nothing was started." in said(found)) == (goes_on, not goes_on)


def test_with_no_one_to_ask_a_dear_run_needs_the_flag(desk):
    config.update(desk.project, max_tokens_per_team_op=1)
    assert "--accept-cost" in said(desk.type(DEBUG, HEADLESS))
    assert spawns(desk.type(f"{DEBUG} --accept-cost", HEADLESS))


def test_an_empty_symptom_is_asked_for(desk):
    assert "What is the symptom?" in said(desk.type("/team:debug"))
    assert desk.status()["run"] is None
