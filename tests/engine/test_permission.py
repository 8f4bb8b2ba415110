"""All that can be foreseen is asked in one dialog, before the first worker."""

import json

import pytest
from desk import said, spawns
from lab import bills
from lab.fixing import SUITE

from beeteam.engine.referee import consent, sandbox, suites
from beeteam.engine.referee.running import Referee
from beeteam.errors import CannotRun
from beeteam.run.session import Session
from beeteam.store import approvals, consents, runs

FIX, DEBUG = f"/team:fix {bills.SYMPTOM}", f"/team:debug {bills.SYMPTOM}"
HEADLESS = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}


@pytest.fixture
def desk(desk):
    """A project's first run."""
    consents.forget(desk.project)
    yield desk
    desk.type("/team:cancel")


def dialog(found):
    """The questions of the one dialog among the actions, by their headers."""
    (call,) = [action["input"] for action in found if action.get("tool") == "AskUserQuestion"]
    return {question["header"]: question for question in call["questions"]}


def answer(desk, found, **answers):
    given = {dialog(found)[header]["question"]: text for header, text in answers.items()}
    desk.event("PostToolUse", tool_name="AskUserQuestion", tool_response={"answers": given})
    return desk.stop()


def test_the_first_run_asks_everything_at_once_and_a_no_leaves_no_trace(desk):
    bills.git(desk.project, "branch", "-m", "main")
    approvals.approve(desk.project, "make old")
    found = desk.type(DEBUG)
    asked = dialog(found)
    assert list(asked) == ["Branch", "Permission"] and not spawns(found)
    assert [option["label"] for option in asked["Permission"]["options"]] == ["Allow", "Ask each time", "Do not start"]
    assert all(words in asked["Permission"]["question"] for words in ("code that a model wrote", "No sandbox", SUITE))
    ended = answer(desk, found, Branch=asked["Branch"]["options"][0]["label"], Permission="Do not start")
    assert "Nothing was started" in said(ended)
    assert bills.git(desk.project, "branch").split() == ["*", "main"]
    assert not consents.is_answered(desk.project) and not approvals.approved(desk.project, SUITE)


def test_free_text_is_no_consent(desk):
    assert "Nothing was started" in said(answer(desk, desk.type(FIX), Permission="allow, I guess"))
    assert not consents.is_answered(desk.project)


def test_the_consent_is_kept_outside_the_repository_until_it_is_revoked(desk):
    assert "Started" in said(answer(desk, desk.type(FIX), Permission="Allow"))
    assert consents.is_given(desk.project) and approvals.approved(desk.project, SUITE)
    assert not list(desk.project.rglob("consent*"))
    desk.cli("approve", "--revoke")
    assert not consents.is_answered(desk.project)


def test_one_who_wants_to_be_asked_each_time_can_refuse_a_suite_that_debug_can_do_without(desk):
    found = answer(desk, desk.type(DEBUG), Permission="Ask each time")
    assert SUITE in dialog(found)["Command"]["question"]
    assert spawns(answer(desk, found, Command="Do not run it")) == ["investigate", "live-test"]
    assert consents.is_answered(desk.project) and not consents.is_given(desk.project)


def test_after_the_consent_a_new_command_of_the_repository_is_still_asked_about_at_the_start(desk):
    consents.save(desk.project, given=True)
    found = desk.type(DEBUG)
    assert list(dialog(found)) == ["Command"] and not spawns(found)


def test_with_no_one_to_ask_a_run_starts_without_the_consent(desk):
    assert spawns(desk.type(DEBUG, HEADLESS)) == ["investigate", "live-test"]
    assert not consents.is_answered(desk.project)


def test_a_consent_for_code_in_a_sandbox_does_not_hold_without_one(desk):
    consents.save(desk.project, given=True, in_sandbox=True)
    assert list(dialog(desk.type(FIX))) == ["Permission"]


def test_the_question_says_that_the_lead_driver_cannot_enter_the_sandbox():
    assert "cannot enter" in sandbox.in_words(Session(driver="lead", sandbox_folder="/tmp/sandbox"))
    assert (
        sandbox.in_words(Session(driver="module", sandbox_folder="/tmp/sandbox")) == "Claude Code's sandbox holds it."
    )


def test_the_consent_covers_a_check_that_no_rule_denies_or_asks_about(desk):
    desk.start()
    folder = runs.choose(desk.project)
    assert not consent.covers(folder, "sh check.sh")
    consents.save(desk.project, given=True)
    (desk.home / ".claude").mkdir(exist_ok=True)
    rules = {"deny": ["Bash(curl:*)"], "ask": ["Bash(psql:*)"]}
    (desk.home / ".claude/settings.json").write_text(json.dumps({"permissions": rules}))
    assert consent.covers(folder, "sh check.sh")
    assert not consent.covers(folder, "true && curl localhost")
    assert not consent.covers(folder, "psql -l")


def set_rules(desk, **rules):
    (desk.home / ".claude").mkdir(exist_ok=True)
    (desk.home / ".claude/settings.json").write_text(json.dumps({"permissions": rules}))


def test_a_deny_rule_outweighs_an_approval_by_name_at_the_start_and_in_mid_run(desk):
    approvals.approve(desk.project, SUITE)
    set_rules(desk, deny=[f"Bash({SUITE})"])
    refused = desk.start(bills.SYMPTOM, "--allow-command", SUITE, recipe="fix")
    assert (refused.code, "Nothing was started. A deny rule" in refused.err) == (1, True)

    assert desk.start().code == 0  # The debug team can do without the suite.
    folder = runs.choose(desk.project)
    referee = Referee(folder, folder.read())
    with pytest.raises(CannotRun, match="A deny rule"):
        suites.run(referee, referee.start)


def test_under_an_ask_rule_an_approved_suite_is_asked_about_once_in_each_run(desk):
    consents.save(desk.project, given=True)
    approvals.approve(desk.project, SUITE)
    set_rules(desk, ask=[f"Bash({SUITE})"])
    assert "--allow-command" in desk.start(recipe="fix").err
    found = desk.type(DEBUG)
    assert not consent.covers(runs.choose(desk.project), SUITE)
    answer(desk, found, Command="Allow")
    assert consent.covers(runs.choose(desk.project), SUITE)
