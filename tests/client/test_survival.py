"""A run outlives its client, its disk and its budget."""

import re
import shutil
import subprocess
import threading
import time
from pathlib import Path

import pytest
from lab.bills import SYMPTOM, finding, handoff
from lab.client import Client
from lab.install import copy_plugin
from lab.model import use

SHORT = f"/team:debug {SYMPTOM} --without review-security,consolidate"
SIX = ["investigate", "live-test", "review-arch", "review-security", "review-perf", "consolidate"]


def test_killed_at_each_step_a_run_resumes_and_repeats_no_finished_step(team):
    team.configure(max_team_size=1)
    for step in SIX:
        team.hold(step)
    team.type(f"/team:debug {SYMPTOM} --with review-arch,review-perf")
    for number, step in enumerate(SIX):
        team.wait(lambda step=step: step in team.script.steps_run)
        team.restart(*(["--continue"] if number % 2 else []))
        team.wait_for_screen("is unfinished. /team:resume goes on")
        if step == "review-perf":
            with (team.runs()[0] / "events.jsonl").open("a") as log:
                log.write('[{"type": "accepted", "step": "review-pe')
            source = team.project / "bills/split.py"
            source.write_text("# moved down\n" + source.read_text())
        team.type("/team:resume")
    team.wait_for_end()

    assert team.script.steps_run == sorted(SIX * 2), "each step's first worker was killed, and its second finished"
    assert team.status()["result"] == "success"
    assert '"line": 4, "quote": "each = total // people"' in team.worker("consolidate").brief


def test_a_run_goes_on_after_esc_compaction_and_clear(team):
    first, last = team.hold("investigate"), team.hold("consolidate")
    thinking = threading.Event()
    team.lead.drift = lambda text, calls: None if thinking.is_set() else (thinking.set(), threading.Event().wait(5))[0]
    team.type(f"/team:debug {SYMPTOM}")
    team.wait(thinking.is_set)
    team.client.press("Escape")
    time.sleep(1.5)
    team.client.press("C-u")  # The client puts the interrupted line back.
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
    assert [team.script.steps_run.count(step) for step in SIX[:2]] == [1, 1]
    assert team.teammates() == []


@pytest.mark.parametrize("kind", ["in-process", "flag-off"])
def test_cancel_stops_the_workers_and_keeps_what_they_found(make_team, kind):
    team = make_team(kind)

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


@pytest.mark.parametrize("kind", ["tmux", "headless"])
def test_the_budget_is_measured_enforced_and_can_be_raised(make_team, kind):
    team = make_team(kind)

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


def test_two_sessions_in_one_checkout_each_run_their_own_team(team):
    go = team.hold("investigate")
    team.type(SHORT)
    team.wait_for_screen("live-test done")
    other = Client(team.client.home, team.project / "bills", team.model.url, arguments=team.client.arguments)

    printed = other.headless(SHORT).stdout

    assert re.search(r"Report: \S*\.bee/runs/", printed)
    assert [worker.name for worker in team.script.workers].count("bee-debugger") == 2
    assert team.states()["investigate"] == "running"
    go.set()
    team.wait(lambda: len(list(team.project.glob(".bee/runs/*/report.md"))) == 2)
    assert team.cli("runs").stdout.count("success") == 2


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_a_handoff_outlives_a_disk_that_takes_no_write(team, fault):
    bee = team.project / ".bee"
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", bee], capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        team.configure(offer_next_steps=False, skill_injection="broken", skill_bridge_method="inline")
        go = team.hold("investigate")
        team.type(SHORT)
        team.wait_for_screen("live-test done")
        team.wait(lambda: team.teammates() == ["bee-debugger"])
        team.expects_crashes = True
        if fault == "full":
            subprocess.run(["dd", "if=/dev/zero", f"of={bee}/ballast", "bs=4k"], capture_output=True)
        else:
            team.wait(lambda: subprocess.run(["mount", "-o", "remount,ro", bee], capture_output=True).returncode == 0)
        go.set()
        team.wait(lambda: "bee-handoff" in team.lead.heard)

        read = [use("Read", file_path=str(team.project / "bills/split.py"))]
        team.lead.drift = lambda text, calls: read if "my own question" in text else None
        team.type("my own question")
        team.wait(lambda: "Share total cents among people" in team.lead.heard)

        subprocess.run(["mount", "-o", "remount,rw", bee], check=True)
        (bee / "ballast").unlink(missing_ok=True)
        team.type("/team:resume")
        team.wait_for_end()
        assert team.script.steps_run == ["investigate", "live-test"]
        assert team.status()["result"] == "success"
    finally:
        subprocess.run(["umount", "--lazy", bee])


def test_hooks_that_fire_twice_or_are_killed_in_mid_write_lose_nothing(make_team, tmp_path):
    plugin = copy_plugin(tmp_path / "plugin")
    (plugin / "hooks/call-python").rename(plugin / "hooks/once")
    (plugin / "hooks/call-python").write_text(
        """#!/bin/sh
event=$(cat)
case $event in *'"Stop"'* | *SubagentStop* | *UserPromptExpansion*) ;;
*) printf %s "$event" | "${0%/*}/once" "$@" >/dev/null ;; esac
printf %s "$event" | "${0%/*}/once" "$@"
"""
    )
    (plugin / "hooks/call-python").chmod(0o755)
    store = plugin / "beeteam/store/runs.py"
    dying = """        if any(e["type"] == "accepted" for e in events) and not (self.path / "died").exists():
            (self.path / "died").touch()
            self.log.open("ab", 0).write(json.dumps(events).encode()[:40])
            __import__("os").kill(__import__("os").getpid(), 9)
"""
    store.write_text(store.read_text().replace("        files.append_line(", dying + "        files.append_line("))
    team = make_team(plugin=plugin)
    team.debug()
    assert (team.runs()[0] / "died").exists()
    assert team.script.steps_run == ["consolidate", "investigate", "live-test", "review-security"]
    assert team.status()["result"] == "success"


def test_large_handoffs_at_one_instant_under_lang_c_in_a_path_with_accents(make_team):
    team = make_team(folder="mes dépenses", env={"LANG": "C", "LC_ALL": "C"})
    together = threading.Barrier(2)

    def large(worker):
        together.wait(30)
        yield worker.hand_off(handoff(finding(f"Été by {worker.name}", detail="é" * 17_000)))  # 100 KB as JSON

    team.on("investigate")(large)
    team.on("live-test")(large)
    team.run(SHORT)
    assert team.status()["result"] == "success"
    assert "é" * 17_000 in team.report()
    assert "Été by bee-" in team.cli("report").stdout


def test_python_3_9_runs_a_team(make_team):
    python = Path(__file__).parents[2] / ".clients/python3.9/bin/python3"
    if not python.exists():
        pytest.skip("scripts/setup found no Python 3.9")
    team = make_team("headless", env={"PATH": f"{python.parent}:{Path(shutil.which('git')).parent}:/bin"})
    team.debug()
    assert team.status()["result"] == "success"
    assert "python3.9" in next(team.client.home.glob(".claude/plugins/data/*/python")).read_text()
