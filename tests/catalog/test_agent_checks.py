import pytest
from shelf import asked, found, markdown, recipe, role, write

MINE = "---\nname: mine\ndescription: Mine.\nroles: [scout]\nsteps: [{id: look, role: scout}]\n---\n"


@pytest.mark.parametrize("folder", [".claude/agents", ".claude/agents/nested", "drafts"])
def test_an_agent_file_is_checked_as_an_agent(desk, folder):
    path = role(desk, "scout", desk.project / folder)
    assert asked(desk, "validate", str(path)) == {"errors": [], "warnings": []}
    markdown(path, {"descripton": "Scouts.", "tools": "Raed"})
    errors, warnings = (found(desk, kind, "schema", str(path)) for kind in ("errors", "warnings"))
    assert "Add the line: name: scout" in errors and '"description" is missing' in errors and "roles" not in errors
    assert 'Did you mean "description"?' in warnings and 'Did you mean "Read"?' in warnings


def test_a_role_that_only_teams_use_needs_no_name(desk):
    markdown(desk.project / ".bee/agents/scout.md", {"description": "Scouts."})
    assert desk.cli("validate", "scout").code == 0
    assert '"name" is missing' in found(desk, "warnings", "schema", "scout")


def test_empty_tools_warn_since_the_client_reads_them_as_all(desk):
    role(desk, "scout", desk.project / ".claude/agents", tools=[])
    assert "all tools" in found(desk, "warnings", "schema", "scout")


def test_a_broken_or_misspelt_role_is_named(desk):
    write(desk.project / ".claude/agents/scout.md", "---\nname: scout\n")
    assert "never closed" in found(desk, "errors", "schema", "scout")
    assert 'Did you mean "architect"?' in found(desk, "errors", "schema", "archtect")


def test_a_recipe_under_another_file_name_is_still_a_recipe(desk):
    path = recipe(desk, roles=["nobody"]).rename(desk.project / "crew.md")
    assert "not defined" in found(desk, "errors", "members", str(path))


@pytest.mark.parametrize("what", ["scout", "mine", "--all"])
def test_an_array_of_tools_warns_until_it_is_migrated(desk, what):
    path = desk.project / ".claude/agents/scout.md"
    write(path, "---\nname: scout\ndescription: Scouts.\nTools:\n  - Read\n  - Grep\ncolor: pink\n---\nLook.")
    write(desk.project / ".bee/teams/mine/team.md", MINE)
    warnings = found(desk, "warnings", "schema", what)
    assert "bee-team migrate" in warnings and "color shows only in the pane" in warnings
    desk.cli("migrate")
    assert "migrate" not in found(desk, "warnings", "schema", what)
