"""A run's life under the hand and the lead driver: its effects, its branch, and a pause for a rate limit."""

import json
from types import SimpleNamespace

import pytest
from claude.relay import LIGHT, calls, relay, send_mail, stored, with_light_team
from desk import said, silent, spawns
from lab import bills
from lab.client import until
from writers import HEADLESS, configure, recipe

from beeteam.claude.hooks import lead
from beeteam.engine.transaction import LiveRun
from beeteam.store import approvals


@pytest.fixture
def desk(desk):
    return with_light_team(desk)


@pytest.fixture
def clock(monkeypatch):
    """Returns a function that lets seconds pass."""
    now = [LiveRun.now()]
    monkeypatch.setattr(LiveRun, "now", staticmethod(lambda: now[0]))
    return lambda seconds: now.__setitem__(0, now[0] + seconds)


def branch(desk):
    return bills.git(desk.project, "branch", "--show-current").strip()


def test_next_json_is_enough_to_drive_a_whole_run(desk):
    desk.start()
    started = []
    while not (due := json.loads(desk.cli("next", "--json").out))["report"]:
        starts = [effect for effect in due["effects"] if effect["type"] == "start_worker"]
        assert starts, due
        for start in starts:
            assert start["brief"].startswith(f"Team: {due['run']}\nStep: {start['step']}\n")
            started.append(start["step"])
            assert desk.submit(start["step"], bills.HANDOFFS.get(start["step"])).code == 0
    assert started == ["investigate", "live-test", "review-security", "consolidate"]
    assert (due["state"], due["driver"], due["report"]) == ("done", "hand", str(desk.folder() / "report.md"))


def test_looking_at_a_session_s_run_takes_nothing_from_its_lead(desk):
    desk.type(LIGHT)
    desk.send(desk.spawn("investigate"))
    assert json.loads(desk.cli("next", "--json").out)["driver"] == desk.status()["driver"] == "lead"
    desk.stop()
    assert "investigate done" in desk.shown


@pytest.mark.parametrize(("after", "state"), [("[one, two]", "ready"), ("[two]", "skipped")])
def test_a_step_sees_only_the_flags_of_steps_that_it_comes_after(desk, after, state):
    last = f"{{id: last, role: researcher, after: {after}, when: {{flag: performance}}}}"
    recipe(desk, "{id: one, role: researcher}", "{id: two, role: researcher}", last)
    desk.start(recipe="pair")
    desk.submit("one", bills.handoff(flags=["performance"]))
    desk.submit("two")
    assert desk.states()["last"] == state


# The default branch


@pytest.mark.parametrize("choice", [0, 1], ids=["create", "stay"])
def test_the_answer_about_the_branch_holds_for_the_run_that_follows(desk, choice):
    bills.git(desk.project, "switch", "-q", "-c", "main")
    configure(desk, offer_next_steps=True, gates={"tests": "true"})
    approvals.approve(desk.project, "true")
    asked = desk.type(f"/team:debug {bills.SYMPTOM}")
    assert not spawns(asked)
    label = calls(asked, "AskUserQuestion")[0]["questions"][0]["options"][choice]["label"]
    desk.answer(asked, label)
    assert branch(desk) == ("main" if label == "Stay" else label.removeprefix("Create "))
    desk.stop()
    assert until(lambda: desk.states()["rehearse"] == "done")
    desk.answer(relay(desk, desk.stop(), {"consolidate": bills.handoff(bills.finding())}), "Develop the fixes")
    assert spawns(desk.stop()) == ["plan"]


def test_other_words_about_the_branch_start_nothing(desk):
    bills.git(desk.project, "switch", "-q", "-c", "main")
    desk.answer(desk.type(LIGHT), "Which branches are there?")
    found = relay(desk, desk.stop())
    assert (said(found), spawns(found), branch(desk)) == ("Nothing was started.", [], "main")
    assert stored(desk).closed


def test_with_no_one_to_ask_the_default_branch_needs_the_flag(desk):
    bills.git(desk.project, "switch", "-q", "-c", "main")
    assert "--allow-main" in said(desk.type(LIGHT, HEADLESS))
    assert spawns(desk.type(f"{LIGHT} --allow-main", HEADLESS))


# Rate limits


@pytest.mark.parametrize("error", ["rate_limit", "API Error: 529 Overloaded"])
def test_a_rate_limit_pauses_the_run_and_the_same_worker_goes_on(desk, clock, error):
    desk.type(LIGHT)
    worker = desk.spawn("investigate")
    desk.event("StopFailure", worker, error=error)
    assert silent(desk.idle(worker))
    assert (desk.stop(), desk.status()["state"]) == ([], "paused")
    assert "Trying again in 4s" in desk.shown
    clock(5)
    found = desk.stop()
    assert spawns(found) == ["live-test"]
    assert "Go on with your step" in send_mail(desk, found)
    desk.send(worker)
    assert desk.states()["investigate"] == "done"


def test_a_headless_lead_is_kept_until_the_limit_lasts_too_long_and_the_run_can_be_resumed(desk, clock, monkeypatch):
    monkeypatch.setattr(lead, "time", SimpleNamespace(sleep=lambda _: clock(4)))
    desk.type(f"{LIGHT} --without live-test", HEADLESS)
    worker, began = desk.spawn("investigate"), LiveRun.now()
    for _ in range(4):
        desk.event("StopFailure", worker, error="rate_limit")
        send_mail(desk, desk.stop())
    assert LiveRun.now() - began == 4 + 8 + 16 + 32
    desk.event("StopFailure", worker, error="rate_limit")
    assert "/team:resume" in said(desk.stop())
    assert desk.stop() == []
    monkeypatch.setenv("CLAUDE_PID", "1")
    relay(desk, desk.type("/team:resume", HEADLESS, session="lead-session"))
    assert desk.status()["result"] == "success"


def test_a_probe_that_is_turned_away_does_not_stop_the_run(desk):
    configure(desk, skill_injection="untested", skill_bridge_method="auto")
    desk.type(LIGHT)
    desk.event("StopFailure", desk.spawn("probe"), error="rate_limit")
    assert spawns(desk.stop()) == ["investigate", "live-test"]
