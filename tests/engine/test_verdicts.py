"""A verdict rests on checks that ran, and on the work as it is now."""

import pytest
from fixing import (
    CARELESS,
    FIXED,
    NARROW,
    RUNNER,
    SPLIT,
    challenge,
    check,
    claim,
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


def redo(desk, step):
    done = desk.cli("redo", step)
    assert done.code == 0, done.err


def test_a_patch_that_was_redone_away_is_no_longer_proved(desk):
    start(desk, recipe="debug", bisect_seconds=0)
    write(desk, "investigate", {SPLIT: FIXED})
    desk.submit("investigate")
    desk.finish({"live-test": bills.handoff(check=check(desk, "live-test"))})
    assert report(desk)["proof"]["state"] == "proved"
    redo(desk, "investigate")
    desk.finish()
    proof = report(desk)["proof"]
    assert (proof["state"], proof["patch"], list(desk.folder().glob("*.patch"))) == ("reproduced", None, [])


def test_a_proof_that_is_redone_leads_to_the_challenger_again(desk):
    start(desk)
    solve(desk)
    redo(desk, "prove")
    assert ready(desk) == ["challenge"]


def test_what_a_challenger_tried_is_forgotten_with_the_patch_that_it_tried(desk):
    start(desk)
    solve(desk)
    challenge(desk)
    assert report(desk)["proof"]["tried"] == ["zero"]
    redo(desk, "solve")
    solve(desk)
    desk.submit("challenge", {"status": "done", "summary": "Tried.", "tried": ["one"], "findings": []})
    assert report(desk)["proof"]["tried"] == ["one"]


def test_a_finding_that_is_made_again_after_a_redo_does_not_inherit_its_refutation(desk):
    start(desk, recipe="debug")
    desk.submit("investigate", bills.handoff(bills.finding(check=check(desk, "investigate", "True"))))
    desk.submit("live-test")
    redo(desk, "investigate")
    desk.finish({"investigate": bills.handoff(bills.finding()), "consolidate": bills.handoff(bills.finding())})
    assert ([one["standing"] for one in report(desk)["fixes"]], report(desk)["refuted"]) == (["quoted"], [])


def test_a_check_whose_test_was_skipped_refutes_nothing(desk):
    start(desk, recipe="debug")
    given = check(desk, "investigate", "self.skipTest('no database')")
    handoff = bills.handoff(bills.finding(check=given))
    desk.finish({"investigate": handoff, "consolidate": handoff})
    assert ([one["standing"] for one in report(desk)["fixes"]], report(desk)["refuted"]) == (["quoted"], [])


def test_a_declined_gap_in_the_same_file_as_a_mended_regression_does_not_block_the_proof(desk):
    start(desk)
    solve(desk, NARROW.replace("    each =", "    if people == 7:\n        return []\n    each ="))
    both = unit_test(SEVEN, "seven") + f"\n    def test_sibling(self):\n        assert {SIBLING}, 'sibling is wrong'\n"
    write(desk, "challenge", {"tests/test_more.py": both})
    findings = [
        {
            "title": name,
            "severity": "high",
            "check": {
                "command": f"{RUNNER} -k {name} tests/test_more.py",
                "files": ["tests/test_more.py"],
                "expect": f"{name} is wrong",
            },
        }
        for name in ("seven", "sibling")
    ]
    challenge(desk, *findings)
    gap = desk.cli("brief", "solve").out.partition("] Gap")[0].rpartition("[")[2]
    done = solve(desk, NARROW, declined=[{"id": gap, "reason": "Only 100 was asked for."}])
    assert done.code == 0, done.err
    challenge(desk)
    assert report(desk)["proof"]["state"] == "proved"


def test_a_proved_patch_outlasts_later_attempts_that_fail(desk):
    start(desk, "--without", "investigate,live-test")
    solve(desk, NARROW)
    challenge(desk, claim(desk, "challenge", SIBLING, "sibling"))
    tries = [solve(desk, "syntax error") for _ in range(3)]
    assert [one.code for one in tries] == [1, 1, 0], tries
    assert ready(desk) == []
    proof = report(desk)["proof"]
    assert (proof["state"], [one["kind"] for one in proof["open"]]) == ("proved", ["gap"])
    assert (desk.cli("apply").code, (desk.project / SPLIT).read_text()) == (0, NARROW)


def test_a_file_of_the_check_that_the_patch_or_its_test_needs_joins_the_patch(desk):
    start(desk, "--without", "challenge")
    write(desk, "solve", {"bills/shares.py": FIXED, "totals.txt": "100", "notes.txt": "Scratch."})
    given = check(desk, "solve", "sum(split(int(open('totals.txt').read()), 3)) == 100")
    given["files"] += ["bills/shares.py", "totals.txt", "notes.txt"]
    done = solve(desk, "from bills.shares import split\n", check=given)
    assert done.code == 0, done.err
    assert "4 files: bills/shares.py, bills/split.py, tests/test_remainder.py, totals.txt" in desk.cli("apply").out


@pytest.fixture
def branch(desk):
    bills.git(desk.project, "branch", "main")
    return desk


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def test_a_fault_in_a_new_program_is_proved_and_its_script_still_runs_in_the_fix(branch):
    desk = branch
    script(desk.project / "total", "echo 99")
    start(desk, "--quick", "--fix", "--allow-command", "./check.sh", recipe="review", task="")
    script(workdir(desk, "review-tests") / "check.sh", 'set -e; got=$(./total); echo "got $got"; [ $got = 100 ]')
    given = {"command": "./check.sh", "files": ["check.sh"], "expect": "got 99"}
    desk.submit("review-tests", bills.handoff(bills.finding(evidence=[], check=given)))
    script(workdir(desk, "solve") / "total", "echo 100")
    assert solve(desk, "", check=check(desk, "solve", "open('total').read()[-4:-1] == '100'")).code == 0
    desk.finish({"challenge": bills.handoff(tried=["zero"])})
    checks = report(desk)["proof"]["checks"]
    assert [(one["before"], one["after"]) for one in checks] == [("fails", "passes")] * 2


def test_reviewed_code_with_a_name_like_a_checks_is_not_laid_over_the_base(desk):
    (desk.project / "verify.py").write_text("LIMIT = 1\n")
    bills.git(desk.project, "add", "verify.py")
    bills.git(desk.project, "commit", "-qm", "Verify")
    bills.git(desk.project, "branch", "main")
    (desk.project / "verify.py").write_text("LIMIT = 2\n")
    start(desk, "--quick", recipe="review", task="")
    given = check(desk, "review-tests", "LIMIT == 1", imports="from verify import LIMIT")
    given["files"].append("verify.py")
    desk.submit("review-tests", bills.handoff(bills.finding(evidence=[], check=given)))
    assert [one["kind"] for one in report(desk)["results"].values()] == ["regression"]


NAMED = RUNNER.replace(" -S", "")


def start_with_names(desk, *flags):
    start(desk, "--allow-prefix", NAMED, *flags, suite=f"{NAMED} discover -s tests")


def named(given):
    return {**given, "command": given["command"].replace(RUNNER, NAMED)}


def once(desk, action):
    """An expression that is true, and that does the action the first time that it is run anywhere."""
    marker = desk.root / "marker"
    marker.touch()
    return f"(not os.path.exists({str(marker)!r}) or os.remove({str(marker)!r}) or {action})"


IMPORTS = "import os\nfrom bills.split import split"


def test_a_patch_that_makes_its_test_skip_is_not_proved(desk):
    start_with_names(desk)
    given = check(desk, "solve")
    path = workdir(desk, "solve") / given["files"][0]
    path.write_text(path.read_text() + "\n    def test_other(self):\n        pass\n")
    skips = FIXED.replace("    each,", "    if total == 100:\n        raise __import__('unittest').SkipTest\n    each,")
    assert "were now skipped or did not run" in solve(desk, skips, check=named(given)).err


def test_a_check_that_was_killed_once_or_leaves_a_file_is_not_flaky(desk):
    start(desk, "--without", "challenge")
    claimed = f"{once(desk, 'os.kill(os.getpid(), 9)')} and not os.mkdir('left') and sum(split(100, 3)) == 100"
    assert solve(desk, check=check(desk, "solve", claimed, imports=IMPORTS)).code == 0
    assert report(desk)["proof"]["state"] == "proved"


def test_one_failure_on_the_base_does_not_excuse_a_regression(desk):
    (desk.project / "tests/test_seven.py").write_text(unit_test(f"{once(desk, False)} and {SEVEN}", "seven", IMPORTS))
    start_with_names(desk)
    assert "test_seven fails" in solve(desk, CARELESS).err


def test_a_check_may_run_an_old_failure_and_the_result_says_what_was_not_seen(desk):
    (desk.project / "tests/test_old.py").write_text(unit_test("False", "old"))
    (desk.project / "tests/test_slow.py").write_text(unit_test("self.skipTest('slow')", "slow"))
    start_with_names(desk)
    assert solve(desk, check={**check(desk, "solve"), "command": f"{NAMED} discover -s tests"}).code == 0
    not_allowed = claim(desk, "challenge", SEVEN, "seven")
    not_allowed["check"]["command"] = "make seven"
    challenge(desk, not_allowed, claim(desk, "challenge", "self.skipTest('no database')", "stored"))
    proof = report(desk)["proof"]
    assert (proof["state"], report(desk)["refuted"]) == ("proved", [])
    assert proof["why"].endswith(
        "2 other checks could not be run. The suite skipped 1 test. The suite has 1 old failure."
    )


def test_a_new_test_does_not_make_up_for_a_lost_one_where_passes_are_only_counted(desk):
    (desk.project / "tests/test_seven.py").write_text(unit_test("split(7, 7) or self.skipTest('')", "seven"))
    start(desk)
    assert "the suite is not green: Only" in solve(desk, CARELESS).err
