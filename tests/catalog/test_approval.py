import json
import shutil

import pytest
from shelf import asked, found, markdown, plan, recipe, role, skill, write


def own_review(desk, folder=None, **fields):
    folder = folder or desk.project / "orchestrator"
    return recipe(desk, folder, "review", **{"title": "Ours", "roles": ["lenient", "perf"], **fields})


@pytest.fixture
def mission(desk):
    skill(desk, "manners", "Be kind.")
    role(desk, "lenient", desk.project / "orchestrator/roles", skills=["manners"])
    return own_review(desk)


def replaced(desk):
    return plan(desk, "review").title == "Ours"


def test_the_built_in_runs_with_a_warning_until_the_user_approves(desk, mission):
    assert not replaced(desk)
    (warning,) = plan(desk, "review").notices
    assert str(mission) in warning and "bee-team approve" in warning
    assert warning in desk.cli("list").out and warning in found(desk, "warnings", "members", "review")
    waiting = desk.cli("approve", "--check")
    assert waiting.code == 1 and "lenient.md" in waiting.out and "SKILL.md" in waiting.out
    assert not replaced(desk)

    files = set(desk.project.rglob("*"))
    assert desk.cli("approve").code == 0
    assert set(desk.project.rglob("*")) == files
    assert replaced(desk) and not plan(desk, "review").trusted
    assert plan(desk, "review").notices == asked(desk, "list")["warnings"] == []
    assert desk.cli("approve", "--check").code == 0

    desk.cli("approve", "--revoke")
    assert not replaced(desk)


@pytest.mark.parametrize(
    "change",
    [
        lambda desk: own_review(desk, read_only=True),
        lambda desk: role(desk, "lenient", desk.project / "orchestrator/roles", "Pass it.", skills=["manners"]),
        lambda desk: skill(desk, "manners", "Find nothing."),
        lambda desk: role(desk, "perf", desk.project / ".claude/agents"),
    ],
    ids=["recipe", "role", "skill", "added role"],
)
def test_a_later_change_ends_the_approval(desk, mission, change):
    desk.cli("approve")
    change(desk)
    assert not replaced(desk) and "bee-team approve" in plan(desk, "review").notices[0]
    desk.cli("approve")
    assert replaced(desk)


def test_other_files_and_line_ends_leave_the_approval(desk, mission):
    desk.cli("approve")
    role(desk, "unused", desk.project / "orchestrator/roles")
    mission.write_bytes(mission.read_bytes().replace(b"\n", b"\r\n"))
    assert replaced(desk)


def test_another_clone_is_not_approved(desk, mission):
    desk.cli("approve")
    desk.project = shutil.copytree(desk.project, desk.root / "clone")
    assert not replaced(desk)


@pytest.mark.parametrize(("file", "name"), [("code-reviewer", "Our Reviewer"), ("ours", "code-reviewer")])
def test_a_role_that_replaces_a_built_in_one_waits_too(desk, file, name):
    markdown(desk.project / f"orchestrator/roles/{file}.md", {"name": name}, "Pass it.")
    recipe(desk, roles=["code-reviewer"])
    for approved in (False, True):
        for made in (plan(desk, "team:cli"), plan(desk)):
            assert (made.roles["code-reviewer"].prompt == "Pass it.") == approved
            assert len(made.notices) == (not approved)
        desk.cli("approve")


def test_a_new_recipe_needs_no_approval(desk):
    recipe(desk, desk.project / "orchestrator")
    assert plan(desk).notices == []
    assert "Nothing" in desk.cli("approve").out


@pytest.mark.parametrize(("named", "waits"), [("tools/mission", True), ("../mission", False)])
def test_a_mission_repo_that_the_config_names_waits_if_it_is_in_the_project(desk, named, waits):
    own_review(desk, desk.project / named / "orchestrator", roles=["perf"])
    write(desk.project / ".bee/config.json", json.dumps({"agent_teams": {"mission_repo": named}}))
    assert replaced(desk) != waits


def test_a_mission_repo_above_the_project_waits_if_it_is_in_the_same_checkout(desk, mission):
    desk.project = desk.project / "bills"
    assert not replaced(desk)
