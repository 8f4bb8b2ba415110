"""In manual mode with no allow rules, a project's first fix takes one answer, and its second none."""

import json
import shutil
from pathlib import Path

import pytest
from lab import bills, fixing
from lab.client import CHECKOUT
from lab.model import use

FIX = f"/team:fix {bills.SYMPTOM}"


def solver(worker):
    copy = fixing.copy_of(worker)
    yield [use("Read", file_path=f"{copy}/bills/split.py")]
    yield [use("Write", file_path=f"{copy}/tests/test_remainder.py", content=fixing.TEST)]
    yield [use("Write", file_path=f"{copy}/bills/split.py", content=fixing.FIXED)]
    assert "OK" in (yield [use("Bash", command=f"cd {copy} && {fixing.SUITE} 2>&1 | tail -3")])
    check = {"command": fixing.CHECK, "files": ["tests/test_remainder.py"], "expect": "99 != 100"}
    yield worker.hand_off({"status": "done", "summary": "Mended.", "root_cause": bills.CAUSE, "check": check})


def challenger(worker):
    assert "OK" in (yield [use("Bash", command=f"cd {fixing.copy_of(worker)} && {fixing.CHECK}")])
    yield worker.hand_off({"status": "done", "summary": "It holds.", "tried": ["100 by 3"], "findings": []})


def proof(team):
    return json.loads(team.cli("report", "--format", "json").stdout)["proof"]["state"]


@pytest.mark.parametrize("driver", ["module", "lead"])
def test_one_answer_on_the_first_fix_and_none_on_the_second(make_team, driver):
    """The module's run is also the one on the oldest Python, which scripts/setup provides."""
    old = CHECKOUT / ".clients/python3.9/bin"
    env = {"PATH": f"{old}:{Path(shutil.which('git')).parent}:/usr/bin:/bin"} if driver == "module" else {}
    notify = {"type": "command", "command": 'cat >> "$HOME/notified"'}
    team = make_team(driver=driver, consent=None, env=env, settings={"hooks": {"Notification": [{"hooks": [notify]}]}})
    team.script.behaviours.update(solve=solver, challenge=challenger)
    team.type(FIX)
    team.wait(lambda: team.shows("code that a model wrote. No sandbox holds it") and team.shows(fixing.SUITE))
    assert not team.script.workers
    team.choose("May workers read and edit", 1)
    team.wait_for_end()
    assert proof(team) == "proved"
    team.run(f"{FIX} --without challenge")
    assert (len(team.runs()), proof(team)) == (2, "proved")
    if driver == "module":
        assert "python3.9" in next(team.client.home.glob(".claude/plugins/data/*/python")).read_text()
        assert f"{team.runs()[0].name} has ended" in (team.client.home / "notified").read_text()


@pytest.mark.skipif(not (shutil.which("bwrap") and shutil.which("socat")), reason="the sandbox needs bwrap and socat")
def test_the_first_questions_share_one_dialog_that_names_the_sandbox(make_team):
    team = make_team("flag-off", driver="module", consent=None, settings={"sandbox": {"enabled": True}})
    bills.git(team.project, "branch", "-m", "main")
    team.hold("investigate")
    team.type(f"/team:debug {bills.SYMPTOM}")
    team.wait(lambda: team.shows("Permission") and team.shows("Submit"))
    team.choose("or stay?", 2)
    team.wait(lambda: team.shows("Claude Code's sandbox holds it") and team.shows(fixing.SUITE))
    team.choose("May workers read and edit", 1)
    team.wait_for_screen("Submit answers")
    team.client.press("Enter")
    team.wait(lambda: "investigate" in team.script.steps_run)
    assert team.states()["rehearse"] == "done" and not team.status()["questions"]
