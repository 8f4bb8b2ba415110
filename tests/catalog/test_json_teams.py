import json

import jsonschema
import pytest
from shelf import BOSS, HAND, asked, found, json_team, plan, role, write

from beeteam.catalog.schemas import schemas

SHELVERS = {
    "name": "shelvers",
    "version": 1,
    "topology": "map-reduce",
    "members": [
        {"name": "Head Shelver", "role": "leader", "description": "Splits the stacks.", "tools": ["Read", "Ladder"]},
        {"name": "sorter", "role": "worker", "description": "Sorts.", "tools": ["Grep", "Ladder"], "shift": "early"},
        {"name": "mender", "role": "Mends spines", "prompt": "Mend.", "tools": "Read, Edit", "shift": "late"},
    ],
}


def test_a_team_in_a_folder_of_its_own_with_described_members_runs(desk):
    path = write(desk.project / ".claude/teams/shelvers/config.json", json.dumps(SHELVERS))
    made = plan(desk, "shelvers")
    assert made.coordinator == "Head Shelver"
    assert [one.tools for one in made.roles.values()] == [["Read"], ["Grep"], ["Read", "Edit"]]
    assert made.roles["sorter"].prompt == "Sorts."
    fields, tool = found(desk, "warnings", "schema", str(path.parent)).splitlines()
    assert '"version", "shift", "role" are unknown' in fields and '"Ladder" is not known' in tool
    jsonschema.validate(SHELVERS, schemas()["team"])
    desk.start("Tidy up.", recipe="shelvers")
    assert desk.states()["plan"] == "ready"


@pytest.mark.parametrize(
    ("fields", "tools"),
    [
        ({}, None),
        ({"tools": []}, []),
        ({"tools": ["Ladder"]}, []),
        ({"tools": "*"}, None),
        ({"Tools": "read, Bash(git log:*)"}, ["Read", "Bash(git log:*)"]),
        ({"tools": ["Read"], "mcpTools": ["wiki"]}, ["Read"]),
        ({"allowed-tools": ["Read"]}, ["Read"]),
        ({"tools": ["Read", "Write"], "disallowedTools": ["Write"]}, ["Read"]),
    ],
)
def test_a_members_tools_are_honoured(desk, fields, tools):
    json_team(desk, BOSS, {**HAND, **fields})
    assert plan(desk).roles["hand"].tools == tools
    assert "remove" not in desk.cli("validate", "crew").out.lower()


def test_what_a_role_forbids_stays_forbidden_to_its_member(desk):
    role(desk, "hand", tools="Read, Bash", disallowedTools="Write")
    json_team(desk, BOSS, {**HAND, "tools": ["Grep", "Write"]})
    assert plan(desk).roles["hand"].tools == ["Grep"]


def test_a_member_sets_its_model_effort_and_turns(desk):
    role(desk, "boss", model="opus")
    hand = {**HAND, "model": "claude-haiku-4-5", "effort": "LOW", "maxTurns": 4, "color": None}
    json_team(desk, {**BOSS, "model": "gpt-4"}, hand, topology="Pipeline")
    boss, hand = plan(desk).roles.values()
    assert (hand.model, hand.model_id, hand.effort, hand.max_turns) == ("haiku", "claude-haiku-4-5", "low", 4)
    assert boss.model == "opus" and '"gpt-4" is not known' in found(desk, "warnings", "schema")


def test_an_unknown_field_warns_with_its_line_and_its_near_miss(desk):
    path = json_team(desk, BOSS, {**HAND, "promt": "x"})
    assert asked(desk, "validate", "crew")["errors"] == []
    expected = f'{path}:12: the field "promt" is unknown, and ignored. Did you mean "prompt"?'
    assert found(desk, "warnings", "schema").startswith(expected)


def test_the_remedy_for_shared_tools_is_one_that_json_has(desk):
    json_team(desk)
    assert found(desk, "warnings", "tool-overlap").endswith('"tools" of each member that only reads.')


def test_one_role_may_have_several_parts(desk):
    role(desk, "scribe")
    parts = [{"name": "scribe", "description": part} for part in ("Drafts.", "Edits.", "Prints.")]
    json_team(desk, *parts, leadAgentId="scribe")
    made = plan(desk)
    assert (made.coordinator, made.assignable) == ("scribe", ["scribe-2", "scribe-3"])
    assert (made.roles["scribe-3"].description, made.roles["scribe-3"].prompt) == ("Prints.", "Do it well.")
    json_team(desk, *parts, parts[1], leadAgentId="scribe")
    assert "two members" in found(desk, "errors", "members")
