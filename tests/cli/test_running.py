"""`run`, `bench` and `completion`, with a shell script in the client's place."""

import json
import subprocess
import sys

import pytest
from desk import block
from lab import bills
from lab.cases import lost_cent
from lab.client import CHECKOUT

from beeteam.claude import headless
from beeteam.claude.slash import arguments
from beeteam.engine.starting.request import Request
from beeteam.report.model import Report
from beeteam.report.outcome import at_or_above

# Plays the client's part up to the opening of the run.
OPENS_A_RUN = f"""PYTHONPATH='{CHECKOUT}' '{sys.executable}' -c '
import os, sys
from beeteam.claude.slash import dispatch
from beeteam.claude.slash import stash
from beeteam.guard.event import HookEvent
os.environ.update(CLAUDE_CODE_ENTRYPOINT="sdk-cli", AI_AGENT="claude-code_2-1-358_agent")
typed = dict(command_name="team:run", command_args=sys.stdin.read().partition(" ")[2])
stash.put(HookEvent(dict(session_id=sys.argv[1], cwd=os.getcwd(), **typed)))
dispatch.respond("run", sys.argv[1])' "$3"
"""


def client(desk, script):
    path = desk.root / "claude"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return f"--claude={path}"


def test_the_flags_and_the_task_survive_the_slash_command():
    request = Request(
        "--no-team is ignored\n$(x) --budget 5",
        with_steps=["a"],
        without_steps=["b"],
        allow_main=True,
        budget=9,
        allow_commands=["it's x"],
    )
    outer = arguments.parse(headless.slash_command("debug", request).removeprefix("/team:run"))
    name, rest = outer.task.split(maxsplit=1)
    assert (name, arguments.parse(rest, outer)) == ("debug", request)


def test_without_a_client_it_exits_3_and_leaves_no_older_report(desk):
    (desk.project / "out.md").write_text("all is well")
    done = desk.cli("run", "debug", "--claude", "./absent", "--output", "out.md", "a symptom")
    assert (done.code, done.out, (desk.project / "out.md").exists()) == (3, "", False)
    assert "--claude PATH" in done.err


def test_a_wrong_recipe_is_refused_before_the_client_starts(desk):
    assert desk.cli("run", "debgu", "a symptom", client(desk, "touch started")).code == 3
    assert not (desk.project / "started").exists()


def test_an_older_clean_run_does_not_answer_for_one_that_never_started(desk):
    desk.start()
    desk.finish()
    done = desk.cli("run", "debug", "a symptom", client(desk, 'echo "$@"'), "--", "--model", "small")
    assert (done.code, done.out) == (3, "")
    assert "--model small" in done.err


@pytest.mark.parametrize(
    ("then", "reason"),
    [
        ("exit 0", "ended before the run did"),
        ("kill -KILL $$", "killed by signal 9"),
        ("kill -TERM $PPID; sleep 60", "interrupted by SIGTERM"),
        ("kill -INT $PPID; sleep 60", "interrupted by SIGINT"),
    ],
)
def test_a_run_that_stops_early_is_cancelled_with_a_partial_report(desk, then, reason):
    done = desk.cli("run", "debug", "--format=json", client(desk, OPENS_A_RUN + then), stdin=bills.SYMPTOM)
    assert (done.code, json.loads(done.out)["complete"], desk.status()["state"]) == (3, False, "cancelled")
    assert reason in done.err
    assert not list(desk.project.glob(".bee/runs/.open/*.json"))


def test_the_time_limit_ends_the_client(desk):
    done = desk.cli("run", "debug", "a symptom", "--timeout", "0.1", client(desk, "sleep 60"))
    assert done.code == 3
    assert "time limit" in done.err


def test_fail_on_takes_that_level_and_graver_ones(desk):
    desk.start()
    desk.finish({"consolidate": bills.handoff(bills.finding(severity="high"), bills.UNTESTED)})
    report = Report.model_validate_json(desk.cli("report", "--format", "json").out)
    assert [len(at_or_above(report, level)) for level in ("none", "critical", "high", "medium")] == [0, 0, 1, 2]


@pytest.fixture
def cases(desk):
    return f"--cases={lost_cent(desk.root / 'cases')}"


def test_a_session_with_no_report_is_an_error_and_has_no_score(desk, cases):
    done = desk.cli("bench", cases, "--json", client(desk, "echo Looks fine."))
    assert done.code == 3
    assert done.err.startswith("This uses your Claude account")
    assert [(bool(t["error"]), t["false_findings"]) for t in json.loads(done.out)["trials"]] == [(True, None)] * 2


def test_a_plain_prompt_gets_its_citations_checked(desk, cases):
    invented = bills.finding(evidence=[bills.citation("each = round(total)")])
    reply = f"cat <<'END'\n{block(bills.handoff(invented))}\nEND"
    done = desk.cli("bench", cases, "--mode", "plain", "lost-cent", client(desk, reply))
    assert done.out.splitlines()[1].split()[:4] == ["lost-cent", "plain", "missed", "1"]


@pytest.mark.parametrize(
    ("typed", "offered"), [("ru", "run runs"), ("run --fo", "--format"), ("report --format s", "sarif"), ("sl", "")]
)
def test_bash_completes_commands_flags_and_choices(desk, typed, offered):
    press_tab = f'COMP_WORDS=(bee-team {typed}); COMP_CWORD={len(typed.split())}; _bee_team; echo "${{COMPREPLY[@]}}"'
    done = subprocess.run(
        ["bash", "-c", desk.cli("completion", "bash").out + press_tab], capture_output=True, text=True
    )
    assert (done.stdout.strip(), done.stderr) == (offered, "")


def test_a_finished_run_can_be_had_as_a_page(desk):
    desk.start()
    desk.finish({"consolidate": bills.handoff(bills.finding())})
    assert "</html>" in desk.cli("report", "--format", "html").out
