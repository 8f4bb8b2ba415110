"""Each way in which a worker can let its step down."""

import os
import signal

import pytest
from lab import bills
from lab.bills import SYMPTOM, handoff
from lab.install import copy_plugin
from lab.model import use
from lab.team import INLINE

SHORT = f"/team:debug {SYMPTOM} --without review-security,consolidate"


def test_a_blocked_subagent_s_question_goes_to_the_user_and_the_answer_back(team):
    @team.on("investigate")
    def _(worker):
        yield worker.hand_off({"status": "blocked", "summary": "Which currency?"})
        yield worker.hand_off(handoff())

    team.type(f"{SHORT} --no-team")
    team.answer("bee-debugger asks: Which currency?", "Swiss francs")
    team.wait_for_end()
    assert not team.worker("investigate").teammate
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


@pytest.mark.parametrize("kind", ["in-process", "headless"])
def test_a_rate_limit_is_waited_out_and_another_error_respawns_once(make_team, kind):
    team = make_team(kind)

    @team.on("investigate")
    def _(worker):
        while "turned your last request away" not in (yield 429):
            pass
        yield worker.hand_off(handoff())

    @team.on("live-test")
    def _(worker):
        while True:
            yield 400

    team.run(SHORT)

    assert team.script.steps_run == ["investigate", "live-test", "live-test"]
    assert (team.states()["investigate"], team.states()["live-test"]) == ("done", "failed")
    assert "live-test: bee-live-tester-2 hit an error" in team.report()
    assert team.teammates() == []


def test_a_worker_that_is_killed_is_noticed_and_can_be_respawned(make_team):
    team = make_team("tmux")
    team.hold("investigate")
    team.type(SHORT)
    team.wait_for_screen("live-test done")
    team.wait(lambda: team.teammates() == ["bee-debugger"] and "investigate" in team.script.steps_run)
    os.killpg(int(team.client.tmux("list-panes", "-a", "-F", "#{pane_pid}").split()[-1]), signal.SIGKILL)

    team.choose("bee-debugger is gone", 1)
    team.wait_for_end()
    assert team.worker("investigate").name == "bee-debugger-2"
    assert team.status()["result"] == "success"


def test_a_silent_worker_is_noticed_with_no_prompt_and_forced_out_only_on_request(team):
    team.configure(auto_decision="always-prefer", silence_seconds=15, shutdown_seconds=2)
    team.hold("investigate")
    team.type(f"/team:debug {SYMPTOM} --without live-test,review-security")
    team.choose("bee-debugger has been silent", 2)
    team.wait_for_screen("bee-debugger will not shut down")
    assert "bee-debugger" in team.teammates()
    team.choose("bee-debugger will not shut down", 2)
    team.wait_for_end()
    assert team.teammates() == []
    assert "investigate: you skipped it" in team.report()


@pytest.mark.parametrize("kind", ["in-process", "tmux", "headless"])
def test_on_the_old_client_the_team_has_the_run_s_name_and_is_deleted(make_team, kind):
    team = make_team(
        kind, driver=None, version="old", config={"bridge_consent": "no"} if kind == "in-process" else INLINE
    )

    @team.on("investigate")
    def _(worker):
        while "turned your last request away" not in (yield 429):
            pass
        yield from bills.investigate(worker)

    team.run(SHORT)
    assert (team.status()["driver"], team.status()["result"]) == ("lead", "success")
    assert f"Observed: `{bills.COMMAND}`" in team.report()
    assert team.lead.called("TeamCreate") == ([] if kind == "headless" else [{"team_name": team.runs()[0].name}])
    assert list(team.client.home.glob(".claude/teams/*")) == [], team.account()
