"""`bee-team run` and `bee-team bench` on the real client."""

import json
import re

from lab import bills, fixing
from lab.cases import lost_cent
from lab.install import install
from lab.model import say
from lab.script import handoff_block

AWKWARD = '--no-team loses a cent: it\'s "é", $(touch ran) and !`touch ran`\n\n  $ARGUMENTS --budget 5'


def drive(team, *arguments, stdin=""):
    done = team.cli(*arguments, "--claude", team.client.claude, "--", "--permission-mode", "default", stdin=stdin)
    assert not team.faults()
    return done


def test_a_finding_exits_1_and_an_installed_plugin_does_not_double_the_hooks(make_team):
    team = make_team("headless", plugin=None)
    install(team.client, team.root / "installed")
    log = team.root / "debug.log"
    done = team.cli(
        *("run", "debug", "--format", "json", "--claude", team.client.claude),
        *("--", "--permission-mode", "default", "--debug-file", log),
        stdin=AWKWARD,
    )
    assert done.returncode == 1, done.stderr
    assert json.loads(done.stdout)["task"] == AWKWARD
    assert AWKWARD in team.worker("investigate").brief
    assert not (team.project / "ran").exists()
    assert "investigate: done" in done.stderr
    assert team.lead.heard.count("Step: consolidate") == 1
    hooks = json.loads((team.root / "installed/hooks/hooks.json").read_text())["hooks"]
    one_set = sum(len(group["hooks"]) for groups in hooks.values() for group in groups)
    assert set(re.findall(r"Registered (\d+) hooks", log.read_text())) == {str(one_set)}


def test_a_fix_needs_no_rule_for_edits_in_its_copy_and_prints_the_patch(make_team):
    team = make_team("headless", driver="auto")
    team.on("solve")(fixing.solver())
    flags = ("--allow-prefix", "python3 -m unittest", "--without", "challenge", "--format", "patch")
    done = drive(team, "run", "fix", bills.SYMPTOM, *flags)
    assert done.returncode == 0, done.stderr
    assert "+    each, rest = divmod(total, people)" in done.stdout
    assert bills.git(team.project, "status", "--porcelain", "bills", "tests") == ""


def test_a_clean_run_exits_0_and_one_over_its_budget_exits_3(make_team):
    team = make_team("headless")
    for step in bills.HANDOFFS:
        team.hands_off(step, bills.handoff())
    clean = drive(team, "run", "debug", bills.SYMPTOM)
    assert (clean.returncode, clean.stdout) == (0, team.report()), clean.stderr

    team.hands_off("investigate", bills.handoff(bills.finding()))
    short = drive(team, "run", "debug", bills.SYMPTOM, "--budget", "2500", "--format", "sarif")
    assert short.returncode == 3, short.stderr
    assert "budget" in short.stderr
    assert json.loads(short.stdout)["runs"][0]["invocations"][0]["executionSuccessful"] is False


def test_bench_scores_the_team_and_a_plain_prompt_that_has_no_plugin(make_team):
    team = make_team("headless", plugin=None)
    install(team.client, team.root / "installed")
    answer = [say(handoff_block(bills.handoff(bills.finding())))]
    team.lead.drift = lambda text, calls: answer if "Find the root cause of this symptom" in text else None
    done = drive(team, "bench", "--cases", lost_cent(team.root / "cases"), "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    as_team, plain = json.loads(done.stdout)["trials"]
    assert (as_team["cause_found"], plain["cause_found"], plain["false_findings"]) == (True, True, 0)
    assert as_team["tokens"] > plain["tokens"] == 1000
    assert "investigate" in team.script.steps_run
    assert "team:core" not in json.dumps(team.lead.requests[-1])
    assert "lost-cent" not in json.dumps(team.lead.requests)
