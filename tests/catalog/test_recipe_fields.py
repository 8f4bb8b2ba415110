import dataclasses
import json

import pytest
from lab.client import CHECKOUT
from shelf import asked, found, plan, recipe, role, skill, write

from beeteam.catalog.models import GateFile, MemberFile, RecipeFile, StepFile, TeamFile
from beeteam.catalog.roles import RoleFile
from beeteam.catalog.schemas import schemas
from beeteam.run.recipe import Gate, ResolvedRecipe, Step
from beeteam.run.stored import dump, load

SURVEY = {"id": "survey", "role": "architect", "returns": ["assignments"]}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("title", "Done"),
        ("task_name", "symptom"),
        ("needs_branch", True),
        ("read_only", True),
        ("about", "changes"),
        ("plan_approval", True),
        ("repos", ["api", "web"]),
        ("on_demand", ["reviewer"]),
        ("lead", "architect"),
    ],
)
def test_a_recipe_field_reaches_the_plan(desk, field, value):
    recipe(desk, **{field: value})
    made = plan(desk)
    assert dump(made)[field] == value
    assert (made.name, made.contract) == ("crew", "The contract.")
    assert load(ResolvedRecipe, json.loads(json.dumps(dump(made)))) == made


def test_every_step_field_reaches_the_plan(desk):
    step = {
        "id": "mend",
        "role": "reviewer",
        "do": "Mend.",
        "after": ["survey"],
        "when": {"all": [{"not": {"flag": "a"}}, {"any": [{"mentions": ["slow"], "confirm": "performance"}]}]},
        "skip_reason": "no need",
        "returns": ["findings"],
        "report": True,
        "scratch": True,
        "each": "survey",
        "min_workers": 2,
        "max_workers": 3,
        "claim": True,
        "owns": ["src/**"],
        "gates": ["tests"],
    }
    recipe(desk, steps=[SURVEY, step])
    assert plan(desk).steps[1] == load(Step, step)


def test_the_format_has_every_field_of_a_step_and_a_gate():
    assert set(StepFile.names()) == set(dump(Step("a"))) - {"judges", "parent", "task", "files", "lane", "over"}
    assert set(GateFile.model_fields) == {field.name for field in dataclasses.fields(Gate)} - {"is_projects"}


def test_a_gate_is_a_mapping_or_a_command(desk):
    full = {"run": "make", "files": ["out"], "review": True, "timeout": 5, "retries": 0}
    recipe(desk, gates={"full": full, "bare": "pytest -q"})
    assert plan(desk).gates == {"full": Gate(**full), "bare": Gate(run="pytest -q")}


def test_lists_may_be_comma_strings(desk):
    step = {"id": "mend", "each": "survey", "gates": "tests, lint", "when": {"mentions": "time out, slow"}}
    recipe(desk, roles="architect, team:reviewer", steps=[SURVEY, step], lead=None)
    made = plan(desk)
    assert list(made.roles) == ["architect", "reviewer"]
    assert (made.steps[1].after, made.steps[1].gates) == (["survey"], ["tests", "lint"])
    assert made.steps[1].when == {"mentions": ["time out", "slow"]}


def test_describe_shows_the_informational_fields(desk):
    recipe(desk, size=3, repos="api", mode="in-process", when_to_use="Before a release.")
    shown = desk.cli("describe", "crew").out
    for line in ("description: A crew.", "size: 3", "repos: api", "mode: in-process", "when to use: Before a release."):
        assert line in shown
    assert "coordinator hint: (built-in)" in shown
    assert "after plan; one for each of plan" in shown
    assert "estimate: " in shown
    recipe(desk, lead="architect")
    assert "coordinator hint: architect" in desk.cli("describe", "crew").out


def test_describe_shows_a_role(desk):
    role(desk, "scout", tools="Read, Grep")
    assert "tools: Read, Grep" in desk.cli("describe", "scout").out


def test_the_workspace_starts_at_the_mission_repo(desk):
    (desk.root / "api").mkdir()
    recipe(desk, desk.root / "orchestrator", workspace="api")
    assert plan(desk).workspace == str(desk.root / "api")


def test_a_workspace_outside_must_be_a_checkout(desk):
    recipe(desk, workspace="../other")
    assert "is not a folder" in found(desk, "errors", "schema")
    (desk.root / "other").mkdir()
    assert "outside the project" in found(desk, "errors", "schema")
    (desk.root / "other/.git").mkdir()
    assert plan(desk).workspace == str(desk.root / "other")


def test_every_role_field_reaches_the_plan(desk):
    same = {"reviewer": True, "subagents": True, "color": "red", "model": "haiku", "permission": {"deny": ["WebFetch"]}}
    role(desk, "scout", tools="Read, Write", disallowedTools="Write", permissionMode="plan", hooks={"a": 1}, **same)
    role(desk, "server", mcpServers=["x"])
    recipe(desk, roles=["scout", "server"])
    scout = plan(desk).roles["scout"]
    assert {field: getattr(scout, field) for field in same} == same
    assert (scout.description, scout.prompt, scout.tools, scout.plans) == ("A role.", "Do it well.", ["Read"], True)
    assert found(desk, "warnings", "schema").count("is ignored") == 2


def test_a_roles_skills_are_in_the_plan(desk):
    skill(desk, "style", "Short lines.")
    role(desk, "scout", skills=["core", "style", "lost"])
    recipe(desk, roles=["scout", "reviewer"])
    assert plan(desk).role_skills == {"style": "Short lines."}
    assert '"lost"' in found(desk, "warnings", "schema")


def test_the_config_overrides_a_roles_model_and_effort(desk):
    role(desk, "scout", model="claude-sonnet-4-5", effort="low", maxTurns=3)
    recipe(desk, roles=["scout", "reviewer"])

    def with_config(**roles):
        write(desk.project / ".bee/config.json", json.dumps({"agent_teams": {"roles": roles}}))
        scout = plan(desk).roles["scout"]
        return scout.model, scout.model_id, scout.effort, scout.max_turns

    assert with_config() == ("sonnet", "claude-sonnet-4-5", "low", 3)
    assert asked(desk, "validate", "crew")["warnings"] == []
    assert with_config(scout={"effort": "max"}) == ("sonnet", "claude-sonnet-4-5", "max", 3)
    assert with_config(scout={"model": "inherit"}) == ("", "", "low", 3)
    assert with_config(scout={"model": "opsu"})[0] == "sonnet"
    assert 'Did you mean "opus"?' in plan(desk).notices[0]
    with_config(debugger={"model": "claude-haiku-4-5"}, scuot={"effort": "low"})
    assert plan(desk, "team:debug").roles["debugger"].model_id == "claude-haiku-4-5"
    (warning,) = asked(desk, "list")["warnings"]
    assert 'Did you mean "scout"?' in warning


def test_a_run_is_told_of_ignored_fields_but_not_of_bookkeeping(desk):
    role(desk, "scout", isolation="worktree", version=2)
    recipe(desk, roles=["scout"])
    (notice,) = plan(desk).notices
    assert "isolation is ignored" in notice
    assert '"version" is unknown' in found(desk, "warnings", "schema")


def test_the_manual_has_every_field():
    manual = (CHECKOUT / "docs/recipes.md").read_text()
    for model in (RecipeFile, StepFile, GateFile, RoleFile, TeamFile, MemberFile):
        assert [name for name, field in model.model_fields.items() if f"`{field.alias or name}`" not in manual] == []


@pytest.mark.parametrize("name", ["recipe", "role", "team"])
def test_the_published_schema_is_current(name):
    published = json.loads((CHECKOUT / f"schemas/{name}.schema.json").read_text())
    assert published == schemas()[name], "Run scripts/write-schemas"


def test_the_starter_validates_and_overwrites_nothing(desk):
    assert desk.cli("new", "2024").code == 0
    assert asked(desk, "validate", "2024") == {"errors": [], "warnings": []}
    path = write(desk.project / ".bee/teams/2024/team.md", "mine")
    assert [desk.cli("new", name).code for name in ("2024", "debug", "../up")] == [1, 1, 1]
    assert path.read_text() == "mine"
