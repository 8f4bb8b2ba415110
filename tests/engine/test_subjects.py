"""What a lane judges, in recipes that mix the user's change, a solver and gates."""

import fixing
import pytest
from lab import bills

DONE = {"status": "done", "summary": "Done."}


def add_recipe(desk, steps, more=""):
    folder = desk.project / ".bee/teams/own"
    folder.mkdir(parents=True)
    head = "name: own\ndescription: A team.\ncopy: true\nread_only: true\nroles: [solver]"
    (folder / "team.md").write_text(f"---\n{head}\n{more}\nsteps:\n{steps}\n---\n")


def change_the_source(desk):
    source = desk.project / fixing.SPLIT
    source.write_text(source.read_text() + "\nLIMIT = 7\n")


def test_a_solver_in_a_run_about_a_change_has_its_patch_proved_on_top_of_that_change(desk):
    steps = (
        "  - {id: solve, role: solver, do: Mend it., returns: [check]}\n  - {id: prove, run: checks, after: [solve]}"
    )
    add_recipe(desk, steps, "about: changes")
    change_the_source(desk)
    fixing.start(desk, recipe="own", task="")
    assert fixing.solve(desk, fixing.FIXED + "\nLIMIT = 7\n").code == 0
    proof = fixing.report(desk)["proof"]
    assert proof["state"] == "proved"
    assert "+LIMIT = 7" not in proof["diff"]
    assert desk.cli("apply").code == 0
    assert (desk.project / fixing.SPLIT).read_text() == fixing.FIXED + "\nLIMIT = 7\n"


def test_a_reviewers_check_with_no_finding_is_run_and_reported(desk):
    add_recipe(
        desk, "  - {id: read, role: solver, do: Read.}\n  - {id: run, run: checks, after: [read]}", "about: changes"
    )
    change_the_source(desk)
    fixing.start(desk, recipe="own", task="")
    desk.submit("read", {**DONE, "check": fixing.check(desk, "read")})
    [check] = fixing.report(desk)["proof"]["checks"]
    assert (check["before"], check["after"]) == ("fails", "fails")


@pytest.mark.parametrize(
    ("gate", "flaw", "mend"),
    [
        ("{files: [NOTES.md]}", "needs these files", {"NOTES.md": "Noted.\n"}),
        ("{run: test -f NOTES.md}", "exited with 1", {"NOTES.md": "Noted.\n"}),
        (None, "The gate tests fails", {fixing.SPLIT: fixing.FIXED}),
    ],
)
def test_a_gate_holds_a_step_that_works_in_a_copy(desk, gate, flaw, mend):
    name = "noted" if gate else "tests"
    add_recipe(
        desk,
        f"  - {{id: work, role: solver, do: Work., gates: [{name}]}}",
        (gate and f"gates: {{noted: {gate}}}") or "",
    )
    fixing.start(desk, "--allow-command", "test -f NOTES.md", recipe="own")
    fixing.write(desk, "work", {fixing.SPLIT: "def split(total, people):\n    return []\n"})
    held = desk.submit("work", DONE)
    assert held.code == 1
    assert flaw in held.err
    fixing.write(desk, "work", mend)
    assert desk.submit("work", DONE).code == 0
    assert desk.states() == {"work": "done"}
    assert fixing.changed(desk) == []


def test_a_gate_of_a_step_in_a_copy_needs_approval_before_the_run(desk):
    add_recipe(desk, "  - {id: work, role: solver, do: Work., gates: [own]}", "gates: {own: {run: make lint}}")
    refused = desk.start(bills.SYMPTOM, recipe="own")
    assert refused.code == 1
    assert "--allow-command 'make lint'" in refused.err
