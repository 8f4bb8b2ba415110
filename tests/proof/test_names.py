"""Each test and subtest has a name, on the real runners."""

import subprocess

import pytest
from runners import ENV, KITS, PYTEST, PYTHON, PYTHON_RUNNERS, TOOLS, needs, write

from beeteam.proof import selection
from beeteam.proof.results import UNFINISHED
from beeteam.proof.suite import run_suite

OLD_PYTEST = f"{PYTHON_RUNNERS}/pytest -p no:cacheprovider"
CASES = """
    def test_rows(self):
        for n in (1, 2, 3):
            with self.subTest(n=n):
                if n == 3:
                    self.skipTest("later")
                self.assertEqual(n, 1)
"""
FIXTURE = (
    "def test_rows(subtests):\n    for n in (1, 2):\n        with subtests.test(n=n):\n            assert n == 1\n"
)
GO = """package a
import "testing"
func TestRows(t *testing.T) {
    t.Run("n=1", func(t *testing.T) {})
    t.Run("n=2", func(t *testing.T) { t.Fail() })
    t.Run("n=3", func(t *testing.T) { t.Skip() })
}"""
NODE = "require('node:test')('rows', async (t) => { await t.test('n=1', () => {}); await t.test('n=2', () => z) })"
TAPE = """require('tape')('rows', (t) => {
    console.log('# no test')
    for (const n of [1, 2]) t.test(`n=${n}`, (row) => { row.equal(n, 1); row.pass(); row.end() })
})"""
UNITTEST = {"test_a.py": f"import unittest\nclass T(unittest.TestCase):{CASES}"}


def suite(folder, command, **more):
    return run_suite(command, folder, 300, env=ENV, **more)


def titles(ran):
    return {test.title: test.outcome for test in ran.tests}


def project(folder, runner, **more):
    kit = KITS[runner]
    kit.set_up(folder, **more)
    write(folder, {**kit.code(one=1), **kit.tests("old", bad=("one", 9), good=("one", 1))})
    return kit


@pytest.mark.parametrize(
    ("runner", "command", "files"),
    [
        ("unittest", f"{PYTHON} -m unittest", UNITTEST),
        ("pytest", PYTEST, UNITTEST),
        ("pytest", f"{PYTEST} -p xdist.plugin -n1", {"test_a.py": FIXTURE}),
        ("pytest", f"{OLD_PYTEST} -p pytest_subtests.plugin", {"test_a.py": FIXTURE}),
        ("go", "go test -vet=off", {"a_test.go": GO}),
        ("node", "node --test", {"a.test.cjs": NODE}),
        ("tape", "node a.js | tail -1", {"a.js": TAPE}),
    ],
)
def test_a_subtest_is_a_test_of_its_own(tmp_path, runner, command, files):
    needs(command.split()[0])
    KITS[runner].set_up(tmp_path)
    write(tmp_path, files)
    ran = suite(tmp_path, command)
    rows = {n: [test.outcome for test in ran.tests if f"n={n}" in test.title.replace("'", "")] for n in (1, 2, 3)}
    has_third = "Skip" in str(files) or "skip" in str(files)
    assert rows == {1: ["passed"], 2: ["failed"], 3: ["skipped"] if has_third else []}, ran.output
    assert {test.file for test in ran.tests} == set(files)
    assert ran.code == 1


@pytest.mark.parametrize("options", ["", "--parallel 2"])
def test_django_names_its_tests_also_in_parallel(tmp_path, options):
    needs(PYTHON_RUNNERS / "django-admin")
    other = "class U(SimpleTestCase):\n    def test_good(self): pass\n    def test_bad(self): self.fail('odd')\n"
    tests = f"from django.test import SimpleTestCase\nclass T(SimpleTestCase):{CASES}{other}"
    write(tmp_path, {"settings.py": "SECRET_KEY = 'x'\n", "test_a.py": tests})
    ran = suite(tmp_path, f"{PYTHON_RUNNERS}/python -m django test --settings settings {options}", expect="odd")
    wanted = {"U::test_good": "passed", "U::test_bad": "failed", "T::test_rows": "failed"}
    wanted.update({"T::test_rows[(n=1)]": "passed", "T::test_rows[(n=2)]": "failed"})
    assert wanted.items() <= titles(ran).items(), ran.output
    good = [test for test in ran.tests if test.title == "U::test_good"]
    assert titles(suite(tmp_path, selection.only(ran.command, good, tmp_path))) == {"U::test_good": "passed"}


def test_tox_runs_and_names_what_follows_an_old_failure_whatever_environment_it_sets(tmp_path):
    needs(PYTHON_RUNNERS / "tox")
    kit = project(tmp_path, "pytest")
    commands = f"\n  {PYTEST} -k bad\n  {PYTEST} -k good\n  false"
    settings = f"allowlist_externals = *\npassenv = HOME\nsetenv = PYTHONPATH = {{toxinidir}}\ncommands = {commands}"
    write(tmp_path, {"tox.ini": f"[tox]\nskipsdist = true\n[testenv]\n{settings}\n"})
    ran = suite(tmp_path, f"{PYTHON_RUNNERS}/tox -q")
    assert (ran.passing, ran.failing) == ([kit.name("old", "good")], ["py: false", kit.name("old", "bad")]), ran.output


def test_nox_names_its_tests_and_what_an_old_failure_kept_from_running(tmp_path):
    needs(PYTHON_RUNNERS / "nox")
    kit = project(tmp_path, "pytest")
    runs = f"    session.run({PYTHON!r}, '-m', 'pytest', env={{'PYTHONPATH': '.'}})\n    session.run('flake8')\n"
    write(tmp_path, {"noxfile.py": f"import nox\n@nox.session(python=False)\ndef tests(session):\n{runs}"})
    ran = suite(tmp_path, f"{PYTHON_RUNNERS}/nox")
    assert (ran.passing, ran.failing) == ([kit.name("old", "good")], [kit.name("old", "bad")]), ran.output
    assert ran.never_ran == "flake8"


def test_ctest_names_its_tests_also_under_make(tmp_path):
    needs("ctest")
    programs = {"good": "true", '"bad one"': 'sh -c "echo oops; exit 1"', "idle": "true", "lost": "no-such-program"}
    tests = "".join(f"add_test(NAME {name} COMMAND {program})\n" for name, program in programs.items())
    head = "cmake_minimum_required(VERSION 3.19)\nproject(a NONE)\nenable_testing()\n"
    write(tmp_path, {"CMakeLists.txt": f"{head}{tests}set_tests_properties(idle PROPERTIES DISABLED 1)\n"})
    wanted = {"good": "passed", "bad one": "failed", "idle": "skipped", "lost": "failed"}
    ran = suite(tmp_path, "cmake -B build && ctest --test-dir build")
    assert (titles(ran), ran.never_ran) == (wanted, ""), ran.output
    assert "oops" in ran.tests[1].said
    assert titles(suite(tmp_path, "make -C build test")) == wanted
    assert suite(tmp_path, "cd build && ctest --stop-on-failure").never_ran == "the tests after bad one"


@pytest.mark.parametrize("options", ["--bail -R dot", "--parallel --jobs 2", "--no-warnings --retries 1"])
def test_mocha_names_every_test_whatever_its_options(tmp_path, options):
    kit = project(tmp_path, "mocha")
    ran = suite(tmp_path, f"{kit.command} {options}")
    assert (ran.passing, ran.failing) == ([kit.name("old", "good")], [kit.name("old", "bad")]), ran.output


def test_a_test_that_ends_tape_is_not_all_that_is_lost(tmp_path):
    kit = project(tmp_path, "tape")
    write(tmp_path, kit.tests("z", crash=("missing", 1), later=("one", 1)))
    ran = suite(tmp_path, kit.command)
    assert titles(ran) == {"bad": "failed", "good": "passed", "crash": "failed"}
    assert (ran.tests[-1].message, ran.never_ran) == (UNFINISHED, "the tests after crash")


@pytest.mark.parametrize("runner", ["mocha", "vitest"])
def test_the_newest_release_names_its_tests_too(tmp_path, runner):
    version = subprocess.run(["node", "-p", "process.versions.node"], capture_output=True, text=True).stdout
    if [int(part) for part in version.split(".")] < [20, 19]:
        pytest.skip("it needs Node 20.19")
    kit = project(tmp_path, runner, modules=TOOLS / "newest-runners/node_modules")
    ran = suite(tmp_path, kit.command)
    assert (ran.passing, ran.failing, ran.notes) == ([kit.name("old", "good")], [kit.name("old", "bad")], [])
