import json

import pytest

from beeteam.catalog import skills, sources


def write(path, text="---\nname: a\n---\nText.\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def theirs(found):
    return [(source.path, source.origin, source.trusted) for source in found if source.origin != "built-in"]


@pytest.mark.parametrize(
    ("find", "mission", "own", "claude"),
    [
        (sources.role_files, "roles/a.md", "agents/deep/a.md", "agents/a.md"),
        (sources.recipe_files, "teams/a/team.md", "teams/a/TEAM.md", "teams/a.json"),
    ],
)
def test_files_come_in_the_order_of_precedence(desk, find, mission, own, claude):
    expected = [
        (write(desk.root / "orchestrator" / mission), "mission", True),
        *((write(desk.home / folder / own), "global", True) for folder in (".bee", ".bnerd")),
        *((write(desk.project / folder / own), "project", False) for folder in (".bee", ".bnerd")),
        (write(desk.project / ".claude" / claude), "project", False),
    ]
    assert find(desk.project)[0].origin == "built-in"
    assert theirs(find(desk.project)) == expected


@pytest.mark.parametrize("named", ["../mission", "../mission/orchestrator/", "~/../mission"])
def test_a_mission_repo_that_the_project_names_is_not_trusted(desk, named):
    role = write(desk.root / "mission/orchestrator/roles/a.md")
    write(desk.project / ".bee/config.json", json.dumps({"agent_teams": {"mission_repo": named}}))
    assert sources.mission_repo(desk.project) == desk.root / "mission"
    assert theirs(sources.role_files(desk.project)) == [(role, "mission", False)]


def test_a_mission_repo_in_the_project_is_found_despite_a_broken_config_and_not_trusted(desk):
    role = write(desk.project / "orchestrator/roles/a.md")
    write(desk.project / ".bee/config.json", "{")
    assert theirs(sources.role_files(desk.project)) == [(role, "mission", False)]


def test_no_file_comes_twice_from_the_home_folder_or_a_loop_of_links(desk):
    role = write(desk.home / ".bee/agents/a.md")
    (role.parent / "loop").symlink_to(role.parent)
    assert theirs(sources.role_files(desk.home)) == [(role, "global", True)]


@pytest.mark.parametrize("name", ["review", "team:review", "review-standards"])
def test_a_project_cannot_replace_the_plugins_skill(desk, name):
    write(desk.project / ".claude/skills/review/SKILL.md")
    assert skills.built_in(name)
    assert skills.find_skill(desk.project, name).path == skills.PLUGIN_ROOT / "skills/review/SKILL.md"


def test_the_users_skill_wins_over_the_projects(desk):
    write(desk.project / ".claude/skills/style/SKILL.md", "No frontmatter.")
    assert skills.find_skill(desk.project, "style").body == "No frontmatter."
    own = write(desk.home / ".claude/skills/style/SKILL.md")
    assert skills.find_skill(desk.project, "style").path == own


def test_no_skill_is_read_from_outside_the_project(desk):
    outside = write(desk.root / "outside/SKILL.md").parent
    (desk.project / ".bee/skills").mkdir()
    (desk.project / ".bee/skills/linked").symlink_to(outside)
    for name in ("linked", "../../../outside", str(outside), "absent"):
        assert skills.find_skill(desk.project, name) is None
