"""The checks before a run, and the commands that mend what they find."""

import json

from lab.bills import SYMPTOM
from lab.model import say, use

SHORT = f"/team:debug {SYMPTOM} --without review-security,consolidate"


def test_each_check_stops_the_run_until_its_remedy_is_taken(team):
    @team.on("foreign")
    def _(worker):
        yield [say("Idle now.")]

    team.type("/team:update --disable")
    team.wait(lambda: team.config().get("declined_at_cc_version") == "2.1.358")
    team.type(SHORT)
    team.wait_for_screen("Enable them with /team:update, or add --no-team")
    team.type("/team:update")
    team.wait(lambda: team.config()["status"] == "enabled")

    team.configure(max_tokens_per_team_op=159_999, skill_injection="broken", skill_bridge_method="none")
    team.type(SHORT)
    team.choose("160,000 tokens for 2 workers", 2)
    team.wait_for_screen("Nothing was started.")
    assert team.script.workers == []

    orders = {
        "bring a scribe": [use("Agent", name="scribe", description="notes", prompt="Team: theirs\nStep: foreign")],
        "send the scribe home": [use("TaskStop", task_id="scribe")],
    }
    team.lead.drift = lambda text, calls: next((orders.pop(words) for words in list(orders) if words in text), None)
    team.type("bring a scribe")
    team.wait(lambda: team.teammates() == ["scribe"])
    team.type(SHORT)
    team.wait_for_screen("This session has a team already: scribe")
    team.type("send the scribe home")
    team.wait(lambda: team.teammates() == [])

    team.type(SHORT)
    team.choose("160,000 tokens for 2 workers", 1)
    team.choose("How should the run go on?", 2)
    team.wait_for_end(2)
    assert not team.worker("investigate").teammate

    team.type("/team:health --json")
    team.wait(lambda: team.lead.said[-1].startswith("{"))
    assert json.loads(team.lead.said[-1])["problems"] == []
    assert team.config()["metrics"]["team_runs_succeeded"] == 1


def test_with_no_one_to_ask_a_check_refuses_and_names_its_key(make_team):
    team = make_team("headless", mode="bypassPermissions", env={"IS_SANDBOX": "1"})
    team.configure(max_tokens_per_team_op=1000)
    team.type(SHORT)
    assert "block_if_dangerous_perms" in team.printed
    team.configure(block_if_dangerous_perms=False)
    team.type(SHORT)
    assert "--accept-cost" in team.printed
    assert team.script.workers == []
    team.run(f"{SHORT} --accept-cost")


def test_an_autonomous_run_gets_one_team_and_an_unavailable_client_none(team):
    team.configure(allow_in_auto_mode=True)
    (team.project / ".bee/.autonomous-run-active").touch()
    for teammate in (True, False):
        team.run(SHORT)
        assert team.worker("investigate").teammate == teammate
    assert "has had its one team" in (team.project / ".bee/team-suggestions.md").read_text()

    team.configure(status="unavailable")
    team.run(SHORT)
    assert "on subagents, since agent teams are unavailable" in team.lead.said[-2]


def test_health_works_when_the_hooks_do_not(make_team):
    team = make_team("headless", settings={"disableAllHooks": True})
    team.type(SHORT)
    assert "hooks did not fire" in team.printed
    team.type("/team:health")
    assert "disableAllHooks" in team.printed
