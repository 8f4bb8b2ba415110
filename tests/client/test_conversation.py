"""A team that starts from the conversation: a drafted task, a command that waits, the quiet line and the tool."""

import json
import time

import pytest
from lab import bills, fixing
from lab.model import say, text_of, use

DRAFT = "split() loses a cent\n100 by 3 gives 99. Rounding is ruled out. Keep the signature."
PURPOSE = "No cent is to be lost in bills/split.py."
START = "mcp__team__start"
HOLDS = {"status": "done", "summary": "It holds.", "tried": ["100 by 3"], "findings": []}
RECIPE = """---
name: look
description: Look into something.
roles: [debugger]
steps:
  - {id: investigate, role: debugger, do: Look., returns: [findings], report: true}
---
"""


def converse(team, replies, draft=DRAFT):
    """The session's model answers each prompt in `replies`. Returns the list of its requests for a draft."""
    asked = []

    def drift(text, _):
        if "Its workers cannot see this conversation" in text:
            asked.append(team.lead.requests[-1])
            return [say(draft)]
        return next((blocks for prompt, blocks in replies.items() if prompt in text), None)

    team.lead.drift = drift
    team.write(".bee/teams/look/team.md", RECIPE)
    return asked


def talk_about_the_bug(team):
    asked = converse(team, {"a cent is missing": [say("It is not the rounding.")]})
    team.type("a cent is missing")
    team.wait_for_screen("It is not the rounding.")
    return asked


def has_ended(team, runs):
    return len(list(team.project.glob(".bee/runs/*/report.md"))) == runs and not any(
        team.project.glob(".bee/runs/.open/*.json")
    )


@pytest.mark.parametrize("driver", ["module", "lead"])
def test_that_is_drafted_in_one_request_and_a_second_command_waits_its_turn(make_team, driver):
    team = make_team("flag-off", driver=driver)
    asked = talk_about_the_bug(team)
    go = team.hold("investigate")
    team.type("/team:run look that")
    team.wait_for_screen("Rounding is ruled out.")
    assert team.runs() == []
    team.choose("Start look with this task?", 1)
    team.wait(lambda: team.script.workers)
    assert DRAFT in team.worker("investigate").brief

    team.type("/team:run look the total of 7 by 2 is 6")
    team.wait_for_screen("waits its turn")
    assert len(team.runs()) == 1
    go.set()
    team.wait(lambda: has_ended(team, 2))
    assert "the total of 7 by 2 is 6" in team.worker("investigate").brief
    assert len(asked) == 1
    assert "It is not the rounding." in text_of(asked[0]["messages"])


def test_a_draft_can_be_edited_in_the_prompt(make_team):
    team = make_team("flag-off", driver="module")
    asked = talk_about_the_bug(team)
    team.type("/team:run look --budget 900k")
    team.choose("Start look with this task?", 2)
    team.wait_for_screen("/team:run look --budget 900000 -- split() loses a cent")
    assert team.shows("❯ /team:run look --budget 900k")
    team.client.type(" Add no file.")
    team.wait(lambda: has_ended(team, 1))
    assert f"{DRAFT} Add no file." in team.worker("investigate").brief
    assert len(asked) == 1


def test_a_headless_session_that_goes_on_prints_its_draft_and_a_new_one_asks_for_a_task(make_team):
    team = make_team("headless", driver="module")
    asked = converse(team, {"a cent is missing": [say("It is not the rounding.")]})
    team.model.plain = lambda request: asked.append(request) or [say(DRAFT)]
    team.type("/team:fix that")
    assert (team.exit_code, team.shows("What is the symptom?"), asked) == (3, True, [])
    team.type("a cent is missing")
    team.client.arguments.append("--continue")
    team.type("/team:run look that")
    assert team.shows(DRAFT), team.screen()
    assert DRAFT in team.worker("investigate").brief
    assert "It is not the rounding." in text_of(asked[0]["messages"])


def test_the_quiet_line_takes_no_key_and_starts_a_proof_that_knows_the_purpose(make_team):
    allowed = {"permissions": {"allow": ["Write", "Bash"]}}
    team = make_team("flag-off", driver="module", settings=allowed, size=(100, 60))
    team.hands_off("challenge", HOLDS)
    files = {"tests/test_remainder.py": fixing.TEST, "NOTES.md": "Cents."}
    writes = [use("Write", file_path=str(team.project / path), content=text) for path, text in files.items()]
    (team.root / "fixed").write_text(fixing.FIXED)
    replies = {
        "mend the split": [*writes, use("Bash", command=f"cp {team.root}/fixed bills/split.py")],
        "1pn": [use("Bash", command="echo nothing-changes")],
        "once more": [use("Bash", command="echo >> bills/split.py")],
        "and again": [use("Bash", command="echo '# Again' >> bills/split.py")],
        "last time": [use("Bash", command="echo '# Last' >> bills/split.py")],
    }
    asked = converse(team, replies, PURPOSE)
    team.type("mend the split")
    team.wait_for_screen("2 files changed · Prove")
    team.type("1pn")
    team.wait(lambda: "nothing-changes" in team.lead.heard)
    assert not team.shows("changed ·")
    assert (asked, team.runs()) == ([], [])

    team.type("once more")
    team.wait_for_screen("1 file changed · Prove")
    team.client.press("C-x", "Tab")
    team.wait_for_screen("p: Prove")
    team.client.press("p")
    team.choose("May bee-team run this?", 1)
    team.wait(lambda: has_ended(team, 1))
    assert team.status()["driver"] == "module"
    assert f"From the conversation:\n{PURPOSE}" in team.worker("challenge").brief
    assert json.loads(team.cli("report", "--format", "json").stdout)["proof"]["state"] == "proved"

    team.type("and again")
    team.wait_for_screen("1 file changed · Prove")
    team.client.press("C-x", "Tab")
    team.wait_for_screen("n: Never show this")
    team.client.press("n")
    team.wait_for_screen("off for good")
    team.restart()
    requests = len(team.lead.requests)
    team.type("last time")
    team.wait(lambda: len(team.lead.requests) == requests + 2)
    time.sleep(2)  # The line would come a moment after the turn.
    assert "# Last" in (team.project / "bills/split.py").read_text()
    assert not team.shows("changed ·")


def test_the_sessions_model_starts_a_team_only_if_the_user_agrees_and_sets_no_flag(make_team):
    team = make_team("flag-off", driver="module")
    task = f"{bills.SYMPTOM} --budget 1"
    replies = {"have the team": [use(START, team="look", task=task)], "ask again": [use(START, team="look", task=task)]}
    converse(team, replies)
    team.type("have the team look")
    team.choose("Start the look team on this?", 2)
    team.wait(lambda: "The user did not agree" in team.lead.heard)
    assert team.runs() == []
    team.type("ask again")
    team.choose("Start the look team on this?", 1)
    team.wait(lambda: has_ended(team, 1))
    assert task in team.worker("investigate").brief
    assert team.status()["driver"] == "module"
    assert START not in team.worker("investigate").tools
