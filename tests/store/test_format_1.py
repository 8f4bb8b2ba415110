"""A run as format 1 stores it. The folder is never made again: later versions must open it as it is."""

import json
import shutil
from pathlib import Path

import pytest
from lab.bills import finding, handoff

STORED = Path(__file__).parent / "format-1"


@pytest.fixture
def desk(desk):
    shutil.copytree(STORED, desk.project / ".bee/runs")
    return desk


@pytest.mark.parametrize("form", ["md", "json", "sarif", "html"])
def test_a_finished_run_gives_its_report(desk, form):
    assert "The remainder of the division is lost" in desk.cli("report", "bee-debug-finished", "--format", form).out


def test_an_unfinished_run_goes_on(desk):
    status = json.loads(desk.cli("status", "--json", "--run", "bee-debug-unfinished").out)
    assert (status["steps"]["investigate"]["state"], status["steps"]["live-test"]["state"]) == ("done", "ready")
    for step in ("live-test", "review-security", "consolidate"):
        reply = f"```bee-handoff\n{json.dumps(handoff(finding()))}\n```"
        assert desk.cli("submit", step, "--run", "bee-debug-unfinished", stdin=reply).code == 0
    assert "Verdict: fixes required" in desk.cli("report", "bee-debug-unfinished").out
