"""A result for each test, whatever stands between the user's command and the runner."""

import json
import shutil

import pytest
from runners import ENV, KITS, PYTEST, PYTHON, write

from beeteam.proof.failure_groups import by_cause
from beeteam.proof.suite import run_suite

UNITTEST = "-m unittest discover -s tests"


def project(folder, runner):
    kit = KITS[runner]
    kit.set_up(folder)
    write(folder, {**kit.code(one=1), **kit.tests("old", good=("one", 1), bad=("one", 9))})
    return kit


def suite(folder, command, **more):
    return run_suite(command, folder, 300, env=ENV, **more)


@pytest.mark.parametrize(
    ("runner", "line", "command"),
    [
        ("pytest", f"PYTHONPATH=. {PYTEST} -qx", "make test"),
        ("pytest", "", f"PYTHONPATH=. {PYTEST} -qq -ra --junitxml=/dev/null"),
        ("pytest", "", f"cd tests && PYTHONPATH=.. {PYTEST} >/dev/null"),
        ("unittest", f"{PYTHON} {UNITTEST} -fb", "make test"),
        ("jest", "NODE_OPTIONS=--no-warnings jest -i --reporters=summary", "npm test"),
        ("node", "node --test --test-reporter=dot", "make test"),
        ("go", "go test -v -vet=off $$(go list ./...)", "make test"),
        ("cargo", "cargo test -q -- --nocapture", "make test"),
    ],
)
def test_names_come_through_scripts_and_the_user_s_own_options(tmp_path, runner, line, command):
    kit = project(tmp_path, runner)
    write(tmp_path, {"Makefile": f".PHONY: test\ntest:\n\t{line}\n\t@echo done\n"})
    if runner == "jest":
        write(tmp_path, {"package.json": json.dumps({"scripts": {"test": line}})})
    files = set(tmp_path.iterdir())
    ran = suite(tmp_path, command)
    assert (ran.passing, ran.failing) == ([kit.name("old", "good")], [kit.name("old", "bad")]), ran.output
    assert (ran.command, ran.never_ran) == (command, "")
    assert {path.name for path in set(tmp_path.iterdir()) - files} <= {"target", "Cargo.lock"}


def test_names_do_not_depend_on_the_folder_and_tell_equal_titles_apart(tmp_path):
    tests = "const t = require('node:test')\nt('same', () => {})\nt('same', () => { throw 1 })\nt(__filename, () => {})"
    write(tmp_path, {"test/a.test.js": tests})
    ran = suite(tmp_path, "node --test")
    assert ran.passing == ["test/a.test.js::same", "test/a.test.js::test/a.test.js"]
    assert ran.failing == ["test/a.test.js::same (2)"]


def test_a_part_of_the_command_that_an_old_failure_keeps_from_running_is_named(tmp_path):
    project(tmp_path, "unittest")
    command = f"{PYTHON} {UNITTEST} -k good && {PYTHON} {UNITTEST}"
    assert suite(tmp_path, command).never_ran == ""
    write(tmp_path, {"Makefile": f"test:\n\t{command}\n\tflake8 .\n"})
    assert suite(tmp_path, "make test").never_ran == "flake8 ."


def test_a_crash_with_exit_0_fails_its_test_and_a_runner_inside_a_test_is_not_heard(tmp_path):
    inner = f"{PYTEST} inner.py"
    outer = f"import os\ndef test_a():\n    assert os.system({inner!r})\ndef test_b():\n    os._exit(0)\n"
    write(tmp_path, {"inner.py": "def test_inner():\n    assert 0\n", "test_a.py": outer})
    ran = suite(tmp_path, PYTEST)
    assert (ran.code, ran.passing, ran.failing) == (0, ["test_a.py::test_a"], ["test_a.py::test_b"])


def test_a_go_package_with_no_tests_that_does_not_build_is_seen(tmp_path):
    kit = project(tmp_path, "go")
    write(tmp_path, {"cmd/main.go": "package main\nfunc main() { nope() }\n"})
    assert suite(tmp_path, kit.command).failing == [kit.name("old", "bad"), "cmd/main.go"]


def test_unittest_without_the_reporter_names_failures_and_counts_passes(tmp_path):
    kit = project(tmp_path, "unittest")
    ran = suite(tmp_path, f"{PYTHON} -S {UNITTEST}")
    assert (ran.failing, ran.unnamed_passes) == ([kit.name("old", "bad")], 1)


def test_a_version_manager_that_looks_node_up_again_does_not_loop(tmp_path):
    kit = project(tmp_path, "node")
    write(tmp_path, {"shims/node": f'#!/bin/sh\nPATH=$(echo "$PATH" | sed "s|{tmp_path}/shims:||") exec node "$@"\n'})
    (tmp_path / "shims/node").chmod(0o755)
    path = f"{tmp_path}/shims:{shutil.which('node').removesuffix('/node')}:/usr/bin:/bin"
    assert run_suite(kit.command, tmp_path, 60, env={"PATH": path}).passing == [kit.name("old", "good")]


def test_a_gate_s_junit_report_counts_only_if_the_command_wrote_it(tmp_path):
    cases = '<testcase classname="a.B" name="ok"/><testcase classname="a.B" name="odd"><error/></testcase>'
    write(tmp_path, {"made.xml": f"<testsuites><testsuite>{cases}</testsuite></testsuites>", "out/keep": ""})
    ran = suite(tmp_path, "cp made.xml out/report.xml", junit="out/*.xml")
    assert (ran.passing, ran.failing) == (["a.B::ok"], ["a.B::odd"])
    assert not suite(tmp_path, "true", junit="made.xml").named
    assert "cannot be read" in suite(tmp_path, "echo '<a' > r.xml", junit="r.xml").tests[0].message


def test_tap_is_read_from_any_runner(tmp_path):
    ran = suite(tmp_path, r"printf '1..3\nok 1 adds\nnot ok 2 - splits\nok 3 later # SKIP\n'")
    assert (ran.passing, ran.failing) == (["adds"], ["splits"])


def test_failures_that_one_line_raises_are_one_group(tmp_path):
    kit = project(tmp_path, "pytest")
    write(tmp_path, {**kit.code(one=1, two="{}[0]"), **kit.tests("b", x=("two", 2)), **kit.tests("c", y=("two", 2))})
    groups = by_cause(suite(tmp_path, kit.command), tmp_path)
    assert [group.tests for group in groups] == [[kit.name("b", "x"), kit.name("c", "y")], [kit.name("old", "bad")]]
    assert groups[0].title.startswith("KeyError")
