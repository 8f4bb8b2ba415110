"""What commit 75de16a stored. The fixtures are never made again: later versions must open them as they are.

Each file in format-2 holds the example project as that commit left it after a scripted run, with its git history, its
copies and the user's approvals, and the status and the report that it then printed.
"""

import base64
import hashlib
import json
from pathlib import Path

import fixing
import pytest
from desk import spawns
from lab import bills
from stored_output import contains

from beeteam.store import approvals, config, consents

STORED = Path(__file__).parent / "format-2"
NAMES = sorted(path.stem for path in STORED.glob("*.json"))
RUNNER = "python3 -S -m unittest"
CHECK = {
    "command": f"{RUNNER} tests/test_remainder.py",
    "files": ["tests/test_remainder.py"],
    "expect": "remainder is wrong",
}


def restore(desk, name):
    stored = json.loads((STORED / f"{name}.json").read_text(encoding="utf-8").replace("@DESK@", str(desk.root)))
    (desk.project / ".git").rename(desk.root / "unused.git")
    contents = {path: text.encode() for path, text in stored["files"].items()}
    contents.update({path: base64.b64decode(text) for path, text in stored["binary"].items()})
    for folder in (*stored["folders"], *(Path(path).parent for path in contents)):
        (desk.project / folder).mkdir(parents=True, exist_ok=True)
    for path, content in contents.items():
        (desk.project / path).write_bytes(content)
    (desk.data / "approvals").mkdir(exist_ok=True)
    run_folder = desk.project / ".bee/runs" / stored["printed"]["status"]["run"]
    for record in stored["approvals"]:
        (desk.data / "approvals" / approval_file(record, run_folder)).write_text(json.dumps(record))
    return stored["printed"]


def approval_file(record, run_folder):
    """The name that 75de16a gave it, which depends on where the project lies."""
    if "prefixes" in record:
        return f"prefixes-{hashlib.sha256(bytes(run_folder)).hexdigest()}.json"
    return f"{hashlib.sha256(json.dumps(record).encode()).hexdigest()}.json"


def assert_applies(desk):
    assert fixing.report(desk)["proof"]["state"] == "proved"
    applied = desk.cli("apply")
    assert applied.code == 0, applied.err
    assert (desk.project / fixing.SPLIT).read_text() == fixing.FIXED
    assert sorted(fixing.changed(desk)) == [f" M {fixing.SPLIT}", "?? tests/test_remainder.py"]


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_run_shows_the_status_and_the_report_that_it_had(desk, name):
    printed = restore(desk, name)
    for step in printed["status"]["steps"].values():
        del step["seconds"]
    assert contains(desk.status(), printed["status"])
    if printed["report"]:
        assert contains(fixing.report(desk), printed["report"])
        assert all(desk.cli("report", "--format", form).out for form in ("md", "sarif", "html"))


def test_the_config_and_the_approvals_hold_but_are_not_the_consent(desk):
    consents.forget(desk.project)
    restore(desk, "fix-finished")
    teams = config.load(desk.project).teams
    assert (teams.gate_seconds, teams.max_team_size) == (300, 4)
    assert approvals.approved(desk.project, teams.gates["tests"])
    assert not consents.is_answered(desk.project)


def test_a_finished_fix_is_applied(desk):
    restore(desk, "fix-finished")
    assert_applies(desk)


def test_a_fix_that_waited_for_its_challenger_goes_on(desk):
    restore(desk, "fix-challenged")
    assert desk.cli("resume").code == 0
    assert (fixing.workdir(desk, "challenge") / fixing.SPLIT).read_text() == fixing.FIXED
    fixing.challenge(desk)
    assert_applies(desk)


def test_work_that_lay_in_a_copy_inside_the_project_is_proved(desk):
    restore(desk, "fix-work-in-copy")
    assert desk.cli("resume").code == 0
    handed_off = fixing.solve(desk, source=None, check=CHECK)
    assert handed_off.code == 0, handed_off.err
    fixing.challenge(desk)
    assert_applies(desk)


def test_a_session_s_run_gives_the_next_worker_the_work_of_the_last(desk):
    restore(desk, "fix-in-a-session")
    assert spawns(desk.type("/team:resume"))
    assert (fixing.workdir(desk, "solve") / fixing.SPLIT).read_text() == fixing.FIXED
    desk.type("/team:cancel")


def test_an_open_review_goes_on_and_proves_its_finding(desk):
    restore(desk, "review-open")
    assert desk.cli("resume").code == 0
    check = {"command": f"{RUNNER} tests/test_seven.py", "files": ["tests/test_seven.py"], "expect": "seven is wrong"}
    finding = bills.finding(evidence=[bills.citation("if people == 7:", 3)], check=check)
    desk.finish({"review-tests": bills.handoff(finding)})
    assert [found["standing"] for found in fixing.report(desk)["fixes"]] == ["proved"]


def test_a_finished_review_hands_its_findings_to_a_fix(desk):
    run = restore(desk, "review-finished")["status"]["run"]
    started = desk.start("", "--from", run, "--allow-prefix", RUNNER, recipe="fix")
    assert started.code == 0, started.err
    assert "The seven case is wrong" in desk.cli("brief", fixing.ready(desk)[0]).out
