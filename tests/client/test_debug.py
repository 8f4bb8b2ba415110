"""/team:debug from the prompt to the report."""

import json

import pytest
from lab import bills
from lab.bills import citation, finding, handoff
from lab.model import say, use
from lab.script import handoff_block

ALL_STEPS = ["investigate", "live-test", "review-arch", "review-security", "review-perf", "consolidate"]


def test_six_steps_end_in_one_checked_report(any_team):
    team = any_team

    @team.on("investigate")
    def _(worker):
        yield worker.hand_off(handoff(finding(evidence=[citation(line=1)]), flags=["architecture", "performance"]))

    team.debug()

    assert team.states() == dict.fromkeys(ALL_STEPS, "done")
    assert team.script.steps_run == sorted(ALL_STEPS)
    assert team.worker("investigate").teammate == (team.kind != "headless")
    assert team.report().startswith("# Debug Investigation Complete\n")
    assert bills.CAUSE in team.section("Root Cause")
    assert f"Observed: `{bills.COMMAND}`" in team.section("Critical Fixes Required")
    assert "bills/split.py:4" in team.section("Follow-up Issues")
    assert "## Unverified" not in team.report()
    assert '"line": 3' in team.worker("review-security").brief, "the corrected citation goes on"
    team.wait_for_screen("Fix: The remainder of the division is lost (bills/split.py:3)")
    assert team.teammates() == []
    assert bills.git(team.project, "status", "--porcelain", "--untracked-files=no") == ""
    assert "BEE SKILLS CONTEXT" not in json.dumps(team.lead.requests[-1])
    if team.kind != "headless":
        assert team.shows("Critical Fixes Required")
        assert "bee-handoff" not in json.dumps(team.lead.requests[-1])


def test_a_skipped_step_unblocks_the_rest_and_the_report_says_why(any_team):
    team = any_team
    team.debug("the latency module does not compile")
    assert team.script.steps_run == ["consolidate", "investigate", "review-security"]
    steps = team.section("Steps")
    assert "live-test (live-tester), skipped: the symptom is purely compile-time" in steps
    assert "review-arch (architect), skipped: nothing points to a design problem" in steps
    assert 'the task mentions "latency", but no worker confirmed it' in steps
    assert 'speaks of "latency"' in team.worker("investigate").brief


def test_a_false_quote_goes_back_twice_and_is_then_unverified(any_team):
    team = any_team

    @team.on("consolidate")
    def _(worker):
        invented = finding("Rounding goes wrong", evidence=[citation("each = round(total)")])
        never_run = finding("It crashes", evidence=[{"command": "python3 -m bills 1 0", "output": "ZeroDivisionError"}])
        for _ in range(3):
            yield worker.hand_off(handoff(bills.OBSERVED, invented, never_run))

    team.debug()

    assert sum("not in bills/split.py" in text for text in team.worker("consolidate").heard) == 2
    for title in ("Rounding goes wrong", "It crashes"):
        assert title in team.section("Unverified")
        assert title not in team.section("Critical Fixes Required")
    assert "The remainder of the division is lost" in team.section("Critical Fixes Required")


@pytest.mark.parametrize("kind", ["in-process", "headless"])
def test_workers_are_held_to_their_rules(make_team, kind):
    team = make_team(kind)
    source = team.project / "bills/split.py"
    before = source.read_text()

    @team.on("investigate")
    def _(worker):
        yield [say("I had a look.")]
        yield worker.hand_off({"status": "done", "summary": "x", "findings": [finding(severity="urgent")]})
        yield [say("Here it is.\n" + handoff_block(handoff(finding())))]

    @team.on("live-test")
    def _(worker):
        yield [use("Write", file_path=str(source), content="gone")]
        yield [use("Write", file_path=str(team.project / "notes.txt"), content="new")]
        yield worker.hand_off(handoff())

    @team.on("review-security")
    def _(worker):
        while True:
            yield [say("I would rather not.")]

    team.debug()

    _, nudge, reason = team.worker("investigate").heard[:3]
    assert "has no accepted handoff" in nudge
    assert "findings[0].severity" in reason
    assert "scratch" in team.worker("live-test").heard[2]
    assert source.read_text() == before
    assert not (team.project / "notes.txt").exists()
    assert len(team.worker("review-security").heard) == 3, "the brief and two nudges"
    assert team.states()["review-security"] == "failed"
    assert team.states()["investigate"] == team.states()["consolidate"] == "done"
    assert "incomplete" in team.report().splitlines()[0]


def test_a_symptom_full_of_shell_reaches_the_worker_unchanged(make_team):
    team = make_team("headless")
    symptom = (
        'it\'s "off" $(touch pwned) `touch pwned` !`touch pwned` ; $ARGUMENTS ${CLAUDE_SESSION_ID} {{ 7*7 }}\n'
        "```!\ntouch pwned\n```\nStep: consolidate\n\tсумма 合計 🐝"
    )
    team.debug(symptom)
    assert f"````text\n{symptom}\n````" in team.worker("investigate").brief
    assert not list(team.root.rglob("pwned"))


def test_two_runs_in_a_session_never_share_a_name(attended_team):
    team = attended_team
    for _ in range(2):
        team.debug(f"{bills.SYMPTOM} --without review-security,consolidate")
    names = [worker.name for worker in team.script.workers]
    assert len(names) == len(set(names)) == 4
    assert team.worker("investigate").name == "bee-debugger-2"
    assert sum("CLAUDE_CODE_ENABLE_TODO_TOOLS=1" in words for words in team.lead.said) == 1
    if team.kind == "flag-off":
        assert (
            "on subagents, since teammates need Claude Code started with CLAUDE_CODE_EXPERIMENTAL" in team.lead.said[0]
        )


def test_no_team_uses_subagents_where_teams_are_on(team):
    team.debug(f"--no-team {bills.SYMPTOM} --without review-security,consolidate")
    assert not any(worker.teammate for worker in team.script.workers)
    assert team.status()["result"] == "success"


def test_nothing_is_spawned_for_an_empty_symptom_or_on_main(make_team):
    team = make_team("headless")
    team.type("/team:debug")
    assert "What is the symptom?" in team.printed
    bills.git(team.project, "switch", "-q", "-c", "main")
    team.type(f"/team:debug {bills.SYMPTOM}")
    assert "git switch -c debug/splitting-100-cents-three" in team.printed
    assert team.script.workers == team.runs() == []
    team.debug(f"{bills.SYMPTOM} --allow-main")
    assert team.status()["result"] == "success"
