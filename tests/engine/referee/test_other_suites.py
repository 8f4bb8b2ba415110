"""A patch meets the tests of the package that it touches, though another suite was found at the start."""

import json
import shutil

import fixing
import pytest
from lab import bills
from projects import write

UNITTEST = "python3 -m unittest discover -s tests"
TIPS = {"tips/go.mod": "module tips\n", "tips/tips_test.go": "package tips\n"}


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


def test_a_commit_is_held_to_the_tests_of_a_package_that_the_working_tree_lacks(mixed):
    bills.git(mixed.project, "switch", "-c", "tips")
    write(mixed.project, TIPS)
    bills.git(mixed.project, "add", "tips")
    bills.git(mixed.project, "commit", "-m", "Add tips")
    bills.git(mixed.project, "switch", "-")
    done = mixed.cli("prove", "HEAD..tips", "--allow-command", "npm test", "--allow-command", UNITTEST)
    assert (done.code, "cd tips && go test" in done.out) == (3, True)


@pytest.mark.parametrize(("folder", "is_warned"), [("", False), ("examples", True)])
def test_a_project_whose_suites_are_in_subfolders_is_not_told_that_it_has_none(desk, folder, is_warned):
    shutil.rmtree(desk.project / "tests")
    (desk.project / "pyproject.toml").unlink()
    write(desk.project / folder, TIPS)
    started = desk.start(bills.SYMPTOM, recipe="fix")
    assert ("No test suite was found" in started.out) == is_warned
