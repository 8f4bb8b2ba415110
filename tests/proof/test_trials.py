"""What the runs of a check show, on results that are written down."""

import itertools
import math
import random
from dataclasses import replace

import pytest

from beeteam.proof import checks
from beeteam.proof.results import NamedResult, SuiteRun
from beeteam.proof.trials import FAILURES_NEEDED, MOST_FLAKY_RUNS, Goal, outcome_of, try_out
from beeteam.run.checks import Check

CHECK = Check("test", "wrong sum")
FLAKY = replace(CHECK, flaky=True)
MARKS = {"+": ("passed", ""), "~": ("skipped", ""), "-": ("failed", "wrong sum"), "?": ("failed", "TypeError")}
HANGS, KILLED = SuiteRun("test", None, ""), SuiteRun("test", -9, "")
ROUNDS = 8  # the most attempts that /team:fix gives a solver


def ran(tests, code=None, **more):
    """In `+x ~y -z ?w`, x passed, y was skipped, z showed the fault, and w failed for another reason."""
    results = [NamedResult("a", word[1:], *MARKS[word[0]]) for word in tests.split()]
    if code is None:
        code = int(any(result.bad for result in results))
    return SuiteRun("test", code, "", tests=results, **{"found": "-" in tests, **more})


def always(run, check=CHECK, goal=None):
    return try_out(check, itertools.repeat(run), goal)


@pytest.mark.parametrize(
    ("run", "outcome"),
    [
        pytest.param(ran("-x", code=0), "fails", id="a pipe hides the exit code"),
        pytest.param(ran("?x", code=0), "fails otherwise", id="and that of another failure"),
        pytest.param(ran("+x ?y", found=True), "fails otherwise", id="a test that passes prints it"),
        pytest.param(ran("", code=1, found=True), "fails", id="a script"),
        pytest.param(ran("", code=0, found=True), "passes", id="a script that merely prints it"),
        pytest.param(replace(ran("-x"), tests=[NamedResult("a", "x", "failed")]), "fails", id="a failure with no text"),
        (ran("~x"), "not run"),
        (ran("", code=127), "not run"),
        (HANGS, "timed out"),
    ],
)
def test_named_results_count_for_more_than_the_exit_code_and_the_output(run, outcome):
    assert outcome_of(CHECK, run) == outcome


@pytest.mark.parametrize(
    ("after", "outcome"),
    [
        (ran("+x +y"), "passes"),
        (ran("+x ~y"), "passes"),
        (ran("~x +y"), "not run"),
        (ran("+y"), "not run"),
        (ran("+y +z"), "not run"),
        pytest.param(ran("", code=0), "not run", id="it exits before any test"),
        (ran("+x ?y"), "fails otherwise"),
    ],
)
def test_the_very_test_that_failed_must_pass(after, outcome):
    assert always(after, goal=Goal.after(always(ran("-x +y")))).outcome == outcome


def test_where_passes_are_only_counted_there_must_be_one_more():
    goal = Goal.after(always(ran("-x", unnamed_passes=1)))
    assert [always(ran("", unnamed_passes=n), goal=goal).outcome for n in (1, 2)] == ["not run", "passes"]


def test_a_corrected_case_may_get_another_name_but_may_not_go():
    goal = replace(Goal.after(always(ran("-x[1] +y"))), known=["a::x[1]", "a::y"])
    outcomes = [always(ran(tests), goal=goal).outcome for tests in ("+x[2] +y", "+y", "~x[1] +x[2] +y")]
    assert outcomes == ["passes", "not run", "not run"]


def test_an_accident_does_not_count_unless_it_happens_each_time():
    assert try_out(CHECK, [ran("-x"), KILLED, ran("-x"), ran("-x")]).outcome == "fails"
    assert always(KILLED).outcome == "killed"


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        (ran("+x"), ran("?x"), ("proved", "regression")),
        (ran("+x"), HANGS, ("proved", "regression")),
        (ran("-x"), HANGS, ("proved", "regression")),
        (ran("+x"), KILLED, ("proved", "regression")),
        (ran("+x +y"), ran("~x +y"), ("proved", "regression")),
        pytest.param(ran("+x ?y"), ran("-x ?y"), ("proved", "regression"), id="beside an old failure"),
        (HANGS, HANGS, ("quoted", "")),
        (KILLED, ran("-x"), ("quoted", "")),
        (ran("~x"), ran("-x"), ("quoted", "")),
        (ran("~x +y"), ran("~x +y"), ("quoted", "")),
        (ran("-x"), ran("-x"), ("proved", "gap")),
        (ran("?x"), ran("-x"), ("proved", "new fault")),
        (ran("-x"), ran("+x"), ("refuted", "")),
    ],
)
def test_a_claim_about_a_patch(before, after, verdict):
    assert checks.of_change(always(before), always(after), is_patch=True) == verdict


FAILS, PASSES = ran("", code=1, found=True), ran("")


def failing_at(rate, chance):
    while True:
        yield FAILS if chance.random() < rate else PASSES


def chance_of_showing(rate, runs):
    """How likely it is that the last failure needed comes in exactly that run."""
    ways = math.comb(runs - 1, FAILURES_NEEDED - 1)
    return ways * rate**FAILURES_NEEDED * (1 - rate) ** (runs - FAILURES_NEEDED)


def test_a_patch_that_changes_nothing_is_proved_less_than_once_in_100_over_all_rounds():
    """The loop says how many passes it asks for, and the rest is exact. Each round may draw both sides afresh."""
    asked = {}
    for runs in range(FAILURES_NEEDED, MOST_FLAKY_RUNS + 1, 10):
        shown = try_out(FLAKY, [FAILS, *[PASSES] * (runs - FAILURES_NEEDED), *[FAILS] * FAILURES_NEEDED])
        asked[runs] = always(PASSES, FLAKY, Goal.after(shown)).runs
    assert all(passes == runs for runs, passes in asked.items())
    for rate in (percent / 100 for percent in range(1, 100)):
        lengths = range(FAILURES_NEEDED, MOST_FLAKY_RUNS + 1)
        assert ROUNDS * sum(chance_of_showing(rate, runs) * (1 - rate) ** runs for runs in lengths) < 0.01


@pytest.mark.parametrize("rate", [1 / 2, 1 / 5, 1 / 20])
def test_a_right_patch_is_proved_and_an_idle_one_is_not(rate):
    chance, right, idle = random.Random(1), 0, 0
    for _ in range(100):
        shown = try_out(FLAKY, failing_at(rate, chance))
        if shown.outcome == "fails":
            right += always(PASSES, FLAKY, Goal.after(shown)).outcome == "passes"
            idle += try_out(FLAKY, failing_at(rate, chance), Goal.after(shown)).outcome == "passes"
    assert (right >= 98, idle) == (True, 0)


def test_the_runs_of_a_flaky_check_are_bounded():
    rare = try_out(FLAKY, itertools.cycle([FAILS, *[PASSES] * 99]))
    assert (rare.outcome, rare.runs, rare.failures) == ("flaky", MOST_FLAKY_RUNS, 5)
    assert (always(PASSES, FLAKY).outcome, always(PASSES, FLAKY).runs) == ("passes", 150)


@pytest.mark.parametrize(
    ("output", "outcome"),
    [
        ("s\n1 skipped, 2 deselected in 0.01s\n", "not run"),
        ("===== 1 passed, 1 skipped in 0.01s =====\n", "passes"),
        ("Ran 2 tests in 0.000s\n\nOK (skipped=1)\n", "passes"),
        ("Ran 0 tests in 0.000s\n\nOK\n", "not run"),
        ("ok  \tm/a\t0.002s [no tests to run]\n?   \tm/b\t[no test files]\n", "not run"),
        ("ok  \tm/a\t0.002s [no tests to run]\nok  \tm/b\t(cached)\n", "passes"),
        ("=== RUN   TestA\n--- SKIP: TestA (0.00s)\nPASS\nok  \tm/a\t0.002s\n", "not run"),
        ("--- SKIP: TestA (0.00s)\n--- PASS: TestB (0.00s)\nPASS\nok  \tm/a\t0.002s\n", "passes"),
        pytest.param("a warning\n" * 400 + "1 skipped in 0.01s\n", "not run", id="cut, with the whole summary"),
        pytest.param("?   \tm/b\t[no test files]\n" * 200, "passes", id="cut, with the last packages"),
        ("# tests 1\n# pass 0\n# skipped 1\n", "not run"),
        ("test result: ok. 1 passed; 0 failed\ntest result: ok. 0 passed; 0 failed\n", "passes"),
        ("Imported the rows: 3 skipped\n", "passes"),
    ],
)
def test_exit_0_is_a_pass_unless_the_runner_says_that_no_test_ran(output, outcome):
    assert outcome_of(CHECK, SuiteRun("", 0, output)) == outcome
