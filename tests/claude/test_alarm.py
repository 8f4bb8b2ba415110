"""The second Stop hook, which wakes a waiting lead. Its clock is played by hand."""

import json
import os
from types import SimpleNamespace

import pytest
from claude.relay import LIGHT, send_mail, with_light_team
from desk import block, silent
from lab import bills
from writers import HEADLESS

from beeteam.claude.hooks import alarm, dispatch
from beeteam.engine.transaction import LiveRun
from beeteam.guard.event import HookEvent


@pytest.fixture
def desk(desk):
    return with_light_team(desk)


@pytest.fixture
def wait(desk, monkeypatch):
    """Runs the alarm, with things that happen at given seconds. Returns its reply, and the seconds that it took."""
    monkeypatch.setenv("CLAUDE_PID", str(os.getpid()))
    monkeypatch.setattr(alarm, "_POLL_SECONDS", 1)

    def run(happenings=None, who=None):
        began, clock, todo = LiveRun.now(), [0], dict(happenings or {})

        def sleep(seconds):
            clock[0] += seconds
            assert clock[0] < 60, "the alarm never ends"
            todo.pop(clock[0], lambda: None)()

        monkeypatch.setattr(alarm, "time", SimpleNamespace(sleep=sleep, monotonic=lambda: clock[0]))
        monkeypatch.setattr(LiveRun, "now", staticmethod(lambda: began + clock[0]))
        return dispatch.responder("alarm")(HookEvent(desk.fields("Stop", who))), clock[0]

    return run


def at_work(desk, env=None):
    desk.type(LIGHT, env)
    workers = desk.spawn("investigate"), desk.spawn("live-test")
    assert desk.stop() == []
    return workers


def test_a_lead_that_got_a_block_is_not_waited_for(desk, wait):
    desk.type(LIGHT, HEADLESS)
    assert desk.stop()
    reply, seconds = wait()
    assert (silent(reply), seconds) == (True, 0)


def test_the_lead_is_woken_when_a_back_off_is_over(desk, wait):
    desk.event("StopFailure", at_work(desk)[0], error="rate_limit")
    assert desk.stop() == []
    reply, seconds = wait()
    assert (reply.objection, seconds >= 4) == (alarm.WAKE_UP, True)
    assert "Go on" in send_mail(desk, desk.stop())


@pytest.mark.parametrize("env", [None, HEADLESS])
@pytest.mark.parametrize("command", [["note", "A hint."], ["cancel"], ["redo", "investigate"]])
def test_the_lead_is_woken_for_a_command_from_a_terminal(desk, wait, command, env):
    at_work(desk, env)
    reply, seconds = wait({10: lambda: desk.cli(*command)})
    assert (reply.objection, seconds > 10) == (alarm.WAKE_UP, True)


def test_a_request_to_shut_down_that_went_unread_is_repeated(desk, wait):
    worker, _ = at_work(desk)
    desk.send(worker)
    desk.idle(worker)
    desk.event(
        "PostToolUse",
        tool_name="SendMessage",
        tool_input={"to": "bee-debugger", "message": {"type": "shutdown_request"}},
    )
    assert desk.stop() == []
    assert wait()[0].objection == alarm.WAKE_UP
    assert "bee-debugger" in str(desk.stop())


def test_a_lead_that_a_worker_s_notice_wakes_is_not_woken_again(desk, wait):
    worker, _ = at_work(desk)
    reply, _ = wait(
        {10: lambda: desk.send(worker), 11: lambda: desk.event("UserPromptSubmit", prompt="<teammate-message")}
    )
    assert silent(reply)


def test_a_headless_turn_is_kept_open_until_a_worker_stops(desk, wait):
    worker, _ = at_work(desk, HEADLESS)
    reply, seconds = wait(
        {20: lambda: desk.event("SubagentStop", worker, last_assistant_message=block(bills.handoff()))}
    )
    assert (silent(reply), seconds) == (True, 20)


def test_the_alarm_gives_up_if_the_first_hook_never_ran(desk, wait):
    desk.type(LIGHT, HEADLESS)
    assert silent(wait()[0])


def test_the_alarm_leaves_the_module_s_run_alone(desk, wait):
    at_work(desk)
    rules = json.loads(desk.marker().read_text())
    desk.marker().write_text(json.dumps({**rules, "driver": "module"}))
    reply, seconds = wait()
    assert (silent(reply), seconds) == (True, 0)
