"""The commands that only look at runs."""

import json
from types import SimpleNamespace

import pytest
from lab import bills

from beeteam.cli import status as status_command


@pytest.fixture
def two_runs(desk):
    """The names of a finished run, and of a later one that is open."""
    desk.start("the first symptom")
    desk.finish(bills.HANDOFFS)
    finished = desk.status()["run"]
    desk.start("the second\nsymptom")
    return finished, desk.status()["run"]


def test_a_project_with_no_run_says_so(desk):
    assert desk.cli("runs").out == desk.cli("status", "--watch").out == "There is no run yet.\n"
    assert json.loads(desk.cli("runs", "--json").out) == {"runs": []}
    refused = desk.cli("report")
    assert refused.code == 1
    assert "no run yet" in refused.err


def test_runs_are_listed_newest_first_and_a_damaged_one_hides_no_other(desk, two_runs):
    finished, still_open = two_runs
    assert [line.split()[0] for line in desk.cli("runs").out.splitlines()] == [still_open, finished]
    assert [run["result"] for run in json.loads(desk.cli("runs", "--json").out)["runs"]] == [None, "success"]
    (desk.folder() / "events.jsonl").write_text("torn")
    assert [line.split()[0] for line in desk.cli("runs").out.splitlines()] == [finished]


def test_report_prints_the_named_run_or_the_latest_that_has_one(desk, two_runs):
    finished, still_open = two_runs
    saved = (desk.project / ".bee/runs" / finished / "report.md").read_text(encoding="utf-8")
    assert desk.cli("report").out == desk.cli("report", finished).out == saved
    assert "no report yet" in desk.cli("report", still_open).err
    assert "See: bee-team runs" in desk.cli("report", "bee-unknown").err


def test_watching_prints_each_change_once_and_ends_with_the_run(desk, monkeypatch):
    desk.start()
    meanwhile = iter([lambda: None, lambda: desk.submit("investigate"), desk.finish])
    monkeypatch.setattr(status_command, "time", SimpleNamespace(sleep=lambda _: next(meanwhile)()))
    watched = desk.cli("status", "--watch").out
    assert watched.count("Tokens:") == 3
    assert watched.splitlines()[-1].startswith("Report: ")
    assert "\x1b" not in watched
