import dataclasses
from unittest import mock

import pytest
from shelf import asked, found, markdown, plan, recipe, role, write

from beeteam.catalog import index
from beeteam.catalog.listing import listing_text
from beeteam.errors import Refusal


def test_the_first_match_wins_and_a_conflict_names_both_paths(desk):
    loser = recipe(desk)
    assert not plan(desk).trusted
    for folder in (desk.home / ".bnerd", desk.home / ".bee", desk.root / "orchestrator"):
        winner = recipe(desk, folder, title=str(folder))
        assert (plan(desk).title, plan(desk).trusted) == (str(folder), True)
        assert any(str(winner) in warning and str(loser) in warning for warning in asked(desk, "list")["warnings"])


def test_a_project_cannot_take_a_built_in_recipes_name(desk):
    path = recipe(desk, name="debug", title="Mine")
    (warning,) = asked(desk, "list")["warnings"]
    assert plan(desk, "debug") == dataclasses.replace(plan(desk, "team:debug"), notices=[warning])
    assert str(path) in warning and "recipes/teams/debug/team.md" in warning
    recipe(desk, desk.home / ".bee", name="debug", title="Mine")
    assert plan(desk, "debug").title == "Mine" != plan(desk, "team:debug").title


def test_a_built_in_reads_no_file_of_the_users(desk):
    with mock.patch.object(index, "sources", None):
        assert plan(desk, "team:debug").trusted


def test_a_users_role_wins_only_in_users_recipes(desk):
    role(desk, "reviewer", desk.home / ".bee/agents", body="Mine.")
    recipe(desk)
    assert plan(desk).roles["reviewer"].prompt == "Mine." != plan(desk, "debug").roles["reviewer"].prompt


def test_own_roles_takes_global_roles_but_not_the_projects(desk, monkeypatch):
    for name in ("one", "two"):
        role(desk, name, desk.root / "plugin/roles", body="Built in.")
    recipe(desk, desk.root / "plugin", roles="one, two", topology="pipeline", own_roles=True)
    monkeypatch.setattr(index, "_RECIPES", desk.root / "plugin")
    role(desk, "one", desk.home / ".bee/agents", body="Mine.")
    role(desk, "two", body="The project's.")
    assert [one.prompt for one in plan(desk, "team:crew").roles.values()] == ["Mine.", "Built in."]


def test_a_broken_file_hides_nothing(desk):
    broken = write(desk.home / ".bee/teams/crew/team.md", "---\nname: crew\n")
    write(desk.project / ".bee/agents/bad.md", "---\nname: bad\n")
    path = recipe(desk)
    listed = asked(desk, "list")
    assert (listed["recipes"][-1]["name"], listed["recipes"][-1]["source"]) == ("crew", str(path))
    assert len(listed["warnings"]) == 2
    assert plan(desk).name == "crew"
    assert str(broken) in found(desk, "errors", "schema")
    assert "team:debug" in listing_text(desk.project)


def test_a_near_name_is_suggested(desk):
    with pytest.raises(Refusal, match='Did you mean "debug"'):
        plan(desk, "debgu")
    assert 'Did you mean "debug"' in found(desk, "errors", "schema", "debgu")


def test_a_listing_reads_each_role_once(desk):
    for number in range(200):
        role(desk, f"role-{number}")
    with mock.patch.object(index, "read_role", wraps=index.read_role) as reading:
        listed = asked(desk, "list")
    assert reading.call_count == 200 == sum(one["origin"] == "project" for one in listed["roles"])


def test_a_role_is_found_by_its_files_name_and_by_its_display_name(desk):
    markdown(desk.project / ".claude/agents/my-rev.md", {"name": "My Reviewer", "tools": "Grep"})
    for name in ("my-rev", "My Reviewer"):
        recipe(desk, roles=[name], topology="pipeline")
        assert (plan(desk).roles[name].name, plan(desk).roles[name].tools) == (name, ["Grep"])


def test_a_name_wins_over_another_roles_file_name(desk):
    markdown(desk.project / ".bee/agents/scout.md", {"name": "Old Scout"})
    markdown(desk.project / ".bee/agents/v2.md", {"name": "scout"}, "New.")
    assert asked(desk, "describe", "scout")["prompt"] == "New."


def test_the_users_claude_code_agents_come_after_the_projects(desk):
    role(desk, "scout", desk.home / ".claude/agents", body="Mine.")
    assert asked(desk, "describe", "scout")["prompt"] == "Mine."
    role(desk, "scout", desk.project / ".claude/agents", body="Ours.")
    assert asked(desk, "describe", "scout")["prompt"] == "Ours."


def test_a_listing_counts_its_warnings(desk):
    for number in range(40):
        role(desk, f"role-{number}", version=1)
    shown = desk.cli("list").out
    assert "40 warnings" in shown and shown.count("is unknown") == 3
    assert len(asked(desk, "list")["warnings"]) == 40
