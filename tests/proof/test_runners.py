"""Red and green, on each real runner."""

import pytest
from runners import ENV, KITS, write

from beeteam.proof.failure_groups import by_cause
from beeteam.proof.red import Edit, red
from beeteam.proof.results import SuiteRun
from beeteam.proof.suite import run_suite
from beeteam.proof.verdict import green


@pytest.mark.parametrize("runner", ["pytest", "unittest", "jest", "vitest", "mocha", "node", "go", "cargo"])
def test_a_change_goes_from_red_to_green(tmp_path, runner):
    kit = KITS[runner]

    def suite(files, command=kit.command):
        write(tmp_path, files)
        return run_suite(command, tmp_path, 300, env=ENV)

    def see_red(files):
        edits = {path: Edit("", text) for path, text in files.items()}
        return red(before, suite(files), edits, may_come=lambda name: False, rerun=lambda: suite({}))

    kit.set_up(tmp_path)
    old = kit.tests("old", good=("one", 1), bad=("one", 9), idle=("one", 9), skip=["idle"])
    before = suite({**kit.code(one=1), **old})
    assert {test.name: test.outcome for test in before.tests} == {
        kit.name("old", "good"): "passed",
        kit.name("old", "bad"): "failed",
        kit.name("old", "idle"): "skipped",
    }, before.output
    assert SuiteRun.load(before.dump()) == before

    (group,) = by_cause(before, tmp_path)
    narrowed = suite({}, group.command)
    assert (narrowed.failing, narrowed.passing) == ([kit.name("old", "bad")], []), group.command

    assert (
        "cannot be loaded" in see_red({kit.test_path.format("new"): kit.head.replace("NAMES", "one") + "(((\n"}).reason
    )
    seen = see_red(kit.tests("new", fresh=("two", 2)))
    assert seen.names in ([kit.test_path.format("new")], [kit.name("new", "fresh")]), seen.reason

    assert not green(before, suite(kit.code(one=1, two="(((")), red=seen.names).green
    broke = green(before, suite(kit.code(one=5, two=2)), red=seen.names)
    assert (broke.green, broke.lost) == (False, [kit.name("old", "good")])
    done = green(before, suite(kit.code(one=1, two=2)), red=seen.names)
    assert (done.green, done.excused) == (True, [kit.name("old", "bad")]), done.reason
