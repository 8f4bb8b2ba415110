"""A patch meets the tests of the package that it touches, though another suite was found at the start."""

import json

import fixing
import pytest
from lab import bills

UNITTEST = "python3 -m unittest discover -s tests"


@pytest.fixture
def mixed(desk):
    """The example project, with a package.json whose script is the suite that is found first."""
    (desk.project / "package.json").write_text(json.dumps({"scripts": {"test": "true"}}))
    (desk.project / "requirements.txt").write_text("")
    (desk.project / "tests/test_seven.py").write_text(fixing.unit_test("split(7, 7) == [1] * 7", "seven"))
    bills.git(desk.project, "add", "package.json", "requirements.txt", "tests")
    bills.git(desk.project, "commit", "-m", "Add a page")
    return desk


def test_a_patch_that_breaks_a_test_in_the_other_language_goes_back(mixed):
    allowed = ("--allow-prefix", fixing.RUNNER, "--allow-command", "npm test", "--allow-command", UNITTEST)
    mixed.start(bills.SYMPTOM, *allowed, recipe="fix")
    assert "test_seven fails" in fixing.solve(mixed, fixing.CARELESS).err


def test_a_change_is_not_judged_until_that_suite_is_allowed(mixed):
    (mixed.project / fixing.SPLIT).write_text(fixing.CARELESS)
    done = mixed.cli("prove", "--allow-command", "npm test")
    assert done.code == 3
    assert f"--allow-command '{UNITTEST}'" in done.out
