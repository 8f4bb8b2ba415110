"""Whole runs under the module driver, and what their user sees and can do."""

import json
import threading
import time

from lab import bills, fixing
from lab.client import until
from lab.install import copy_plugin, install
from lab.model import text_of, use
from lab.script import HANDOFF, latest

TWO_STEPS = f"--without review-security,consolidate {bills.SYMPTOM}"


def chat(team, line):
    """Returns the request that the user's own words lead to."""
    before = len(team.lead.requests)
    team.type(line)
    team.wait(lambda: len(team.lead.requests) > before)
    return team.lead.requests[before]


def offered_to(request):
    return json.dumps([request["tools"], request["messages"], request["system"]])


def test_an_installed_plugin_runs_teammates_in_auto_mode_with_no_request_from_the_session(make_team):
    team = make_team(driver=None, plugin=None, mode="auto", config=None, size=(150, 200))
    install(team.client, team.root / "installed")
    go = team.hold("review-security")
    team.type(f"/team:debug {bills.SYMPTOM}")
    team.choose("May workers read and edit", 1)
    team.wait(lambda: team.shows("✓ investigate") and team.shows("● review-security"))
    assert team.shows("Estimate:") and team.shows("tokens") and not team.shows("CLAUDE.md as a marked block")
    go.set()
    team.wait_for_screen("What next?")
    assert not team.shows("as a marked block")
    team.client.press("Escape")
    team.choose("as a marked block", 1)
    team.wait_for_end()

    assert team.lead.requests == [] and team.teammates() == []
    assert team.worker("probe").teammate and HANDOFF in team.worker("consolidate").tools
    assert team.screen().count("Root Cause") == 1 and "## Root Cause" not in team.screen()
    assert (team.status()["driver"], team.status()["steps"]["live-test"]["tokens"]) == ("module", 2000)
    assert "33 33 33" in team.section("Critical Fixes Required") and "Unverified" not in team.report()
    asked = chat(team, "why?")
    assert f"{team.runs()[-1].name}/report.md" in text_of(asked["messages"])
    assert not any(name in offered_to(asked) for name in (HANDOFF, "team:bee-", "team:investigator"))


def test_teammates_in_terminal_panes_get_the_tool_and_the_user_hears_what_they_do_not_get(make_team):
    team = make_team("tmux", driver=None)
    team.configure(shutdown="handshake", roles={"debugger": {"effort": "low"}})
    team.debug(TWO_STEPS)
    assert HANDOFF in team.worker("investigate").tools
    assert team.shows("cannot apply debugger's effort")
    assert "shutdown_request" in team.worker("investigate").heard[-1]
    assert team.status()["result"] == "success" and team.lead.requests == []


def fix(team, test=fixing.TEST, flags=""):
    team.script.behaviours.update(solve=fixing.solver(test), challenge=fixing.challenger)
    team.type(f'/team:fix --allow-command "{fixing.SUITE}" {flags} {bills.SYMPTOM}')


def test_a_check_meets_the_usual_dialog_once_and_its_patch_is_applied_on_a_yes(make_team):
    team = make_team(driver=None, settings={"permissions": {"allow": fixing.ALLOWED}})
    team.configure(offer_next_steps=True)
    fix(team)
    team.wait(lambda: team.shows(fixing.CHECK) and team.shows("Do you want to proceed?"))
    time.sleep(0.7)
    team.client.press("1")
    team.choose("What next?", 1)
    team.wait_for_end()
    assert (team.project / "bills/split.py").read_text() == fixing.FIXED and team.lead.requests == []


def test_a_deny_rule_holds_for_a_check_that_a_flag_allows(make_team):
    rules = {"allow": fixing.ALLOWED, "deny": [f"Bash({fixing.CHECK})"]}
    team = make_team("headless", driver=None, settings={"permissions": rules})
    fix(team, flags=f'--allow-command "{fixing.CHECK}"')
    assert team.exit_code == 3 and team.shows("did not run the command")


def test_the_user_chats_leaves_a_note_reloads_and_redoes_a_step_in_a_narrow_terminal(make_team, tmp_path):
    team = make_team("flag-off", driver=None, plugin=copy_plugin(tmp_path / "plugin"), size=(70, 200))
    bills.git(team.project, "branch", "-m", "main")

    @team.on("investigate")
    def _(worker):
        while "mind the rounding" not in "".join([worker.brief, *worker.heard]):
            yield [use("Read", file_path=str(team.project / "bills/split.py"))]
            until(lambda: False, 0.5)
        yield worker.hand_off(bills.handoff(bills.finding()))

    team.type(f"/team:debug {TWO_STEPS}")
    team.choose("stay", 1)
    team.wait_for_screen("investigate: Read bills/split.py")
    assert HANDOFF not in offered_to(chat(team, "hello"))

    view = tmp_path / "plugin/module/view.tsx"  # An edit makes the client load the module again.
    view.write_text(view.read_text().replace("{view.totals}", "{view.totals} anew"))
    team.wait_for_screen("anew")
    team.type("/team:note mind the rounding")
    team.wait_for_end()
    assert team.script.steps_run == ["investigate", "live-test"]

    team.type("/team:redo live-test try seven people")
    team.wait(lambda: len(team.script.workers) == 3)
    team.wait_for_end()
    assert "try seven people" in team.worker("live-test").brief
    for command, shown in (("status", "cache reads"), ("list", "incident-response"), ("health", "module")):
        team.type(f"/team:{command}")
        team.wait_for_screen(shown)
    assert [latest(request).count("hello") for request in team.lead.requests] == [1]


def test_a_run_waits_out_an_interruption_of_the_users_own_turn(make_team):
    team, answer = make_team(driver=None), threading.Event()
    go = team.hold("investigate")
    team.lead.drift = lambda text, calls: answer.wait(100) and None
    team.type(f"/team:debug --without live-test,review-security {bills.SYMPTOM}")
    team.wait(lambda: team.script.workers)
    chat(team, "hello")
    team.client.press("Escape")
    team.wait(lambda: not team.shows("esc to interrupt"))
    go.set()
    team.wait_for_screen("goes on with your next message")
    answer.set()
    team.type(" again")
    team.wait(lambda: team.status()["result"] == "success")


def test_a_run_goes_on_after_a_restart_and_can_be_cancelled(make_team):
    team = make_team(driver=None)
    team.hold("investigate")
    go = team.hold("consolidate")
    team.type(f"/team:debug --without review-security {bills.SYMPTOM}")
    team.wait(lambda: team.runs() and team.states()["live-test"] == "done")
    team.restart()
    team.type("/team:resume")
    team.wait(lambda: "consolidate" in team.script.steps_run)
    team.type("/team:cancel")
    team.wait_for_screen("incomplete")
    go.set()
    team.wait_for_end()
    assert team.script.steps_run == ["consolidate", "investigate", "investigate", "live-test"]
    assert team.lead.requests == [] and "bee-reviewer" not in team.teammates()
