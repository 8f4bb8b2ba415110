"""/team:fix, from a symptom to a patch that is proved and challenged."""

import json
from unittest import mock

import pytest
from fixing import (
    CARELESS,
    FIXED,
    NARROW,
    RUNNER,
    SPLIT,
    SUITE,
    challenge,
    changed,
    check,
    claim,
    configure,
    ready,
    report,
    solve,
    start,
    unit_test,
    workdir,
    write,
)
from lab import bills

SEVEN = "split(7, 7) == [1] * 7"
SIBLING = "sum(split(10, 3)) == 10"
CANNOT = {"status": "done", "summary": "It works for me.", "root_cause": "None found.", "reproduced": False}


def test_a_patch_is_proved_challenged_and_applied_only_when_the_user_says_so(desk):
    start(desk)
    assert ready(desk) == ["solve"]
    assert solve(desk).code == 0
    assert (workdir(desk, "challenge") / SPLIT).read_text() == FIXED
    assert "//" in (workdir(desk, "challenge", "basedir") / SPLIT).read_text()
    brief = desk.cli("brief", "challenge").out
    assert ("+    each, rest = divmod" in brief, bills.CAUSE in brief) == (True, False)
    challenge(desk)

    told = report(desk)
    assert (told["result"], told["proof"]["state"], told["proof"]["tried"]) == ("success", "proved", ["zero"])
    assert [(c["before"], c["after"]) for c in told["proof"]["checks"]] == [("fails", "passes")]
    assert changed(desk) == []
    assert not list(desk.project.rglob("test_remainder.py")), "a copy was left"
    (desk.project / "README.md").write_text("The user's own edit.")
    assert desk.cli("apply").code == 0
    assert changed(desk) == [" M README.md", f" M {SPLIT}", "?? tests/test_remainder.py"]


def test_a_patch_that_no_longer_fits_changes_nothing_but_can_be_committed_on_a_branch(desk):
    start(desk, "--without", "challenge")
    solve(desk)
    (desk.project / SPLIT).write_text("def split(total, people):\n    return [total]\n")
    refused = desk.cli("apply")
    assert (refused.code, SPLIT in refused.err, changed(desk)) == (1, True, [f" M {SPLIT}"])
    assert desk.cli("apply", "--branch").code == 0
    assert bills.git(desk.project, "show", f"fix/splitting-100-cents-three:{SPLIT}") == FIXED


def passes_anyway(desk):
    return solve(desk, check=check(desk, "solve", "True"))


def prints_something_else(desk):
    return solve(desk, check={**check(desk, "solve"), "expect": "never printed"})


def breaks_the_suite(desk):
    return solve(desk, "def split(total, people):\n    return [total]\n")


def deletes_the_tests_that_it_breaks(desk):
    (workdir(desk, "solve") / "tests/test_split.py").unlink()
    return breaks_the_suite(desk)


def weakens_the_tests_that_it_breaks(desk):
    path = workdir(desk, "solve") / "tests/test_split.py"
    path.write_text(path.read_text().replace("self.assertEqual(", "print("))
    return breaks_the_suite(desk)


def is_flaky(desk):
    counter = desk.root / "counter"
    flips = f"open({str(counter)!r}, 'a').write('x') and os.path.getsize({str(counter)!r}) % 2 == 0"
    return solve(desk, check=check(desk, "solve", flips, imports="import os"))


def hangs(desk):
    return solve(desk, check=check(desk, "solve", "time.sleep(60)", imports="import time"))


def counts_the_source_as_check(desk):
    given = check(desk, "solve")
    return solve(desk, check={**given, "files": [*given["files"], SPLIT]})


@pytest.mark.parametrize(
    ("attempt", "told"),
    [
        (passes_anyway, "Without any patch"),
        (prints_something_else, "does not print `expect`"),
        (lambda desk: solve(desk, ""), "no other change"),
        (lambda desk: solve(desk, FIXED.replace("index < rest", "0")), "remainder is wrong"),
        (breaks_the_suite, "the suite is not green"),
        (deletes_the_tests_that_it_breaks, "the suite is not green"),
        (weakens_the_tests_that_it_breaks, "unchanged"),
        (is_flaky, "flaky"),
        (counts_the_source_as_check, "the project's own code"),
        (lambda desk: solve(desk, check={**check(desk, "solve"), "files": ["../x"]}), "is no file"),
        (lambda desk: solve(desk, check={"command": f"{RUNNER} x; touch y", "expect": "x"}), "has not allowed"),
    ],
)
def test_what_proves_nothing_goes_back_to_the_solver_with_the_reason(desk, attempt, told):
    start(desk)
    back = attempt(desk)
    assert (back.code, ready(desk)) == (1, ["solve"])
    assert told in back.err


def test_a_check_that_hangs_proves_nothing(desk):
    start(desk, gate_seconds=1)
    assert "time limit" in hangs(desk).err


def test_a_patch_that_edits_an_existing_check_proves_nothing(desk):
    (desk.project / "tests/test_old.py").write_text(unit_test("sum(split(100, 3)) == 100", "old"))
    start(desk)
    write(desk, "solve", {"tests/test_old.py": unit_test("True", "old")})
    back = solve(desk, "", check={"command": f"{RUNNER} tests/test_old.py", "expect": "old is wrong"})
    assert "only because the patch edits tests/test_old.py" in back.err


def test_a_check_cannot_reach_into_the_workers_copy(desk):
    start(desk, "--without", "challenge")
    given, folder = check(desk, "solve"), workdir(desk, "solve")
    command = f"cd {folder} && {RUNNER} discover -s {folder}/tests -p test_remainder.py"
    assert solve(desk, check={**given, "command": command, "files": [f"{folder}/tests/test_remainder.py"]}).code == 0
    assert report(desk)["proof"]["state"] == "proved"


def test_a_regression_goes_back_with_its_check_frozen_and_its_test_joins_the_patch(desk):
    start(desk)
    solve(desk, CARELESS)
    seven = {**claim(desk, "challenge", SEVEN, "seven"), "detail": "It returns early.", "fix": "Drop that branch."}
    challenge(desk, seven, claim(desk, "challenge", SIBLING, "sibling"))
    assert ready(desk) == ["solve"]
    brief = desk.cli("brief", "solve").out
    assert "```text\nIt returns early. Drop that branch.\n```" in brief
    assert "+++ b/tests/test_seven.py" in brief
    assert ("Regression: The seven case" in brief, "Gap: The sibling" in brief) == (True, False)
    assert (workdir(desk, "solve") / "tests/test_seven.py").exists()
    write(desk, "solve", {"tests/test_seven.py": unit_test("True", "seven")})
    assert "seven is wrong" in solve(desk, CARELESS).err
    assert solve(desk, FIXED).code == 0
    challenge(desk)

    told = report(desk)
    assert (told["proof"]["state"], told["proof"]["open"], told["fixes"]) == ("proved", [], [])
    assert [finding["title"] for finding in told["refuted"]] == ["The sibling case is wrong"]
    desk.cli("apply")
    assert SEVEN in (desk.project / "tests/test_seven.py").read_text()
    assert not (desk.project / "tests/test_sibling.py").exists()


def test_a_challenger_whose_finding_sends_the_patch_back_is_told_that_its_reply_is_accepted(desk):
    start(desk)
    solve(desk, CARELESS)
    reply = {"status": "done", "summary": "Broke it.", "findings": [claim(desk, "challenge", SEVEN, "seven")]}
    told = desk.submit("challenge", reply)
    assert (told.code, told.out.splitlines()[0]) == (0, "challenge: waiting for its next round. This reply is accepted")


def test_a_refuted_claim_costs_no_further_step(desk):
    start(desk)
    solve(desk)
    challenge(desk, claim(desk, "challenge", SEVEN, "seven"))
    assert (desk.status()["state"], report(desk)["proof"]["state"]) == ("done", "proved")


def test_a_regression_that_stays_open_heads_the_report_and_is_not_proved(desk):
    start(desk)
    solve(desk, CARELESS)
    challenge(desk, claim(desk, "challenge", SEVEN, "seven"))
    codes = []
    while ready(desk):
        assert ready(desk) == ["solve"]
        codes.append(solve(desk, CARELESS).code)
    assert codes == [1, 1, 0]
    told = report(desk)
    assert (told["result"], told["proof"]["state"]) == ("degraded", "reproduced")
    assert [(one["kind"], one["title"]) for one in told["proof"]["open"]] == [("regression", "The seven case is wrong")]


def test_a_gap_may_be_declined_with_a_reason(desk):
    start(desk)
    solve(desk, NARROW)
    challenge(desk, claim(desk, "challenge", SIBLING, "sibling"))
    gap = desk.cli("brief", "solve").out.partition("] Gap")[0].rpartition("[")[2]
    assert solve(desk, NARROW, declined=[{"id": gap, "reason": "Only 100 was asked for."}]).code == 0
    challenge(desk)
    proof = report(desk)["proof"]
    assert (proof["state"], proof["open"], proof["declined"][0]["reason"]) == ("proved", [], "Only 100 was asked for.")
    assert "test_sibling" not in proof["diff"]


def test_a_challenger_must_bring_a_check(desk):
    start(desk)
    solve(desk)
    bare = {"status": "done", "summary": "Hm.", "findings": [bills.finding(evidence=[bills.citation("divmod", 2)])]}
    assert "needs a check" in desk.submit("challenge", bare).err


@pytest.mark.parametrize("recovers", [True, False])
def test_specialists_are_called_in_only_when_the_solver_fails_and_give_it_one_more_attempt(desk, recovers):
    start(desk, "--without", "challenge")
    assert desk.submit("solve", CANNOT).code == 0
    assert ready(desk) == ["investigate", "live-test"]
    desk.submit("investigate")
    desk.submit("live-test", bills.handoff(repro="Try 100 by 3."))
    assert "Try 100 by 3." in desk.cli("brief", "solve").out
    assert (solve(desk) if recovers else desk.submit("solve", CANNOT)).code == 0
    told = report(desk)
    assert (told["result"], told["proof"]["state"]) == (("success", "proved") if recovers else ("degraded", "unproved"))
    assert desk.cli("apply").code == (not recovers)


def test_the_suite_needs_approval_and_a_prefix_must_be_a_simple_command(desk):
    configure(desk)
    assert "--allow-command" in desk.start(recipe="fix").err
    assert "one simple command" in desk.start(bills.SYMPTOM, "--allow-prefix", "a; b", recipe="fix").err
    assert desk.start(bills.SYMPTOM, "--allow-command", SUITE, recipe="fix").code == 0


def test_config_can_name_a_quicker_command_and_a_set_up(desk):
    (desk.project / ".gitignore").write_text("made.py\n")
    setup, quick = "echo 'TOTAL = 100' > made.py; touch litter", f"{RUNNER} tests/test_split.py"
    start(
        desk,
        "--allow-command",
        setup,
        "--without",
        "challenge",
        suite="false",
        quick_tests=quick,
        copies={"setup": setup},
    )
    needs_it = check(
        desk, "solve", "sum(split(TOTAL, 3)) == 100", imports="from bills.split import split\nfrom made import TOTAL"
    )
    assert solve(desk, check=needs_it).code == 0
    proof = report(desk)["proof"]
    assert (proof["state"], proof["suites"][0]["command"], "litter" in proof["diff"]) == ("proved", quick, False)
    assert "quick_tests" in desk.report()


def test_an_engine_step_that_was_killed_is_run_again(desk, monkeypatch):
    from beeteam.engine.actions import checks

    start(desk, "--without", "challenge")
    with monkeypatch.context() as patched:
        patched.setattr(checks, "run", mock.Mock(side_effect=KeyboardInterrupt))
        assert solve(desk).code == 130
    assert desk.states()["prove"] == "running"
    desk.cli("next")
    assert report(desk)["proof"]["state"] == "proved"


def test_a_deny_rule_stops_a_check_that_an_allowed_prefix_covers(desk):
    (desk.home / ".claude").mkdir(exist_ok=True)
    rules = {"deny": [f"Bash({RUNNER} tests/test_remainder.py)"]}
    (desk.home / ".claude/settings.json").write_text(json.dumps({"permissions": rules}))
    start(desk)
    sent_back = solve(desk)
    assert "A deny rule" in sent_back.err + desk.cli("report", "--format", "json").out
