"""Workers that fail, events that repeat, and logs that tear."""

import errno
import os
import shutil
from unittest import mock

import pytest
from desk import SESSION, block, denial, said, silent, spawns
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lab import bills

from beeteam.engine.supervision import recovery
from beeteam.engine.transaction import LiveRun
from beeteam.store import metrics, runs

DEBUG = f"/team:debug {bills.SYMPTOM} --without review-security"
HEADLESS = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}
BLOCKED = {"status": "blocked", "summary": "Which currency?"}
ask_or_not = pytest.mark.parametrize("env", [None, HEADLESS], ids=["someone to ask", "no one to ask"])


@pytest.fixture(autouse=True)
def client_process(desk, monkeypatch):
    monkeypatch.setenv("CLAUDE_PID", str(os.getpid()))


def begin(desk, env=None, flags=""):
    """A run in which only investigate and consolidate are left to do. Returns the worker of the first."""
    desk.type(f"{DEBUG} {flags}", env)
    tester = desk.spawn("live-test")
    reply(desk, tester, bills.handoff())
    desk.dismiss(tester["agent_id"])
    return desk.spawn("investigate")


def reply(desk, who, handoff):
    return desk.event("SubagentStop", who, last_assistant_message=block(handoff))


def calls(found, tool):
    return [action["input"] for action in found if action.get("tool") == tool]


def deliver(desk, found):
    """The lead sends the mail that is due. Returns the text that the worker gets."""
    (mail,) = calls(found, "SendMessage")
    sent = desk.use("SendMessage", **mail).output["hookSpecificOutput"]["updatedInput"]
    desk.event("PostToolUse", tool_name="SendMessage", tool_input=sent)
    return sent["message"]


def an_hour_passes(monkeypatch):
    later = LiveRun.now() + 3600
    monkeypatch.setattr(LiveRun, "now", staticmethod(lambda: later))


# Outcomes of a worker


@ask_or_not
def test_a_worker_with_no_handoff_is_nudged_twice_and_the_report_is_incomplete(desk, env):
    who = begin(desk, env)
    replies = [desk.event("SubagentStop", who) if env else desk.idle(who) for _ in range(3)]
    assert [bool(each.objection) for each in replies] == [True, True, False]
    assert spawns(desk.stop()) == ["consolidate"]
    reply(desk, desk.spawn("consolidate"), bills.handoff())
    assert "Incomplete: investigate" in said(desk.stop())
    assert [entry.result for entry in metrics.read(desk.project)[0]] == ["degraded"]


@ask_or_not
def test_an_api_error_is_shown_and_respawns_once(desk, env):
    first = begin(desk, env)
    for _ in range(2):
        desk.event("StopFailure", first, error="server_error")
    assert spawns(desk.stop()) == ["bee-debugger-2"]
    assert "server_error" in desk.shown
    call = {"tool_name": "Agent", "tool_use_id": "second"}
    desk.event("PreToolUse", **call, tool_input={"prompt": "Step: investigate"})
    desk.event("PostToolUse", **call, tool_response={"agentId": "second"})
    desk.event("StopFailure", {"agent_id": "second"}, error="server_error")
    assert desk.states()["investigate"] == "failed"


@ask_or_not
def test_a_subagent_at_its_turn_limit_is_continued_once(desk, env):
    begin(desk, env, "--no-team")
    assert "turn limit" in deliver(desk, desk.stop(background_tasks=[]))
    found = desk.stop(background_tasks=[])
    if env:
        assert "turn limit twice" in desk.shown
        assert desk.states()["investigate"] == "failed"
    else:
        assert "turn limit twice" in desk.answer(found, recovery.RESPAWN)
        assert spawns(desk.stop()) == ["bee-debugger-2"]


def test_a_blocked_workers_question_goes_to_the_user_and_the_answer_comes_back(desk):
    who = begin(desk)
    desk.send(who, BLOCKED)
    assert silent(desk.idle(who))
    assert "Which currency?" in desk.answer(desk.stop(), "Euros")
    assert "Euros" in deliver(desk, desk.stop())
    desk.send(who)
    assert desk.states()["investigate"] == "done"


def test_a_blocked_worker_with_no_one_to_ask_fails_with_its_question(desk):
    reply(desk, begin(desk, HEADLESS), BLOCKED)
    step = desk.status()["steps"]["investigate"]
    assert step["state"] == "failed"
    assert "Which currency?" in step["reason"]


@pytest.mark.parametrize(("answer", "started"), [(recovery.RESPAWN, "bee-debugger-2"), (recovery.SKIP, "consolidate")])
def test_a_worker_that_is_gone_is_respawned_or_skipped(desk, answer, started):
    begin(desk)
    assert "is gone" in desk.answer(desk.stop(background_tasks=[]), answer)
    assert spawns(desk.stop()) == [started]


def test_a_worker_that_is_gone_with_no_one_to_ask_is_respawned(desk):
    desk.event("SessionEnd", begin(desk, HEADLESS))
    assert spawns(desk.stop()) == ["bee-debugger-2"]


def test_a_handoff_that_no_hook_stored_is_taken_from_the_transcript(desk):
    who = begin(desk)
    desk.transcript(f"lead/subagents/agent-{who['agent_id']}", ("assistant", block(bills.handoff())))
    assert spawns(desk.stop(background_tasks=[])) == ["consolidate"]
    assert desk.states()["investigate"] == "done"


def test_the_user_may_keep_waiting_for_a_silent_worker(desk, monkeypatch):
    begin(desk)
    an_hour_passes(monkeypatch)
    assert "silent for 60 minutes" in desk.answer(desk.stop(), recovery.WAIT)
    assert desk.stop() == []


def test_a_silent_worker_with_no_one_to_ask_does_not_stall_the_run(desk, monkeypatch):
    begin(desk, HEADLESS)
    an_hour_passes(monkeypatch)
    assert desk.stop()


def test_a_worker_that_will_not_shut_down_is_forced_only_when_the_user_says_so(desk):
    who = begin(desk)
    desk.send(who)
    desk.event(
        "PostToolUse",
        tool_name="SendMessage",
        tool_input={"to": "bee-debugger", "message": {"type": "shutdown_request"}},
    )
    desk.use("SendMessage", who, message={"type": "shutdown_response", "approve": False, "reason": "busy"})
    found = desk.stop()
    assert not calls(found, "TaskStop")
    assert "bee-debugger will not shut down (busy)" in desk.answer(found, "Stop it by force")
    assert calls(desk.stop(), "TaskStop") == [{"task_id": "bee-debugger"}]


# Events twice and out of order


def test_a_worker_that_the_client_lists_is_not_spawned_again_when_its_confirmation_is_late(desk):
    desk.type(DEBUG)
    desk.event("PreToolUse", tool_name="Agent", tool_use_id="first", tool_input={"prompt": "Step: investigate"})
    assert "investigate" not in spawns(desk.stop(background_tasks=[{"id": "t1", "description": "investigate"}]))


def test_a_final_message_that_is_delivered_three_times_goes_back_once(desk):
    who = begin(desk, HEADLESS)
    assert [bool(reply(desk, who, {"status": "done"}).objection) for _ in range(3)] == [True, False, False]
    reply(desk, who, bills.handoff())
    assert desk.states()["investigate"] == "done"


def test_a_whole_runs_events_shuffled_and_repeated(desk, monkeypatch):
    desk.type(DEBUG)
    folder, played, play = runs.choose(desk.project), [], desk.event
    shutil.copytree(folder.path.parent, desk.root / "opened")

    def recording(name, who=None, **more):
        played.append((name, who, more))
        return play(name, who, **more)

    monkeypatch.setattr(desk, "event", recording)
    for step, handoff in bills.HANDOFFS.items():
        who = desk.spawn(step)
        desk.send(who, handoff)
        desk.idle(who)
        desk.stop()
        desk.dismiss(who["agent_type"])
    monkeypatch.setattr(desk, "event", play)

    reached = []

    @settings(max_examples=8, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(st.randoms(use_true_random=True), st.sampled_from([1, 3, 20]))
    def check(random, reach):
        shutil.rmtree(folder.path.parent)
        shutil.copytree(desk.root / "opened", folder.path.parent)
        places = [(index + random.uniform(0, reach), index) for index in range(len(played)) for _ in range(2)]
        accepted = {}
        for _, index in sorted(places):
            name, who, more = played[index]
            play(name, who, **more)
            for step, progress in folder.read().steps.items():
                if progress.state == "done":
                    accepted.setdefault(step, folder.load(f"handoffs/{step}"))
        run = folder.read()
        reached.append(len(accepted))
        for step, handoff in accepted.items():
            assert handoff
            assert (run.steps[step].state, folder.load(f"handoffs/{step}")) == ("done", handoff)
        steps = [worker.step for worker in run.workers.values()]
        assert len(steps) == len(set(steps))
        assert sorted(event["step"] for event in folder.events() if event["type"] == "accepted") == sorted(accepted)
        assert any(desk.stop() == [] for _ in range(8))  # even for a lead that makes none of the calls

    check()
    assert max(reached) == len(bills.HANDOFFS)


# A torn log


def test_the_log_cut_at_any_byte_of_its_last_line_loses_that_change_alone(desk):
    who = begin(desk)
    folder = runs.choose(desk.project)
    kept, before = folder.log.read_bytes(), folder.events()
    desk.send(who)
    last = folder.log.read_bytes()[len(kept) :]
    assert last.count(b"\n") == 1
    for cut in range(len(last) - 1):
        folder.log.write_bytes(kept + last[:cut])
        assert folder.events() == before
    assert not denial(desk.send(who))
    assert desk.states()["investigate"] == "done"


def test_a_run_whose_last_line_is_torn_is_logged_once(desk):
    desk.send(begin(desk))
    desk.send(desk.spawn("consolidate"))
    desk.stop()
    log = desk.folder() / "events.jsonl"
    log.write_bytes(log.read_bytes()[:-10])
    desk.stop()
    assert len(metrics.read(desk.project)[0]) == 1


# Resuming


def test_resuming_keeps_finished_steps_and_checks_their_citations_again(desk):
    desk.send(begin(desk), bills.handoff(bills.finding()))
    folder, source = runs.choose(desk.project), desk.project / "bills/split.py"
    source.write_text("\n\n" + source.read_text())
    assert spawns(desk.type("/team:resume", session="after-clear")) == ["consolidate"]
    assert folder.load("handoffs/investigate")["findings"][0]["evidence"][0]["line"] == 5
    source.write_text("")
    desk.type("/team:resume", session="after-clear")
    assert "has changed" in folder.load("handoffs/investigate")["findings"][0]["evidence"][0]["problem"]


def test_a_new_session_gets_one_line_about_an_unfinished_run_and_is_left_alone(desk):
    begin(desk)
    greeting = desk.event("SessionStart", session_id="new", source="clear").output
    assert list(greeting) == ["systemMessage"]
    (line,) = greeting["systemMessage"].splitlines()
    assert desk.status()["run"] in line
    assert silent(desk.event("Stop", session_id="new"))
    assert silent(desk.use("Read", {"session_id": "new"}, file_path="README.md"))


def test_a_run_that_another_live_session_leads_is_not_mentioned(desk, monkeypatch):
    begin(desk)
    monkeypatch.setenv("CLAUDE_PID", str(os.getppid()))
    assert silent(desk.event("SessionStart", session_id="other", source="startup"))
    assert runs.choose(desk.project).read().session.id == SESSION


def test_two_sessions_in_one_checkout_each_run_their_own_team(desk):
    mine = begin(desk)
    assert spawns(desk.type(DEBUG, HEADLESS, session="other")) == ["investigate", "live-test"]
    desk.send(mine)
    assert spawns(desk.stop()) == ["consolidate"]
    assert spawns(desk.stop(session_id="other")) == ["investigate", "live-test"]


def test_a_handoff_outlives_a_disk_that_takes_no_write(desk, monkeypatch):
    who = begin(desk)
    desk.transcript(f"lead/subagents/agent-{who['agent_id']}", ("assistant", block(bills.handoff())))
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", mock.Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
        desk.send(who)
    assert desk.states()["investigate"] == "running"
    assert spawns(desk.type("/team:resume")) == ["consolidate"]
