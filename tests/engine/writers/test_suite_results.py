"""What the user, the writers and the reviewers are told of the suite."""

import shutil

from lab import bills
from writers import FIX, FIXED, PYTHON, SUITE, accept, configure, develop_until_red, start, write, write_test

PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTHON} -m pytest -q -p no:cacheprovider"


def begin(desk, suite):
    configure(desk, gates={"tests": suite})
    return desk.start("mend the split", "--allow-command", suite, "--accept-cost", recipe="develop").out


def test_a_test_file_that_cannot_load_is_named_at_the_start_and_blocks_nothing(desk):
    write(desk, "tests/test_gpu.py", "import not_installed\n")
    assert "cannot load tests/test_gpu.py" in begin(desk, PYTEST)
    accept(desk, "plan", bills.handoff(assignments=[FIX]))
    write_test(desk)
    accept(desk, "failing-tests")
    write(desk, "bills/split.py", FIXED)
    accept(desk, "implement.fix")


def test_a_project_with_no_suite_is_told_so(desk):
    (desk.project / "pyproject.toml").unlink()
    assert "No test suite was found" in desk.start("mend it", "--accept-cost", recipe="develop").out


def test_the_suite_is_that_of_the_package_in_which_the_user_stands(desk, monkeypatch):
    shutil.copytree(desk.project / "tests", desk.project / "packages/a b/tests")
    write(desk, "packages/a b/pyproject.toml", "")
    monkeypatch.chdir(desk.project / "packages/a b/tests")
    refusal = desk.start("mend it", "--accept-cost", recipe="develop").err
    assert "packages/a b" in refusal
    assert "&& python3 -m unittest" in refusal


def test_a_usage_error_and_a_missing_package_are_not_red(desk):
    own = f"{PYTEST} tests/test_typo.py"
    configure(desk, gates={"tests": PYTEST})
    desk.start("mend it", "--allow-command", PYTEST, "--allow-command", own, "--accept-cost", recipe="develop")
    accept(desk, "plan", bills.handoff(assignments=[FIX]))
    write_test(desk)
    assert "did not run" in desk.submit("failing-tests", bills.handoff(tests={"command": own})).err
    write(desk, "tests/test_remainder.py", "import pytset\ndef test_a(): ...\n")
    assert "not just for want of the change" in desk.submit("failing-tests").err


def test_an_old_failure_in_the_file_that_gets_the_new_test_is_neither_red_nor_in_the_way(desk):
    old = "from bills.split import split\ndef test_sum():\n    assert False\n"
    write(desk, "tests/test_old.py", old)
    start(desk, "develop", PYTEST)
    accept(desk, "plan", bills.handoff(assignments=[FIX]))
    write(desk, "tests/test_old.py", old + "def test_sum_of_all():  # as test_sum\n    assert split(1, 1)\n")
    assert "No new test fails" in desk.submit("failing-tests").err
    write(desk, "tests/test_old.py", old + "def test_rest():\n    assert sum(split(100, 3)) == 100\n")
    accept(desk, "failing-tests")
    write(desk, "bills/split.py", FIXED)
    accept(desk, "implement.fix")


def test_a_test_writer_is_asked_once_about_tests_that_it_took_away(desk):
    start(desk, "develop")
    accept(desk, "plan", bills.handoff(assignments=[FIX]))
    (desk.project / "tests/test_split.py").unlink()
    write_test(desk)
    assert "are now gone or skipped: tests/test_split.py" in desk.submit("failing-tests").err
    accept(desk, "failing-tests")
    write(desk, "bills/split.py", FIXED)
    desk.finish()
    assert "removed, renamed or skipped" in desk.report()


def test_reviewers_and_the_report_hear_of_a_flake(desk):
    write(desk, "bills/luck.py", "import os\ndef good():\n    return not os.path.exists('bad') or os.remove('bad')\n")
    write_test(desk, "__import__('bills.luck').luck.good()", "luck")
    develop_until_red(desk)
    write(desk, "bills/split.py", FIXED)
    write(desk, "bad", "")
    accept(desk, "implement.fix")
    brief = desk.cli("brief", "code-review").out
    desk.finish()
    for text in (desk.report(), brief):
        assert "Flaky, since it both failed and passed on the same code: tests/test_luck.py" in text.replace("\\", "")


def test_the_report_says_when_only_the_exit_code_counted(desk):
    develop_until_red(desk, suite=f"({SUITE.replace(' -m', ' -S -m')}) >/dev/null 2>&1")
    assert desk.submit("implement.fix").code == 1
    write(desk, "bills/split.py", FIXED)
    desk.finish()
    assert "No test names: only exit 0 counted." in desk.report()
