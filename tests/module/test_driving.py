"""The module driver's Python side, with the module played by hand."""

import json
import os
from pathlib import Path

import pytest
from lab import bills, fixing

DEBUG = f"/team:debug --without live-test,review-security {bills.SYMPTOM}"
ONE_STEP = f"/team:debug --without live-test,review-security,consolidate {bills.SYMPTOM}"
USAGE = {"input_tokens": 900, "output_tokens": 100, "cache_creation_input_tokens": 500, "cache_read_input_tokens": 7}


def configure(desk, **keys):
    path = desk.project / ".bee/config.json"
    path.write_text(json.dumps({"agent_teams": {**json.loads(path.read_text())["agent_teams"], **keys}}))


def test_the_command_is_answered_with_the_first_line_and_the_report_is_shown_once(desk, module):
    relay = module(DEBUG)
    assert "Estimate:" in relay.next("reply")["reply"]["text"]
    assert not relay.hand_off("bee-debugger", bills.handoff(bills.finding()))["isRefused"]
    relay.hand_off("bee-reviewer", bills.handoff(bills.finding()))
    relay.wait(lambda: relay.has_ended)
    (shown,) = relay.given("show")
    assert bills.CAUSE in shown["markdown"] and f"{desk.folder().name}/report.md" in shown["digest"]
    assert relay.given("log") == [] and desk.status()["driver"] == "module"


def test_a_refused_handoff_is_the_error_of_its_call(desk, module):
    verdict = module(DEBUG).hand_off("bee-debugger", bills.handoff(bills.finding(evidence=[bills.citation("x = 1")])))
    assert verdict["isRefused"] and "bills/split.py" in verdict["text"]
    assert desk.states()["investigate"] == "running"


def test_an_answer_to_an_order_of_an_earlier_run_is_ignored(desk, module):
    relay = module(ONE_STEP)
    relay.next("spawn")
    relay.report(on="done", id=9999, value=[])
    relay.hand_off("bee-debugger", bills.handoff())
    relay.wait(lambda: relay.has_ended)
    assert desk.status()["result"] == "success"


def test_an_agent_that_is_no_worker_cannot_hand_off(desk, module):
    relay = module(DEBUG)
    relay.agents["stranger"] = {"id": "id-stranger", "type": "Explore", "status": "running"}
    assert relay.hand_off("stranger", bills.handoff())["isRefused"]


@pytest.mark.parametrize(
    ("handoff", "code"),
    [(bills.handoff(), 0), (bills.handoff(bills.finding()), 1), ({"status": "blocked", "summary": "Why?"}, 3)],
)
def test_a_headless_command_is_answered_at_the_end_with_an_exit_code(module, monkeypatch, handoff, code):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    relay = module(ONE_STEP)
    relay.hand_off("bee-debugger", handoff)
    reply = relay.next("reply")["reply"]
    assert reply["exitCode"] == code and reply["text"].endswith("/report.md")
    assert relay.given("view") == relay.given("show") == []


def test_tokens_are_the_clients_counts_and_include_a_workers_own_subagents(desk, module):
    relay = module(DEBUG)
    relay.next("spawn")
    read = {"name": "Read", "input": {"file_path": f"{desk.project}/bills/\x1b[2Jsplit.py"}}
    relay.report(on="response", agent="id-bee-debugger", usage=USAGE, calls=[read])
    relay.report(on="response", agent="child", parent="id-bee-debugger", usage=USAGE, calls=[])
    relay.report(on="response", agent="the user's own", usage=USAGE, calls=[])
    relay.wait(lambda: "3k of" in relay.next("view")["view"]["totals"])
    rows = {row["step"]: (row["doing"], row["tokens"]) for row in relay.next("view")["view"]["rows"]}
    assert rows["investigate"] == ("Read bills/[2Jsplit.py", "3k")
    assert (rows["review-perf"], rows["live-test"]) == (("if needed", ""), ("skipped", ""))
    assert (desk.status()["tokens"], desk.status()["cache_reads"]) == (3000, 14)


def test_a_note_from_another_process_reaches_the_worker_through_the_one_that_drives(desk, module):
    driving = module(DEBUG)
    driving.next("spawn")
    noting = module("/team:note mind the rounding")
    noting.wait(lambda: noting.has_ended)
    assert "mind the rounding" in driving.next("send", to="id-bee-debugger")["text"]
    assert noting.given("drive") == []


def test_after_a_reload_a_spawn_that_was_under_way_is_not_made_twice(desk, module):
    first = module(DEBUG)
    first.answers.pop("spawn")
    first.started(first.next("spawn"))
    first.close()
    second = module()
    second.wait(lambda: "id-bee-debugger" in desk.marker().read_text())
    second.hand_off("bee-debugger", bills.handoff())
    assert second.next("spawn")["worker"] == "bee-reviewer" and len(second.given("spawn")) == 1


def test_a_headless_resume_keeps_its_run_from_the_process_that_started_with_the_session(module, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    first = module(ONE_STEP)
    first.next("spawn")
    first.close()  # The run is this client's, and no process drives it: so it is between a resume's two halves.
    loaded = module()
    loaded.wait(lambda: loaded.has_ended or loaded.given("drive"))
    assert loaded.given("drive") == []


def test_another_client_that_loads_the_module_leaves_the_run_alone(module, monkeypatch):
    module(DEBUG).next("spawn")
    monkeypatch.setenv("CLAUDE_PID", str(os.getppid()))
    other = module()
    other.wait(lambda: other.has_ended)
    assert [order["do"] for order in other.orders] == ["confine", "reply"]


def test_a_spawn_that_is_refused_twice_fails_its_step_with_the_clients_reason(desk, module):
    relay = module(ONE_STEP, spawn=lambda _: {"deny": "No agents today"})
    assert "No agents today" in relay.next("show")["markdown"]
    assert len(relay.given("spawn")) == 2


def test_a_worker_that_the_user_stopped_is_asked_about_and_a_dismissed_question_pauses_the_run(desk, module):
    relay = module(DEBUG)
    relay.next("spawn")
    relay.agents["bee-debugger"]["status"] = "killed"
    relay.done(relay.next("ask"), {})
    relay.wait(lambda: "/team:resume asks again" in relay.said)
    assert desk.status()["state"] == "paused" and len(relay.given("ask")) == 1


def test_a_question_is_withdrawn_when_its_run_is_cancelled(desk, module):
    bills.git(desk.project, "branch", "-m", "main")
    relay = module(DEBUG)
    asked = relay.next("ask")
    desk.cli("cancel")
    assert relay.next("withdraw")["ask"] == asked["id"] and relay.given("spawn") == []


def test_the_run_that_an_answer_leads_to_is_driven_by_the_same_process(desk, module):
    configure(desk, offer_next_steps=True)
    relay = module(ONE_STEP)
    relay.hand_off("bee-debugger", bills.handoff(bills.finding()))
    asked = relay.next("ask")
    (question,) = asked["input"]["questions"]
    label = next(option["label"] for option in question["options"] if "fix" in option["label"].lower())
    relay.done(asked, {question["question"]: label})
    relay.wait(lambda: len(relay.given("drive")) == 2)
    assert len(list(desk.project.glob(".bee/runs/bee-*"))) == 2


def test_a_refusal_is_the_commands_answer(module):
    assert module("/team:redo").next("reply")["reply"] == {
        "text": "Which step? Run /team:redo STEP [WHY]. To see the steps: /team:status",
        "exitCode": 3,
    }


def test_the_config_can_leave_every_command_to_the_lead(desk, module):
    configure(desk, driver="lead")
    module(DEBUG).next("pass")
    assert not (desk.project / ".bee/runs").exists()


def test_a_check_is_put_to_the_client_once_though_it_runs_in_several_copies(desk, module):
    relay = module(f'/team:fix --allow-command "{fixing.SUITE}" {bills.SYMPTOM}', permit=lambda _: {"allow": True})
    copy = Path(relay.next("spawn")["spawn"]["cwd"])
    (copy / "tests/test_remainder.py").write_text(fixing.TEST)
    (copy / "bills/split.py").write_text(fixing.FIXED)
    check = {"command": fixing.CHECK, "files": ["tests/test_remainder.py"], "expect": "99 != 100"}
    relay.hand_off("bee-solver", {"status": "done", "summary": "Mended.", "root_cause": bills.CAUSE, "check": check})
    relay.next("spawn", worker="bee-challenger")
    assert [order["command"] for order in relay.given("permit")] == [fixing.CHECK]
