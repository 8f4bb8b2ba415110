"""The proof that a change works, review rounds, and the built-in teams that write."""

import pytest
from desk import denial, spawns
from lab import bills
from writers import (
    DOCS,
    FIX,
    FIXED,
    HEADLESS,
    PYTHON,
    SUITE,
    accept,
    allow,
    asks,
    configure,
    develop_until_red,
    edit,
    hand_off,
    recipe,
    spawn,
    start,
    write,
    write_test,
)

OWN = "touch ran; false"
FAULT = bills.finding("It divides by zero", evidence=[bills.citation("each, rest = divmod(total, people)", 2)])


def lead_to_the_tests(desk, env=None, *allowed):
    """Returns the worker of failing-tests."""
    configure(desk, gates={"tests": SUITE})
    desk.type(f"/team:develop mend the split {allow(SUITE, *allowed)}", env)
    hand_off(desk, spawn(desk, "plan"), assignments=[FIX, DOCS])
    desk.stop()
    return spawn(desk, "failing-tests")


@pytest.mark.parametrize("answer", ["Allow", "Do not run it"])
def test_a_model_s_test_command_runs_only_if_the_user_allows_it(desk, answer):
    tester = lead_to_the_tests(desk)
    write_test(desk)
    hand_off(desk, tester, tests={"command": OWN})
    assert not (desk.project / "ran").exists()
    assert OWN in desk.answer(desk.stop(), answer)
    assert (desk.project / "ran").exists() == (answer == "Allow")
    assert desk.states()["failing-tests"] == "done"


@pytest.mark.parametrize("allowed", [[], [OWN]], ids=["no flag", "flag"])
def test_headless_a_model_s_test_command_needs_the_flag(desk, allowed):
    tester = lead_to_the_tests(desk, HEADLESS, *allowed)
    write_test(desk)
    assert not hand_off(desk, tester, tests={"command": OWN})
    assert not asks(desk.stop())
    assert (desk.project / "ran").exists() == bool(allowed)


def test_tests_that_failed_before_the_run_are_told_apart(desk):
    write_test(desk, "False", "old")
    start(desk, "develop")
    accept(desk, "plan", bills.handoff(assignments=[FIX]))
    assert "No test file has changed" in desk.submit("failing-tests").err
    write_test(desk, "True")
    assert "No new test fails" in desk.submit("failing-tests").err
    write_test(desk)
    accept(desk, "failing-tests")
    write(desk, "bills/split.py", FIXED)
    desk.finish()
    assert desk.status()["result"] == "success"
    assert "test_old" in desk.report()


def test_no_source_is_written_if_no_test_was_ever_red(desk):
    tester = lead_to_the_tests(desk, HEADLESS)
    for _ in range(4):
        hand_off(desk, tester)
    assert desk.states()["failing-tests"] == "failed"
    assert spawns(desk.stop()) == []
    assert desk.status()["result"] not in (None, "success")


def test_a_new_test_that_never_ran_is_not_green(desk):
    write(desk, "tests/test_old.py", "import missing_module\n")
    start(desk, "develop", f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTHON} -m pytest -q -p no:cacheprovider")
    accept(desk, "plan", bills.handoff(assignments=[FIX]))
    write(desk, "tests/test_new.py", "from bills.split import fair\ndef test_fair():\n    assert fair()\n")
    accept(desk, "failing-tests")
    write(desk, "bills/split.py", FIXED + "def fair():\n    return False\n")
    assert desk.submit("implement.fix").code == 1


def test_green_is_checked_whichever_writer_is_last(desk):
    recipe(
        desk,
        "{id: red, role: implementer, proof: red, owns: [tests/]}",
        "{id: green, role: implementer, proof: green, owns: [bills/], after: [red]}",
        "{id: docs, role: mason, owns: [README.md], after: [red]}",
    )
    configure(desk, gates={"tests": "true"})
    desk.start("mend the split", "--allow-command", "true", "--allow-command", OWN, recipe="pair")
    write_test(desk)
    accept(desk, "red", bills.handoff(tests={"command": OWN}))
    assert desk.submit("green").code or desk.submit("docs").code


def test_the_last_of_two_implementers_takes_over(desk):
    tester = lead_to_the_tests(desk)
    write_test(desk)
    hand_off(desk, tester)
    first, last = spawn(desk, "implement.fix"), spawn(desk, "implement.docs")
    assert not hand_off(desk, first)
    assert "belongs to" in edit(desk, last, "bills/split.py")
    assert "you may now edit their files too" in hand_off(desk, last)
    assert not edit(desk, last, "bills/split.py")
    assert "must pass as it is" in edit(desk, last, "tests/test_remainder.py")
    write(desk, "bills/split.py", FIXED)
    assert not hand_off(desk, last)


def test_review_findings_go_back_to_their_owner_twice_and_no_more(desk):
    develop_until_red(desk, FIX, DOCS)
    write(desk, "bills/split.py", FIXED)
    accept(desk, "implement.docs")
    for goes_back in (True, True, False):
        accept(desk, "implement.fix")
        accept(desk, "security-review")
        desk.submit("code-review", bills.handoff(FAULT))
        assert [step for step, state in desk.states().items() if state == "ready"] == ["implement.fix"] * goes_back
        assert FAULT["title"] in (desk.cli("brief", "implement.fix").out if goes_back else desk.report())


def assignments(*roles):
    return [{**FIX, "id": role, "role": role, "owns": [f"{role}/"]} for role in roles]


def test_develop_starts_on_subagents_where_teams_are_on(desk):
    configure(desk, gates={"tests": "true"})
    found = desk.type(f"/team:develop mend the split --no-team {allow('true')}")
    call = next(action["input"] for action in found if action.get("tool") == "Agent")
    assert not denial(desk.use("Agent", **call))


@pytest.mark.parametrize(
    ("team", "roles"),
    [
        ("research-implement", []),
        ("cross-layer", ["frontend-dev", "backend-dev", "database-dev"]),
        ("cli", ["ux-designer", "go-cli-dev", "docs-engineer"]),
        ("cloud-app", ["api-dev", "terraform-provider-dev", "observability-engineer"]),
    ],
)
def test_a_built_in_team_is_driven_by_hand(desk, team, roles):
    start(desk, team, "true")
    handoff = bills.handoff(document="Agreed.", assignments=assignments(*roles))
    desk.finish(dict.fromkeys(desk.states(), handoff))
    assert desk.status()["result"] == "success"
    assert [step.partition(".")[2] for step in desk.states() if "." in step] == roles


@pytest.mark.parametrize("team", ["cli", "cloud-app"])
def test_a_built_in_team_checks_its_work_with_the_project_s_tests(desk, team):
    assert "--allow-command" in desk.start("add a flag", "--accept-cost", recipe=team).err
