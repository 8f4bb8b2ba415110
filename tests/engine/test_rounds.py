"""The bound on the opponent: which round's patch is offered, and what becomes a follow-up."""

import re

import pytest
from fixing import (
    CARELESS,
    FIXED,
    NARROW,
    RUNNER,
    SPLIT,
    challenge,
    changed,
    claim,
    ready,
    report,
    solve,
    start,
    workdir,
)
from lab import bills

SIBLING = "sum(split(10, 3)) == 10"
SEVEN = "split(7, 7) == [1] * 7"
WIDE = FIXED + "".join(f"RATE_{number} = {number}\n" for number in range(30))
TESTS = "tests/test_split.py"


def test_a_small_sound_patch_is_not_lost_to_a_later_one_with_a_regression(desk):
    start(desk)
    solve(desk, NARROW)
    challenge(desk, claim(desk, "challenge", SIBLING, "sibling"))
    solve(desk, CARELESS)
    assert "mended: The sibling case is wrong" in desk.cli("brief", "challenge").out
    challenge(desk, claim(desk, "challenge", SEVEN, "seven"))
    while ready(desk):
        solve(desk, CARELESS)
    proof = report(desk)["proof"]
    assert (proof["state"], [one["kind"] for one in proof["open"]], proof["other"]) == ("proved", ["gap"], None)
    desk.cli("apply")
    assert (desk.project / SPLIT).read_text() == NARROW


def test_a_gap_with_a_large_mend_becomes_a_follow_up_and_the_wider_patch_a_choice(desk):
    start(desk)
    solve(desk, NARROW)
    challenge(desk, claim(desk, "challenge", SIBLING, "sibling"))
    assert "more than 20 source lines" in desk.cli("brief", "solve").out
    solve(desk, WIDE)
    challenge(desk)
    told = report(desk)
    assert (told["fixes"], told["proof"]["other"]["size"], "RATE" in told["proof"]["diff"]) == ([], "wider", False)
    assert [one["check"]["expect"] for one in told["follow_ups"]] == ["sibling is wrong"]
    assert desk.cli("apply", "--other").code == 0
    assert (desk.project / SPLIT).read_text() == WIDE


def test_another_bug_is_a_follow_up_and_does_not_go_to_the_solver(desk):
    start(desk)
    solve(desk)
    challenge(desk, claim(desk, "challenge", "split(-1, 1) == []", "refund", other_bug=True))
    told = report(desk)
    assert (told["proof"]["state"], told["fixes"], "refund" in told["proof"]["diff"]) == ("proved", [], False)
    assert [(one["standing"], one["check"]["expect"]) for one in told["follow_ups"]] == [("older", "refund is wrong")]
    desk.cli("apply")
    bills.git(desk.project, "apply", re.search(r"To add its files: `git apply (.+)`", desk.report())[1])
    assert (desk.project / "tests/test_refund.py").exists()


def added_test(desk, step, name, claimed):
    """Appends a test to the project's own test file, and returns the check that runs it."""
    with open(workdir(desk, step) / TESTS, "a") as tests:
        tests.write(
            f"\n\nclass {name}(unittest.TestCase):\n    def test(self):\n        assert {claimed}, 'ba' + 'd'\n"
        )
    return {"command": f"{RUNNER} {TESTS} -k {name}", "files": [TESTS], "expect": "bad"}


def test_the_tests_of_solver_and_challenger_join_the_projects_own_file(desk):
    start(desk)
    own = added_test(desk, "solve", "Remainder", "sum(split(100, 3)) == 100")
    solve(desk, CARELESS, check=own)
    challenge(desk, {"title": "Seven", "severity": "high", "check": added_test(desk, "challenge", "Seven", SEVEN)})
    added_test(desk, "solve", "Sibling", SIBLING)
    assert solve(desk, FIXED, check=own).code == 0
    challenge(desk)
    assert "fails with an earlier patch, and passes" in desk.report()
    desk.cli("apply")
    assert changed(desk) == [f" M {SPLIT}", f" M {TESTS}"]
    assert re.findall(r"class (\w+)", (desk.project / TESTS).read_text())[-3:] == ["Remainder", "Seven", "Sibling"]


@pytest.mark.parametrize("takes_it_out", [True, False])
def test_the_test_of_a_declined_gap_does_not_stay_in_a_shared_file(desk, takes_it_out):
    start(desk)
    own = added_test(desk, "solve", "Remainder", "sum(split(100, 3)) == 100")
    tests = workdir(desk, "solve") / TESTS
    without_the_gap = tests.read_text()
    solve(desk, NARROW, check=own)
    challenge(desk, {"title": "Ten", "severity": "high", "check": added_test(desk, "challenge", "Ten", SIBLING)})
    gap = re.search(r"\[(\w+)\] Gap", desk.cli("brief", "solve").out)[1]
    if takes_it_out:
        tests.write_text(without_the_gap)
        desk.cli("next")
        assert tests.read_text() == without_the_gap
    assert solve(desk, NARROW, check=own, declined=[{"id": gap, "reason": "Too large."}]).code == 0
    challenge(desk)
    told = report(desk)
    assert (told["proof"]["state"], [one["title"] for one in told["follow_ups"]]) == ("proved", ["Ten"])
    assert ("class Remainder" in told["proof"]["diff"], "class Ten" in told["proof"]["diff"]) == (True, False)


def test_a_check_that_one_round_refutes_still_catches_a_later_patch(desk):
    start(desk)
    solve(desk, NARROW)
    challenge(desk, claim(desk, "challenge", SIBLING, "sibling"), claim(desk, "challenge", SEVEN, "seven"))
    assert "Regression: The seven case is wrong" in solve(desk, CARELESS).err + desk.cli("brief", "solve").out
    solve(desk, FIXED)
    challenge(desk)
    proof = report(desk)["proof"]
    assert (proof["state"], proof["open"], "people == 7" in proof["diff"]) == ("proved", [], False)
