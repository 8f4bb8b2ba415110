"""The short cut through a slow suite refuses only what the whole suite would."""

import shlex
import sys

import fixing

from beeteam.engine.referee import losses

PYTEST = f"{shlex.quote(sys.executable)} -m pytest -q -p no:xdist -p no:hypothesispytest"
FLOOR = """def pytest_sessionfinish(session):
    if not any("far" in item.name for item in session.items):
        session.exitstatus = 1
"""


def test_a_floor_on_coverage_that_only_the_whole_suite_meets_refuses_no_patch(desk, monkeypatch):
    monkeypatch.setattr(losses, "_SLOW_SUITE_SECONDS", 0)
    (desk.project / "conftest.py").write_text(FLOOR)
    (desk.project / "tests/test_far.py").write_text("def test_far(): ...\n")
    (desk.project / "tests/test_split.py").write_text(fixing.unit_test("split(7, 7) == [1] * 7", "seven"))
    fixing.start(desk, "--allow-command", PYTEST, suite=PYTEST)
    done = fixing.solve(desk)
    assert done.code == 0, done.err
