"""Sweeps in a run: what goes back to whom, and what the report says."""

import re
import shlex
import shutil
import sys

import pytest
from fixing import CARELESS, FIXED, SPLIT, changed, ready, report, solve, start, workdir, write
from lab import bills

COMMAND = f"{shlex.quote(sys.executable)} -S sweep.py"
SWEEP = """import json
from bills import split as module
print("Sweeping")
open("scratch.txt", "w").close()
for total in {totals}:
    for people in {people}:
        shares = module.split(total, people)
        line = {{"input": f"{{total}} by {{people}}", "output": [shares, module.__file__], "ok": {ok}}}
        print(json.dumps(line))
"""
ADDS_UP = '{"adds up": sum(shares) == total}'
# Its shares add up, but a bill for seven goes to the first alone.
LOPSIDED = FIXED.replace("    each,", "    if people == 7:\n        return [total] + [0] * 6\n    each,")
DONE = {"status": "done", "summary": "Swept."}


def sweep(desk, step="challenge", totals="range(14)", people="(3, 7)", ok=ADDS_UP):
    write(desk, step, {"sweep.py": SWEEP.format(totals=totals, people=people, ok=ok)})
    return {**DONE, "findings": [], "sweep": {"command": COMMAND, "files": ["sweep.py"]}}


def solved(desk, source=FIXED):
    start(desk, "--allow-command", COMMAND)
    assert solve(desk, source).code == 0


def kind_in(text):
    return re.search(r"\[(k\w+)\]", text)[1]


def counts(desk):
    behaviour = report(desk)["proof"]["behaviour"]
    return [behaviour[name] for name in ("inputs", "unstable", "changed", "fixed", "broken", "still_wrong")]


def test_a_broken_line_goes_to_the_solver_and_its_mend_needs_no_model(desk):
    solved(desk, CARELESS)
    assert desk.submit("challenge", sweep(desk)).code == 0
    told = desk.cli("brief", "solve").out
    assert ("input:  7 by 7" in told, "Rounds left, with this one: 3." in told) == (True, True)
    assert solve(desk, FIXED).code == 0

    assert (desk.status()["state"], counts(desk)) == ("done", [28, 0, 21, 21, 0, 0])
    assert "28 inputs: 21 fixed, none broken." in desk.report()
    assert "since mended" in desk.report()
    desk.cli("apply")
    assert changed(desk) == [f" M {SPLIT}", "?? tests/test_remainder.py"]


def run_sweep(desk, monkeypatch, step):
    with monkeypatch.context() as in_its_copy:
        in_its_copy.chdir(workdir(desk, step))
        return desk.cli("sweep", "--", *shlex.split(COMMAND)).out


def test_the_solver_gets_the_sweep_and_what_is_still_wrong_and_its_patch_stays_free_of_them(desk, monkeypatch):
    solved(desk, CARELESS)
    desk.submit("challenge", {**sweep(desk), "summary": "Seven is special."})
    told = desk.cli("brief", "solve").out
    assert "```text\nSeven is special.\n```" in told
    assert 'still wrong, 12 inputs: still fails "adds up"; in one member, a list shrinks\n  input:  1 by 7' in told
    assert f"bee-team sweep -- {COMMAND}" in told
    assert run_sweep(desk, monkeypatch, "solve").startswith("28 inputs: 9 fixed, 1 broken, 12 still wrong.")

    shutil.rmtree(workdir(desk, "solve"))  # A lost copy comes back with the patch, its test and the sweep.
    desk.cli("next")
    assert (workdir(desk, "solve") / SPLIT).read_text() == CARELESS
    assert (workdir(desk, "solve") / "tests/test_remainder.py").exists()

    write(desk, "solve", {SPLIT: FIXED})
    assert run_sweep(desk, monkeypatch, "solve") == "28 inputs: 21 fixed, none broken.\n"
    write(desk, "solve", {"sweep.py": "print('All is well')"})
    assert solve(desk, FIXED).code == 0
    assert counts(desk) == [28, 0, 21, 21, 0, 0]
    desk.cli("apply")
    assert changed(desk) == [f" M {SPLIT}", "?? tests/test_remainder.py"]


def test_a_sweep_in_a_file_of_the_solvers_is_not_lent(desk):
    solved(desk, CARELESS)
    path = "tests/test_remainder.py"
    own = (workdir(desk, "challenge") / path).read_text()
    write(desk, "challenge", {path: SWEEP.format(totals="range(14)", people="(3, 7)", ok=ADDS_UP)})
    write(desk, "challenge", {"sweep.py": f"exec(open({path!r}).read())"})
    desk.submit("challenge", {**DONE, "findings": [], "sweep": {"command": COMMAND, "files": ["sweep.py", path]}})
    told = desk.cli("brief", "solve").out
    assert "input:  7 by 7" in told
    assert "bee-team sweep" not in told
    assert (workdir(desk, "solve") / path).read_text() == own


def test_an_unexplained_kind_goes_back_once_and_is_then_reported_as_not_judged(desk):
    solved(desk, LOPSIDED)
    handoff = sweep(desk)
    back = desk.submit("challenge", handoff)
    assert (back.code, ready(desk), "input:  7 by 7" in back.err) == (1, ["challenge"], True)
    assert desk.submit("challenge", handoff).code == 0
    proof = report(desk)["proof"]
    assert (proof["state"], proof["behaviour"]["kinds"][-1]["judgement"]) == ("proved", "unjudged")


def test_the_author_judges_in_its_first_handoff_the_kinds_that_its_tool_showed(desk, monkeypatch):
    solved(desk, LOPSIDED)
    handoff = sweep(desk)
    shown = run_sweep(desk, monkeypatch, "challenge")
    assert shown.startswith("28 inputs: 21 fixed, none broken.")
    judged = [{"id": kind_in(shown), "judgement": "regression", "reason": "Six pay nothing."}]
    assert desk.submit("challenge", {**handoff, "judged": judged}).code == 0
    assert "input:  7 by 7" in desk.cli("brief", "solve").out
    assert "Run this in the copy" in desk.cli("sweep", "--", "true").err


@pytest.mark.parametrize("gives_in", [True, False])
def test_a_disputed_property_goes_to_its_author_who_mends_it_or_stands_by_it(desk, gives_in):
    solved(desk)
    desk.submit("challenge", sweep(desk, ok='{"all equal": len(set(shares)) == 1}'))
    disputed = [{"id": kind_in(desk.cli("brief", "solve").out), "reason": "A cent cannot be split."}]
    assert solve(desk, disputed=disputed).code == 0
    assert "A cent cannot be split." in desk.cli("brief", "challenge").out
    if gives_in:
        sweep(desk)
    assert desk.submit("challenge", DONE).code == 0
    if gives_in:
        assert (report(desk)["proof"]["state"], counts(desk)) == ("proved", [28, 0, 21, 21, 0, 0])
    else:
        assert "stands by the sweep" in solve(desk, disputed=disputed).err


def test_a_part_of_the_mend_that_the_sweep_does_not_notice_goes_to_its_author(desk):
    solved(desk, CARELESS)
    desk.submit("challenge", sweep(desk))
    mend = FIXED + "\n\ndef tip(total):\n    return total // 10\n"
    assert solve(desk, mend).code == 0
    assert f"does not notice the mend at {SPLIT}:4." in desk.cli("brief", "challenge").out
    assert (workdir(desk, "challenge") / SPLIT).read_text() == mend
    assert desk.submit("challenge", DONE).code == 0
    assert report(desk)["proof"]["state"] == "proved"


@pytest.mark.parametrize(
    ("inputs", "why"), [({"totals": "(0, 21)"}, "prints the same"), ({"totals": "nothing"}, "NameError")]
)
def test_a_sweep_that_cannot_tell_the_states_apart_counts_for_nothing(desk, inputs, why):
    solved(desk)
    assert desk.submit("challenge", {**sweep(desk, **inputs), "tried": ["Even totals"]}).code == 0
    proof = report(desk)["proof"]
    assert (proof["state"], proof["behaviour"], why in proof["unswept"][0]) == ("proved", None, True)
    assert "In its own words, which no code has checked:\n\n- Even totals" in desk.report()


def review(desk, source, **inputs):
    (desk.project / SPLIT).write_text(source)
    start(desk, "--allow-command", COMMAND, "--quick", recipe="review", task="")
    return desk.submit("review-tests", {**sweep(desk, "review-tests", **inputs), "findings": FINDINGS})


FINDINGS = [bills.finding("No test", "low", [bills.citation("def split", 1)])]


def test_a_reviewers_broken_line_is_a_proved_regression(desk):
    assert review(desk, CARELESS, totals="range(1, 14)").code == 0
    told = report(desk)
    assert (told["verdict"], [one["standing"] for one in told["fixes"]]) == ("fixes_required", ["proved"])
    assert counts(desk)[4] == 1


def test_a_reviewer_that_is_asked_about_a_kind_keeps_its_findings(desk):
    back = review(desk, LOPSIDED)
    answer = {**DONE, "judged": [{"id": kind_in(back.err), "judgement": "intended"}]}
    assert desk.submit("review-tests", answer).code == 0
    told = report(desk)
    assert [one["title"] for one in told["follow_ups"]] == ["No test"]
    assert told["proof"]["behaviour"]["kinds"][-1]["judgement"] == "intended"


@pytest.mark.parametrize(("people", "is_reached"), [("(3, 9)", True), ("(3, 7)", False)])
def test_a_refactoring_is_reached_if_spoiling_it_changes_the_sweep(desk, people, is_reached):
    source = "def split(total, people):\n    if people > 8:\n        return {}\n    return [total // people] * people\n"
    (desk.project / SPLIT).write_text(source.format("[total // people] * people"))
    bills.git(desk.project, "commit", "-am", "Treat large groups apart")
    assert review(desk, source.format("people * [total // people]"), people=people).code == 0
    behaviour = report(desk)["proof"]["behaviour"]
    assert (behaviour and behaviour["changed"]) == (0 if is_reached else None)


def test_a_sweep_that_dies_on_both_sides_does_not_show_that_nothing_changed(desk):
    source = "def split(total, people):\n    return people * [total // people]\n"
    assert review(desk, source, people="(3, 0)").code == 0
    proof = report(desk)["proof"]
    assert proof["behaviour"] is None
    assert "ZeroDivisionError" in proof["unswept"][0]


def test_a_patch_that_floods_the_sweep_goes_back_and_its_mend_is_swept(desk):
    solved(desk, CARELESS.replace("return []", "print('x' * 40_000_000)"))
    assert desk.submit("challenge", sweep(desk)).code == 0
    told = desk.cli("brief", "solve").out
    assert "27 inputs: the line is missing" in told
    assert "cut off: it printed more than 32 MB" in told
    assert solve(desk, FIXED).code == 0
    assert counts(desk) == [28, 0, 21, 21, 0, 0]


def test_a_patch_that_crashes_the_sweep_goes_back_with_the_first_missing_input(desk):
    solved(desk, CARELESS.replace("return []", "raise OverflowError('seven')"))
    assert desk.submit("challenge", sweep(desk)).code == 0
    told = desk.cli("brief", "solve").out
    assert ("27 inputs: the line is missing\n  input:  0 by 7" in told, "OverflowError: seven" in told) == (True, True)
