"""The JUnit reports that a run wrote name its tests, with no config. No other file does."""

import pytest
from runners import ENV, KITS, PYTEST, needs, pom, write

from beeteam.proof.suite import run_suite

MAVEN = KITS["maven"]
REPORT = '<testsuite><testcase classname="a.B" name="ok"/><testcase classname="a.B" name="odd"><error/></testcase></testsuite>'  # noqa: E501
FLAKY = "static int tries; @Test public void flaky() { Assert.assertTrue(tries++ > 0); }\n}"


def suite(folder, command, **more):
    return run_suite(command, folder, 300, env=ENV, **more)


def two_modules(folder, builds):
    """The first has an old failure, which would keep the second from being built."""
    first = MAVEN.tests("Old", good=("one", 1), bad=("one", 9), idle=("one", 9), skip=["idle"])
    for module, tests in [("a", first), ("b", MAVEN.tests("Old", good=("one", 1)))]:
        write(folder / module, {**MAVEN.code(one=1), **tests, **builds(module)})


def outcomes(ran):
    return {test.name: test.outcome for test in ran.tests}


BOTH_MODULES = {
    f"a/{MAVEN.name('Old', 'good')}": "passed",
    f"a/{MAVEN.name('Old', 'bad')}": "failed",
    f"a/{MAVEN.name('Old', 'idle')}": "skipped",
    f"b/{MAVEN.name('Old', 'good')}": "passed",
}


def test_maven_runs_every_module_after_an_old_failure_and_still_fails(tmp_path):
    MAVEN.set_up(tmp_path)
    two_modules(tmp_path, lambda module: {"pom.xml": pom(module)})
    parent = pom("all", "<packaging>pom</packaging><modules><module>a</module><module>b</module></modules>")
    write(tmp_path, {"pom.xml": parent, "a/src/test/resources/surefire-reports/TEST-Data.xml": REPORT})
    write(tmp_path, {"b/src/test/java/FlakyTest.java": f"import org.junit.*; public class FlakyTest {{ {FLAKY}"})
    ran = suite(tmp_path, "mvn -q test -Dsurefire.rerunFailingTestsCount=1 && echo went on", expect="but was:<9>")
    assert outcomes(ran) == {**BOTH_MODULES, "b/src/test/java/FlakyTest.java::FlakyTest::flaky": "passed"}, ran.output
    assert (ran.code, ran.found, ran.never_ran, "went on" in ran.output) == (1, True, "", False)

    write(tmp_path / "b", MAVEN.code(two=2))
    write(tmp_path / "b", MAVEN.tests("Old", good=("three", 3)))
    ran = suite(tmp_path, MAVEN.command)
    assert ran.failing == [f"a/{MAVEN.name('Old', 'bad')}", "b/src/test/java/OldTest.java"], ran.output
    assert ran.passing == [f"a/{MAVEN.name('Old', 'good')}"], "the reports of the first run are stale"


def test_gradle_runs_every_module_and_no_task_is_up_to_date(tmp_path):
    needs("gradle")
    jars = "files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar')"
    build = f"plugins {{ id 'java' }}\ndependencies {{ testImplementation {jars} }}\n"
    two_modules(tmp_path, lambda module: {"build.gradle": build})
    write(tmp_path, {"settings.gradle": "include 'a', 'b'\n"})
    for _ in range(2):
        ran = suite(tmp_path, "gradle --offline --no-daemon test")
        assert outcomes(ran) == BOTH_MODULES, ran.output


def test_gradle_s_reports_are_away_while_a_command_runs_and_come_back_unread(tmp_path):
    write(tmp_path, {"build/test-results/test/TEST-a.B.xml": REPORT})
    ran = suite(tmp_path, "! ls build/test-results/test/*.xml")
    assert (ran.code, ran.named) == (0, False)
    assert (tmp_path / "build/test-results/test/TEST-a.B.xml").read_text() == REPORT


def test_nextest_names_its_tests_with_or_without_a_report_of_the_project_s_own(tmp_path):
    needs("cargo-nextest")
    kit = KITS["cargo"]
    kit.set_up(tmp_path)
    write(tmp_path, {**kit.code(one=1), **kit.tests("old", bad=("one", 9), good=("one", 1))})
    for config in ("", '[profile.default.junit]\npath = "own.xml"\n'):
        write(tmp_path, {".config/nextest.toml": config})
        ran = suite(tmp_path, "cargo nextest run -j1 --fail-fast")
        assert outcomes(ran) == {"tests/old.rs::calc::bad": "failed", "tests/old.rs::calc::good": "passed"}, ran.output


@pytest.mark.parametrize(
    ("path", "code", "counts"),
    [
        ("target/failsafe-reports/TEST-a.B.xml", 0, True),
        ("build/test-results/integrationTest/TEST-a.B.xml", 1, True),
        ("out/junit.xml", 1, True),
        ("out/junit.xml", 0, False),
        ("tests/fixtures/junit.xml", 1, False),
        ("target/test-classes/TEST-a.B.xml", 1, False),
        ("target/it/sample/target/surefire-reports/TEST-a.B.xml", 0, False),
    ],
)
def test_a_file_that_a_run_writes_counts_only_where_it_is_about_that_run(tmp_path, path, code, counts):
    write(tmp_path, {"pom.xml": "<project/>", "report.txt": REPORT})
    ran = suite(tmp_path, f"mkdir -p $(dirname {path}) && cp report.txt {path}; exit {code}")
    assert ran.failing == (["a.B::odd"] if counts else [])
    assert not suite(tmp_path, f"exit {code}").named


def test_a_copy_of_an_older_file_and_what_another_runner_s_test_writes_are_no_reports(tmp_path):
    write(tmp_path, {"old.xml": REPORT})
    assert not suite(tmp_path, "cp old.xml junit.xml; exit 1").named
    copy = "mkdir -p target/surefire-reports; cp old.xml target/surefire-reports/TEST-a.xml"
    write(tmp_path, {"test_a.py": f"import os\ndef test_a():\n    os.system({copy!r})\n"})
    assert outcomes(suite(tmp_path, PYTEST)) == {"test_a.py::test_a": "passed"}
