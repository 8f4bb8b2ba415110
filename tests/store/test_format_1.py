"""What the first release stored. The fixtures are never made again: later versions must open them as they are.

Each file in format-1/projects holds the files that commit 667cb3d left in the example project after a scripted run,
and the status and report that it then printed.
"""

import json
import shutil
import sys
from pathlib import Path

import pytest
from lab.bills import finding, handoff
from stored_output import contains

from beeteam.run.events.registry import TYPES

STORED = Path(__file__).parent / "format-1"
PROJECTS = sorted(path.stem for path in (STORED / "projects").glob("*.json"))
EVENT_TYPES = 58


def restore(desk, name):
    text = (STORED / "projects" / f"{name}.json").read_text(encoding="utf-8")
    stored = json.loads(text.replace("@DESK@", str(desk.root)).replace("@PYTHON@", sys.executable))
    for path, content in stored["files"].items():
        (desk.project / path).parent.mkdir(parents=True, exist_ok=True)
        (desk.project / path).write_text(content, encoding="utf-8")
    return stored["printed"]


def has_keys(now, then):
    if isinstance(then, list):
        return has_keys(now[0], then[0])
    return all(key in now and (not value or has_keys(now[key], value)) for key, value in then.items())


def test_the_fixtures_hold_every_event_of_the_format():
    logs = [
        content
        for name in PROJECTS
        for path, content in json.loads((STORED / "projects" / f"{name}.json").read_text())["files"].items()
        if path.endswith("events.jsonl")
    ]
    types = {event["type"] for log in logs for line in log.splitlines() for event in json.loads(line)}
    assert len(types) == EVENT_TYPES
    assert types <= {"opened", *TYPES}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_stored_run_shows_the_status_and_the_report_that_it_had(desk, name):
    for run, printed in restore(desk, name).items():
        for step in printed["status"]["steps"].values():
            del step["seconds"]
        for gate in printed["status"]["gates"].values():
            del gate["commit"]  # The fixtures hold no git history.
        assert contains(json.loads(desk.cli("status", "--json", "--run", run).out), printed["status"])
        if printed["report"]:
            assert contains(json.loads(desk.cli("report", run, "--format", "json").out), printed["report"])
            assert all(desk.cli("report", run, "--format", form).out for form in ("md", "sarif", "html"))


@pytest.mark.parametrize("name", PROJECTS)
def test_a_stored_open_run_resumes_and_ends_in_a_report(desk, name):
    for run, printed in restore(desk, name).items():
        if not printed["report"]:
            assert desk.cli("resume", "--run", run, "--budget", "100m").code == 0
            assert desk.cli("cancel", "--run", run).code == 0
        steps = {step["id"]: step for step in json.loads(desk.cli("report", run, "--format", "json").out)["steps"]}
        done = [step for step, about in printed["status"]["steps"].items() if about["state"] == "done"]
        assert all(steps[step]["state"] == "done" for step in done if step in steps)


def test_describe_keeps_its_keys(desk):
    for name, keys in json.loads((STORED / "describe-keys.json").read_text()).items():
        assert has_keys(json.loads(desk.cli("describe", name, "--json").out), keys)


@pytest.fixture
def two_runs(desk):
    for name in ("bee-debug-finished", "bee-debug-unfinished"):
        shutil.copytree(STORED / name, desk.project / ".bee/runs" / name)
    return desk


@pytest.mark.parametrize("form", ["md", "json", "sarif", "html"])
def test_a_finished_run_gives_its_report(two_runs, form):
    printed = two_runs.cli("report", "bee-debug-finished", "--format", form).out
    assert "The remainder of the division is lost" in printed


def test_an_unfinished_run_goes_on(two_runs):
    status = json.loads(two_runs.cli("status", "--json", "--run", "bee-debug-unfinished").out)
    assert (status["steps"]["investigate"]["state"], status["steps"]["live-test"]["state"]) == ("done", "ready")
    for step in ("live-test", "review-security", "consolidate"):
        reply = f"```bee-handoff\n{json.dumps(handoff(finding()))}\n```"
        assert two_runs.cli("submit", step, "--run", "bee-debug-unfinished", stdin=reply).code == 0
    assert "Verdict: fixes required" in two_runs.cli("report", "bee-debug-unfinished").out
