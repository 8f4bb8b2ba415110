import pytest
from shelf import BOSS, HAND, asked, found, json_team, plan, recipe, role, skill, write

from beeteam.errors import Refusal


def step(name="a", **fields):
    return {"id": name, "role": "architect", **fields}


@pytest.mark.parametrize(
    ("fields", "check", "words"),
    [
        ({"description": None}, "schema", '"description" is required'),
        ({"roles": 5}, "schema", "valid list"),
        ({"size": [1]}, "schema", "size: "),
        ({"mode": "tmux"}, "schema", "in-process"),
        ({"topology": "star"}, "schema", "swarm"),
        ({"gates": {"empty": {}}}, "schema", "needs run, files or review"),
        ({"steps": [step(aftr=["b"])]}, "schema", 'Did you mean "after"?'),
        ({"steps": [step(parent="b")]}, "schema", "is unknown"),
        ({"steps": [step("probe")]}, "schema", "kept for the skill probe"),
        ({"steps": [step("a b")]}, "schema", "letters, digits"),
        ({"steps": [step(), step()]}, "schema", "two steps"),
        ({"steps": [{"id": "a"}]}, "schema", "role is needed"),
        ({"steps": [step(returns="luck")]}, "schema", "not one of root_cause"),
        ({"steps": [step(when={"any": []})]}, "schema", "exactly one"),
        ({"steps": [step(when={"flag": "a", "confirm": "b"})]}, "schema", "only with mentions"),
        ({"steps": [step(when={"not": {"mention": "a"}})]}, "schema", 'Did you mean "mentions"?'),
        ({"steps": [step(gates="smoke")]}, "schema", "is not defined"),
        ({"roles": ["architect", "reviwer"]}, "members", 'Did you mean "reviewer"?'),
        ({"roles": []}, "members", "at least one"),
        ({"roles": ["perf", "team:perf", "reviewer"]}, "members", "twice"),
        ({"lead": "perf"}, "members", "not one of the roles"),
        ({"on_demand": ["nobody"]}, "members", "not defined"),
        ({"steps": [step(role="perf")]}, "members", "not one of the roles"),
        ({"steps": [step(role="debugger", gates="ok")], "roles": "debugger, perf"}, "members", "only a reviewer"),
        ({"steps": [step(after="b"), step("b", after="a")]}, "topology", "cycle"),
        ({"steps": [step(after="b")]}, "topology", "not a step"),
        ({"steps": [step(), step("b", each="a")]}, "topology", "returns none"),
        ({"steps": [step(each="files")]}, "topology", "about: files"),
    ],
)
def test_an_error_in_a_recipe_blocks_it(desk, fields, check, words):
    path = recipe(desk, **{"gates": {"ok": {"review": True}}, **fields})
    message = found(desk, "errors", check)
    assert message.startswith(f"{path}:") and words in message
    assert desk.cli("validate", "crew").code == 1
    with pytest.raises(Refusal, match=r"team\.md"):
        plan(desk)


@pytest.mark.parametrize(
    ("members", "fields", "check", "words"),
    [
        ([BOSS, HAND], {"topology": "swram"}, "schema", 'Did you mean "swarm"?'),
        ([BOSS, {**HAND, "tool": "Read"}], {}, "schema", 'crew.json:12: the field "members[1].tool" is unknown'),
        ([BOSS, {**HAND, "tools": {"Write": False}}], {}, "schema", "members[1].tools: should be array or string"),
        ([BOSS, {**HAND, "disallowedTools": "Bash(rm"}], {}, "schema", "cannot be read"),
        ([BOSS, {"prompt": "Work."}], {}, "schema", "an agentId or a name"),
        ([BOSS, HAND], {"name": None}, "schema", '"name" is required'),
        ([BOSS, {"name": "nobody", "description": "Works."}], {}, "members", 'a prompt and "tools"'),
        ([BOSS, {**HAND, "agentType": "boss"}], {}, "schema", "specialist"),
        ([BOSS, {**HAND, "planModeRequired": "yes"}], {}, "schema", "boolean"),
        ([BOSS], {}, "members", "at least two"),
        ([BOSS, HAND, HAND], {}, "members", "two members"),
        ([BOSS, {"agentId": "nobody"}], {}, "members", "Give it a prompt"),
        ([BOSS, HAND], {"leadAgentId": "nobody"}, "members", "not one of the members"),
        ([BOSS, {**HAND, "agentType": "leader"}], {}, "topology", "exactly one"),
        ([{**BOSS, "agentType": "worker"}, HAND], {"topology": "swarm"}, "topology", "needs a coordinator"),
        ([{**BOSS, "after": "hand"}, {**HAND, "after": "boss"}], {"topology": "pipeline"}, "topology", "cycle"),
        ([BOSS, {**HAND, "after": "nobody"}], {"topology": "pipeline"}, "topology", "not a member"),
    ],
)
def test_an_error_in_a_json_team_blocks_it(desk, members, fields, check, words):
    json_team(desk, *members, **fields)
    assert words in found(desk, "errors", check)


@pytest.mark.parametrize(
    ("text", "words"),
    [('{\n"name": }', "crew.json:2:"), ("[]", "one JSON object"), ('{"a": 1, "a": 2}', "twice"), ("[" * 9999, ":1:")],
    ids=["syntax", "list", "repeat", "deep"],
)
def test_a_json_file_that_cannot_be_read_says_why(desk, text, words):
    write(desk.project / ".claude/teams/crew.json", text)
    assert words in found(desk, "errors", "schema")


def test_an_unknown_recipe_field_only_warns(desk):
    path = recipe(desk, topolgy="swarm")
    assert found(desk, "warnings", "schema").startswith(f'{path}:7: the field "topolgy" is unknown, and ignored. Did')
    assert desk.cli("validate", str(path)).code == 0


def test_members_that_share_a_writing_tool_are_named(desk):
    role(desk, "one", tools="Edit, Bash(git log:*)")
    role(desk, "two", tools="*")
    recipe(desk, roles="one, two", topology="pipeline")
    assert "one, two share Edit, so" in found(desk, "warnings", "tool-overlap")


@pytest.mark.parametrize(
    "remedy",
    [
        {"copy": True},
        {"read_only": True},
        {"steps": [step(role="one", owns="a/**"), step("b", role="two", owns="b/**")]},
    ],
)
def test_each_remedy_for_shared_tools_ends_the_warning(desk, remedy):
    for name in ("one", "two"):
        role(desk, name, tools="Edit")
    fields = {"roles": "one, two", "steps": [step(role="one"), step("b", role="two")]}
    recipe(desk, **fields)
    assert "give their steps owns, or set copy: true or read_only: true" in found(desk, "warnings", "tool-overlap")
    recipe(desk, **{**fields, **remedy})
    assert found(desk, "warnings", "tool-overlap") == ""


@pytest.mark.parametrize(
    ("rule", "conflicts"),
    [("- **Never** use mocks.", True), ("Do not use mocks in unit tests.", True), ("Never skip unit tests.", False)],
)
def test_opposite_rules_of_two_skills_are_quoted(desk, rule, conflicts):
    for name, text in (("one", "Always use mocks in unit tests."), ("two", rule)):
        skill(desk, name, text)
        role(desk, name, skills=[name])
    recipe(desk, roles="one, two")
    message = found(desk, "warnings", "skill-conflict")
    assert ("Always use mocks" in message and rule.lstrip("- ") in message and "not meanings" in message) == conflicts


def test_a_role_that_does_not_fit_its_part_is_named(desk):
    role(desk, "boss", tools="Write, Edit")
    json_team(desk, BOSS, {**HAND, "agentType": "specialist"})
    message = found(desk, "warnings", "role-coherence")
    assert '"boss" can only write' in message and '"hand" has no skills' in message


def test_every_built_in_validates(desk):
    assert asked(desk, "validate", "--all") == {"errors": [], "warnings": []}
