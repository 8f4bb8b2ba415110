"""A run outlives its client and its budget."""

import shutil
import threading
from pathlib import Path

from lab.bills import SYMPTOM, finding, handoff
from lab.model import use

SHORT = f"/team:debug {SYMPTOM} --without review-security,consolidate"


def test_a_run_goes_on_after_esc_compaction_and_clear(team):
    first, last = team.hold("investigate"), team.hold("consolidate")
    thinking, interrupted = threading.Event(), threading.Event()

    def think_until_interrupted(text, calls):
        if not thinking.is_set():
            thinking.set()
            interrupted.wait(100)

    team.lead.drift = think_until_interrupted
    team.type(f"/team:debug {SYMPTOM} --without review-security")
    team.wait(thinking.is_set)
    team.client.press("Escape")
    team.wait(lambda: "/team:debug" in team.screen().rpartition("❯")[2])  # The client puts the interrupted line back.
    interrupted.set()
    team.client.press("C-u")
    team.type("/team:resume")
    team.wait_for_screen("live-test done")

    team.type("/compact")
    team.wait_for_screen("ompacted")
    first.set()
    team.wait(lambda: "consolidate" in team.script.steps_run)

    team.type("/clear")
    team.wait_for_screen("is unfinished")
    last.set()
    team.type("/team:resume")
    team.wait_for_end()
    assert team.status()["result"] == "success"
    assert [team.script.steps_run.count(step) for step in ("investigate", "live-test")] == [1, 1]
    assert team.teammates() == []


def test_cancel_stops_the_workers_and_keeps_what_they_found(team):
    @team.on("live-test")
    def _(worker):
        while "Your step is over" not in (yield [use("Bash", command="sleep 1")]):
            pass

    team.type(f"/team:debug {SYMPTOM}")
    team.wait_for_screen("investigate done")
    team.type("/team:cancel")
    team.wait_for_end()
    assert team.status()["state"] == "cancelled"
    assert "live-test: the run was cancelled" in team.report()
    assert "bills/split.py:3" in team.section("Critical Fixes Required")
    assert "result=abandoned" in (team.project / ".bee/team-metrics.log").read_text()
    assert team.teammates() == []


def test_the_budget_is_measured_enforced_and_can_be_raised(make_team):
    team = make_team("headless")

    @team.on("investigate")
    def _(worker):
        while "budget is spent" not in (yield [use("Bash", command="sleep 0.2")]):
            pass
        yield worker.hand_off(handoff(finding()))

    team.type(f"/team:debug --budget 24k {SYMPTOM}")  # each scripted request costs 1,000
    team.wait_for_screen("Raise it with /team:resume --budget")
    team.wait(lambda: team.states()["investigate"] == "done")
    assert sum("Wrap up" in text for text in team.worker("investigate").heard) == 1
    assert (team.status()["state"], team.states()["review-security"]) == ("paused", "ready")

    team.type("/team:resume --budget 1m")
    team.wait_for_end()
    requests = len(team.worker("live-test").heard)
    measured = team.status()["steps"]["live-test"]
    assert (measured["tokens"], measured["cache_reads"]) == (1000 * requests, 5000 * requests)
    assert f"tokens_measured={team.status()['tokens']}" in (team.project / ".bee/team-metrics.log").read_text()
    assert "The budget cut investigate short" in team.report()


def test_a_run_whose_client_was_killed_resumes_and_repeats_no_finished_step(team):
    team.hold("investigate")
    team.type(SHORT)
    team.wait_for_screen("live-test done")
    team.wait(lambda: "investigate" in team.script.steps_run)
    team.restart("--continue")
    team.wait_for_screen("is unfinished. /team:resume goes on")
    team.type("/team:resume")
    team.wait_for_end()
    assert team.script.steps_run == ["investigate", "investigate", "live-test"]
    assert team.status()["result"] == "success"


def test_python_3_9_takes_large_handoffs_at_one_instant_under_lang_c_in_a_path_with_accents(make_team):
    python = Path(__file__).parents[2] / ".clients/python3.9/bin/python3"
    path = f"{python.parent}:{Path(shutil.which('git')).parent}:/bin"
    team = make_team("headless", folder="mes dépenses", env={"LANG": "C", "LC_ALL": "C", "PATH": path})
    together = threading.Barrier(2)

    def large(worker):
        together.wait(100)
        yield worker.hand_off(handoff(finding(f"Été by {worker.name}", detail="é" * 17_000)))  # 100 KB as JSON

    team.on("investigate")(large)
    team.on("live-test")(large)
    team.run(SHORT)
    assert team.status()["result"] == "success"
    assert "é" * 17_000 in team.report()
    assert "Été by bee-" in team.cli("report").stdout
    assert "python3.9" in next(team.client.home.glob(".claude/plugins/data/*/python")).read_text()
