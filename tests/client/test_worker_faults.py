"""Each way in which a worker can let its step down."""

import os
import signal
import time

import pytest
from lab import bills
from lab.bills import SYMPTOM, handoff
from lab.install import copy_plugin
from lab.model import use
from lab.team import INLINE

SHORT = f"/team:debug {SYMPTOM} --without review-security,consolidate"


@pytest.mark.parametrize("kind", ["in-process", "headless"])
def test_an_api_error_is_shown_and_the_step_respawned_once(make_team, kind):
    team = make_team(kind)

    @team.on("review-security")
    def _(worker):
        while worker.name == "bee-security":
            yield 429
        yield worker.hand_off(handoff())

    @team.on("live-test")
    def _(worker):
        while True:
            yield 400

    team.debug()

    second = team.worker("review-security")
    assert second.name == "bee-security-2"
    assert bills.CAUSE in second.brief
    assert team.script.steps_run.count("live-test") == 2
    assert (team.states()["live-test"], team.states()["review-security"]) == ("failed", "done")
    assert "live-test: bee-live-tester-2 hit an error" in team.report()
    assert "result=degraded" in (team.project / ".bee/team-metrics.log").read_text()
    assert team.teammates() == []
    assert team.kind == "headless" or team.shows("bee-security hit an error: API Error")


@pytest.mark.parametrize("kind", ["in-process", "flag-off"])
def test_a_blocked_worker_s_question_goes_to_the_user_and_the_answer_back(make_team, kind):
    team = make_team(kind)

    @team.on("investigate")
    def _(worker):
        yield worker.hand_off({"status": "blocked", "summary": "Which currency?"})
        yield worker.hand_off(handoff())

    team.type(SHORT)
    team.answer("bee-debugger asks: Which currency?", "Swiss francs")
    team.wait_for_end()
    assert "The user answers: Swiss francs" in team.worker("investigate").heard[1]
    assert team.script.steps_run == ["investigate", "live-test"]
    assert team.status()["result"] == "success"


def test_at_its_turn_limit_a_subagent_continues_once(make_team, tmp_path):
    agent = copy_plugin(tmp_path / "plugin") / "agents/investigator.md"
    agent.write_text(agent.read_text().replace("name:", "maxTurns: 2\nname:"))
    team = make_team("flag-off", plugin=tmp_path / "plugin")

    def potter(turns):
        def behaviour(worker):
            for _ in range(turns):
                yield [use("Bash", command="echo looking")]
            yield worker.hand_off(handoff())

        return behaviour

    team.on("investigate")(potter(2))
    team.on("live-test")(potter(99))
    team.type(SHORT)
    team.choose("bee-live-tester reached its turn limit twice", 2)
    team.wait_for_end()
    assert "You reached your turn limit" in team.worker("investigate").heard[2]
    assert team.script.steps_run == ["investigate", "live-test"]
    assert (team.states()["investigate"], team.states()["live-test"]) == ("done", "failed")


def test_a_worker_that_is_gone_is_noticed_by_status_and_can_be_respawned(make_team):
    team = make_team("tmux")
    team.hold("investigate")
    team.type(SHORT)
    team.wait_for_screen("live-test done")
    team.wait(lambda: team.teammates() == ["bee-debugger"] and "investigate" in team.script.steps_run)
    os.killpg(int(team.client.tmux("list-panes", "-a", "-F", "#{pane_pid}").split()[-1]), signal.SIGKILL)

    team.type("/team:status")
    team.choose("bee-debugger is gone", 1)
    team.wait_for_end()
    assert team.worker("investigate").name == "bee-debugger-2"
    assert team.status()["result"] == "success"


def test_a_silent_worker_can_be_skipped_and_is_forced_out_only_on_request(team):
    team.configure(silence_seconds=8, shutdown_seconds=2)
    team.hold("investigate")
    team.type(SHORT)
    team.wait_for_screen("live-test done")
    time.sleep(8)
    team.type("/team:status")
    team.choose("bee-debugger has been silent", 2)
    team.wait_for_screen("bee-debugger will not shut down")
    assert team.teammates() == ["bee-debugger"]
    team.choose("bee-debugger will not shut down", 2)
    team.wait_for_end()
    assert team.teammates() == []
    assert "investigate: you skipped it" in team.report()


def test_with_the_handshake_a_worker_that_refuses_is_named_and_never_forced(team):
    team.configure(shutdown="handshake")

    @team.on("investigate")
    def _(worker):
        worker.agrees_to_shut_down = False
        yield worker.hand_off(handoff())

    team.type(SHORT)
    team.choose("bee-debugger will not shut down (I am not finished.)", 3)
    team.wait_for_end()
    assert team.teammates() == ["bee-debugger"]
    assert team.lead.called("TaskStop") == []


@pytest.mark.parametrize("kind", ["in-process", "tmux", "headless"])
def test_on_the_old_client_the_team_has_the_run_s_name_and_is_deleted(make_team, kind):
    team = make_team(kind, version="old", config={"bridge_consent": "no"} if kind == "in-process" else INLINE)
    team.run(SHORT)
    assert team.status()["result"] == "success"
    assert f"Observed: `{bills.COMMAND}`" in team.report()
    assert "## Your role: debugger" in team.worker("investigate").brief
    assert team.lead.called("TeamCreate") == ([] if kind == "headless" else [{"team_name": team.runs()[0].name}])
    assert (
        list(team.client.home.glob(".claude/teams/*/**/*")) == list(team.client.home.glob(".claude/teams/*")) == []
    ), team.account()
