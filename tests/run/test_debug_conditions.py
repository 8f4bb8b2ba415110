from pathlib import Path

import pytest
from lab.bills import SYMPTOM, handoff

from beeteam.catalog.recipes import load_recipe
from beeteam.run.flow.conditions import judge

WHEN = {step.id: step.when for step in load_recipe(Path(), "team:debug").steps if step.when}


@pytest.mark.parametrize(
    ("symptom", "flags", "steps"),
    [
        (SYMPTOM, [], "live-test"),
        ("something is odd", [], "live-test"),
        ("Build FAILS with undefined reference to main", [], ""),
        ("it doesn’t compile", [], ""),
        ("a compile-time error in split.rs", [], ""),
        ("Type 'string' is not assignable to type 'number'", [], ""),
        ("a Type Mismatch in split.rs", [], ""),
        ("a type mismatch crashes the server", [], "live-test"),
        ("linker failure on arm64", [], ""),
        ("this looks like the wrong abstraction", [], "live-test review-arch"),
        ("TypeError: x is undefined", [], "live-test"),
        ("a type error at runtime", [], "live-test"),
        ("the build failed once, and now it crashes", [], "live-test"),
        ("the prototype errors out", [], "live-test"),
        ("a recurring wrong total", [], "live-test review-arch"),
        ("a regression after the refactor", [], "live-test review-arch"),
        ("several\ncallers get a wrong total", [], "live-test review-arch"),
        ("a systemic link error", [], "review-arch"),
        (SYMPTOM, ["architecture"], "live-test review-arch"),
        (SYMPTOM, ["performance"], "live-test review-perf"),
        ("splitting is slow", [], "live-test"),
        ("splitting is slow", ["performance"], "live-test review-perf"),
    ],
)
def test_the_symptom_and_the_flags_choose_the_steps(symptom, flags, steps):
    assert [step for step, when in WHEN.items() if judge(when, symptom, flags)[0]] == steps.split()


def test_a_type_error_that_a_user_action_brings_on_is_tested_live():
    assert judge(WHEN["live-test"], "I get a type error when I submit the form", [])[0]


def test_with_and_without_overrule_conditions_and_flags(desk):
    desk.start("it does not compile", "--with", "live-test,review-perf", "--without", "review-arch")
    desk.finish({"investigate": handoff(flags=["architecture"])})
    assert [step for step, state in desk.states().items() if state != "done"] == ["review-arch"]
    assert "you gave --without review-arch" in desk.report()


def test_a_later_flag_switches_a_skipped_step_on(desk):
    desk.start()
    desk.submit("investigate")
    desk.submit("live-test")
    assert desk.states()["review-arch"] == "skipped"
    desk.submit("review-security", handoff(flags=["architecture"]))
    assert (desk.states()["review-arch"], desk.states()["consolidate"]) == ("ready", "waiting")


def test_a_flag_from_the_last_step_reopens_nothing(desk):
    desk.start()
    desk.finish({"consolidate": handoff(flags=["architecture"])})
    assert (desk.status()["state"], desk.states()["review-arch"]) == ("done", "skipped")


@pytest.mark.parametrize(("flags", "state"), [([], "skipped"), (["performance"], "done")])
def test_both_investigators_are_asked_about_slowness_and_one_may_confirm_it(desk, flags, state):
    desk.start("splitting is slow")
    for step in ("investigate", "live-test"):
        assert 'speaks of "slow"' in desk.cli("brief", step).out
    desk.finish({"live-test": handoff(flags=flags)})
    assert desk.states()["review-perf"] == state
    assert ("no worker confirmed it" in desk.report()) == (state == "skipped")
