"""What becomes of a frozen test: disputes, the user's corrections, and its saved copy."""

import subprocess

import pytest
from lab import bills
from runners import KITS
from runners import write as write_all
from writers import (
    FIX,
    FIXED,
    SUITE,
    accept,
    allow,
    configure,
    develop_until_red,
    edit,
    hand_off,
    spawn,
    start,
    write,
    write_test,
)

TEST = "tests/test_remainder.py"
WRONG, RIGHT = "sum(split(100, 3)) == 101", "split(100, 3) == [34, 33, 33]"
DISPUTE = bills.handoff(dispute="101 is more than the bill.")


def freeze(desk, claim):
    start(desk, "develop")
    accept(desk, "plan", bills.handoff(assignments=[FIX]))
    write_test(desk, claim)
    accept(desk, "failing-tests")
    write(desk, "bills/split.py", FIXED)


def ready(desk):
    return [step for step, state in desk.states().items() if state == "ready"]


@pytest.mark.parametrize("status", ["done", "blocked"])
def test_a_disputed_test_goes_back_to_its_writer_and_is_proved_again_on_the_old_source(desk, status):
    freeze(desk, WRONG)
    assert desk.submit("implement.fix", {**DISPUTE, "status": status}).code == 0
    assert ready(desk) == ["failing-tests"]
    assert DISPUTE["dispute"] in desk.cli("brief", "failing-tests").out

    write_test(desk, "len(split(100, 3)) == 3")
    assert "No new test fails" in desk.submit("failing-tests").err
    write_test(desk, RIGHT)
    accept(desk, "failing-tests")
    assert (desk.project / "bills/split.py").read_text() == FIXED
    desk.finish()
    assert desk.status()["result"] == "success"


def test_a_third_dispute_is_refused(desk):
    freeze(desk, WRONG)
    for _ in range(2):
        desk.submit("implement.fix", DISPUTE)
        accept(desk, "failing-tests")
    assert "disputed 2 times already" in desk.submit("implement.fix", DISPUTE).err
    assert ready(desk) == ["implement.fix"]


def test_the_user_s_correction_stands_and_is_reported(desk):
    freeze(desk, WRONG)
    write_test(desk, RIGHT)
    accept(desk, "implement.fix")
    desk.finish()
    assert RIGHT in (desk.project / TEST).read_text()
    assert "taken as your correction" in desk.report()


def test_a_correction_that_never_fails_stays_but_proves_nothing(desk):
    freeze(desk, WRONG)
    write_test(desk, "True")
    refused = desk.submit("implement.fix").err
    assert "no longer prove the change" in refused
    assert "Put it back" not in refused

    desk.submit("implement.fix", DISPUTE)
    write_test(desk, RIGHT, "shares")
    accept(desk, "failing-tests")
    accept(desk, "implement.fix")
    assert "assert True" in (desk.project / TEST).read_text()


def lead_to_the_implementer(desk, claim):
    configure(desk, gates={"tests": SUITE})
    desk.type(f"/team:develop mend the split {allow(SUITE)}")
    hand_off(desk, spawn(desk, "plan"), assignments=[FIX])
    desk.stop()
    tester = spawn(desk, "failing-tests")
    write_test(desk, claim)
    hand_off(desk, tester)
    return spawn(desk, "implement.fix")


def test_under_a_lead_only_the_reopened_writer_may_edit_a_disputed_test(desk):
    assert not hand_off(desk, lead_to_the_implementer(desk, WRONG), **DISPUTE)
    desk.stop()
    tester = spawn(desk, "failing-tests")
    assert not edit(desk, tester, TEST)
    write_test(desk, RIGHT)
    assert not hand_off(desk, tester)
    desk.stop()
    assert "must pass as it is" in edit(desk, spawn(desk, "implement.fix"), TEST)


def test_a_worker_s_own_change_to_a_frozen_test_is_no_correction(desk):
    implementer = lead_to_the_implementer(desk, WRONG)
    call = {"tool_name": "Bash", "tool_use_id": "c1", "tool_input": {"command": f"sed -i s/101/100/ {TEST}"}}
    desk.event("PreToolUse", implementer, **call)
    write_test(desk)
    desk.event("PostToolUse", implementer, **call)
    write(desk, "bills/split.py", FIXED)
    refusals = [hand_off(desk, implementer) for _ in range(3)]
    assert "files that you do not own" in refusals[0]
    assert f"A worker changed or removed the test {TEST}" in refusals[2]


def test_a_file_that_the_suite_writes_is_not_frozen(desk):
    write_test(desk, "open('tests/run.log', 'a').write('ran')", "log")
    develop_until_red(desk)
    assert "run.log" not in desk.cli("brief", "implement.fix").out
    write(desk, "bills/split.py", FIXED)
    write(desk, "tests/run.log", "by the implementer's own run")
    accept(desk, "implement.fix")


@pytest.mark.parametrize("first_release", [False, True])
def test_no_runner_collects_the_saved_copy(desk, first_release):
    kit = KITS["node"]
    kit.set_up(desk.project)
    write_all(desk.project, kit.code(one=1))
    start(desk, "develop", kit.command)
    accept(desk, "plan", bills.handoff(assignments=[{**FIX, "owns": [kit.source]}]))
    test = kit.tests("new", fresh=("one", 2))
    write_all(desk.project, test)
    accept(desk, "failing-tests")
    if first_release:
        folder = desk.project / ".bee/runs" / desk.status()["run"]
        for stored in [*folder.glob("frozen/*"), folder / "red-proofs.json", folder / "baseline.json"]:
            stored.unlink()
        write_all(folder / "red", test)
    write_all(desk.project, kit.code(one=2))
    accept(desk, "implement.fix")
    assert subprocess.run(["node", "--test"], cwd=desk.project, capture_output=True).returncode == 0
    desk.finish()
    assert "correction" not in desk.report()
