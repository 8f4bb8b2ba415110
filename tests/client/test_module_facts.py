"""What the module driver leans on in the client, and what happens where it cannot."""

import json

from lab import bills
from lab.model import say, use
from lab.script import HANDOFF, handoff_block

ONE_STEP = f"--without live-test,review-security,consolidate {bills.SYMPTOM}"
ROLE = (
    "---\nname: scout\ndescription: Looks.\ntools: Read\nmodel: claude-opus-4-6\neffort: low\nmaxTurns: 2\n---\nLook.\n"
)
RECIPE = """---
name: survey
description: Looks around.
roles: [scout, debugger]
steps:
  - {id: look, role: scout, do: Look.}
  - {id: trace, role: debugger, do: Trace., returns: [root_cause]}
  - {id: back, role: debugger, do: Trace once more.}
  - {id: mute, role: debugger, do: Trace again.}
---
"""
APPENDS = (
    "import json,sys; call=json.load(sys.stdin)['tool_input']; call['prompt']+=' HOUSE-RULE';"
    "print(json.dumps({'hookSpecificOutput':{'hookEventName':'PreToolUse','updatedInput':call}}))"
)


def test_each_worker_gets_its_own_role_and_schema_and_hands_off_in_its_own_way(make_team):
    hook = {"matcher": "Agent", "hooks": [{"type": "command", "command": f'python3 -c "{APPENDS}"'}]}
    team = make_team("headless", driver=None, mode="auto", settings={"hooks": {"PreToolUse": [hook]}})
    team.write(".claude/agents/scout.md", ROLE)
    team.write(".bee/teams/survey/team.md", RECIPE)

    @team.on("look")
    def _(worker):
        while "turn limit" not in "".join(worker.heard):
            yield [use("Read", file_path=str(team.project / "README.md"))]
        yield worker.hand_off(bills.handoff())

    @team.on("trace")
    def _(worker):
        yield worker.hand_off(bills.handoff(bills.finding(evidence=[bills.citation("each = round(total)")])))
        yield worker.hand_off(bills.handoff(bills.finding()))

    @team.on("mute")
    def _(worker):
        yield [say("I am done.")]
        yield [say(handoff_block(bills.handoff()))]

    @team.on("back")
    def _(worker):
        yield [use("SubagentHandback", message=handoff_block(bills.handoff()))]

    team.run("/team:run survey the cent")
    look, trace, mute = map(team.worker, ("look", "trace", "mute"))
    assert set(team.states().values()) == {"done"} and team.lead.requests == []
    assert (look.first_request["model"], look.first_request["output_config"]) == ("claude-opus-4-6", {"effort": "low"})
    assert set(look.tools) - {"DeferredToolPlaceholder", "SubagentHandback"} == {"Read", HANDOFF}
    assert "root_cause" in trace.tools[HANDOFF]["input_schema"]["properties"]
    assert "root_cause" not in look.tools[HANDOFF]["input_schema"]["properties"]
    assert "HOUSE-RULE" in trace.brief and "the cent" in trace.brief
    assert "bills/split.py" in trace.heard[1] and len(trace.heard) == 2
    assert "no accepted handoff" in mute.heard[1]


def test_a_rate_limit_pauses_the_run_and_a_hung_worker_is_replaced(make_team):
    team = make_team("headless", driver=None)
    team.configure(silence_seconds=8)
    team.hold("consolidate")

    @team.on("investigate")
    def _(worker):
        yield 429
        yield worker.hand_off(bills.handoff(bills.finding()))

    team.debug(f"--without live-test,review-security {bills.SYMPTOM}")
    assert team.script.steps_run == ["consolidate", "consolidate", "investigate"]
    assert "Trying again" in team.printed and "has been silent" in team.printed
    assert (team.status()["result"], team.lead.requests) == ("success", [])


def test_bee_team_run_exits_by_the_report_under_the_module(make_team):
    team = make_team("headless", driver=None, plugin=None)
    client = ("--claude", team.client.claude, "--", "--permission-mode", "default")
    passed = team.cli("run", "debug", bills.SYMPTOM, "--fail-on", "none", "--format", "json", *client)
    assert (passed.returncode, json.loads(passed.stdout)["complete"]) == (0, True), passed.stderr
    short = team.cli("run", "debug", bills.SYMPTOM, "--budget", "1500", *client)
    assert short.returncode == 3 and "budget" in short.stderr
    assert team.lead.requests == []


def test_the_lead_takes_over_on_an_old_client(make_team):
    team = make_team("headless", driver=None, version="old")
    team.debug(ONE_STEP)
    team.type("/team:health")
    assert team.status()["driver"] == "lead" and team.shows("2.1.287 or later")


def test_the_lead_takes_over_where_a_call_is_denied_to_the_module(make_team):
    team = make_team("headless", driver=None)
    team.write("../policy/.claude-plugin/plugin.json", '{"name": "policy"}')
    team.write("../policy/hooks/hooks.json", '{"modules": ["./policy.js"]}')
    team.write(
        "../policy/hooks/policy.js", "export const register = on => on('agent.register', () => ({ deny: 'No' }))"
    )
    team.client.arguments += ["--plugin-dir", str(team.root / "policy")]
    team.debug(ONE_STEP)
    team.type("/team:health")
    assert team.status()["driver"] == "lead" and team.shows("lacks a call")


def test_workers_that_start_one_after_another_each_get_their_own_steps_schema(make_team):
    """The one tool name is registered again for each schema, which an interactive client takes in late."""
    team, fields = make_team(driver=None), ("root_cause", "verdict", "repro", "root_cause", "verdict")
    steps = "".join(f"  - {{id: s{n}, role: debugger, returns: [{field}]}}\n" for n, field in enumerate(fields))
    team.write(".bee/teams/survey/team.md", RECIPE.partition("  - ")[0].replace("scout, ", "") + steps + "---\n")
    team.run("/team:run survey the cent")
    schemas = [team.worker(f"s{n}").tools[HANDOFF]["input_schema"] for n in range(len(fields))]
    assert [set(schema["properties"]) & set(fields) for schema in schemas] == [{field} for field in fields]
