"""Projects in which writing CLAUDE.md would break a link or hide the user's instructions."""

import subprocess

import pytest

import bridge
from bridge import block

SKILLS = "Test first."


@pytest.fixture
def project(tmp_path):
    (tmp_path / "work/hive").mkdir(parents=True)
    return tmp_path / "work/hive"


def write(project, path, text="Use whole cents.\n"):
    (project / path).parent.mkdir(parents=True, exist_ok=True)
    (project / path).write_text(text)
    return (project / path).resolve()


def git(folder, *words):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    return subprocess.check_output(["git", *identity, *words], cwd=folder, text=True)


def clone_with_link(project, link, target, symlinks):
    (project / link).parent.mkdir(exist_ok=True)
    (project / link).symlink_to(target)
    write(project, "AGENTS.md")
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Link"]):
        git(project, *words)
    git(project.parent, "clone", "-q", "-c", f"core.symlinks={symlinks}", project, "clone")
    return project.with_name("clone")


@pytest.mark.parametrize(
    ("link", "target"), [("CLAUDE.md", "AGENTS.md"), ("CLAUDE.md", "gone.md"), ("app/CLAUDE.md", "../AGENTS.md")]
)
def test_a_link_that_was_checked_out_as_text_is_left_alone(project, link, target):
    clone = clone_with_link(project, link, target, "false")
    with pytest.raises(bridge.Unsuitable, match="checked out as a text file"):
        bridge.write((clone / link).parent, SKILLS)
    assert not git(clone, "status", "--porcelain")


def test_a_link_as_text_is_known_without_a_repository(project):
    write(project, "docs/rules.md")
    write(project, "CLAUDE.md", "docs/rules.md")
    with pytest.raises(bridge.Unsuitable, match="checked out as a text file"):
        bridge.write(project, SKILLS)


def test_a_block_that_was_added_to_a_link_as_text_can_be_taken_out(project):
    clone = clone_with_link(project, "CLAUDE.md", "AGENTS.md", "false")
    parts = block.append("AGENTS.md", SKILLS)
    write(clone, "CLAUDE.md", parts.before + parts.block + parts.after)
    assert bridge.remove(clone)
    assert not git(clone, "status", "--porcelain")


def test_a_link_that_the_user_replaced_with_a_file_gets_the_block(project):
    clone = clone_with_link(project, "CLAUDE.md", "AGENTS.md", "true")
    (clone / "CLAUDE.md").unlink()
    write(clone, "CLAUDE.md")
    assert bridge.write(clone, SKILLS).changed


@pytest.mark.parametrize("existing", [None, "", "<!-- To do -->\n"])
@pytest.mark.parametrize("folder", [".claude", "..", "../../.claude", "api", "web/a b/c", "api/.claude"])
def test_no_file_is_written_that_would_hide_an_agents_md(project, folder, existing):
    rules, file = write(project, f"{folder}/AGENTS.md"), bridge.target(project)
    if existing is not None:
        file.write_text(existing)
    with pytest.raises(bridge.Unsuitable) as refusal:
        bridge.write(project, SKILLS)
    assert str(rules) in str(refusal.value)
    assert (file.read_text() if file.exists() else None) == existing


@pytest.mark.parametrize(
    "paths",
    [
        ["AGENTS.md"],
        ["node_modules/x/AGENTS.md", ".venv/lib/site-packages/x/AGENTS.md", ".claude/worktrees/a/AGENTS.md"],
        ["api/AGENTS.md", "api/CLAUDE.md"],
        ["api/AGENTS.md", "CLAUDE.md"],
        ["api/AGENTS.md", ".claude/CLAUDE.md"],
    ],
)
def test_the_block_is_written_where_the_model_loses_nothing(project, paths):
    for path in paths:
        write(project, path)
    assert bridge.write(project, SKILLS).changed
    assert bridge.hidden(project) == []


def test_an_agents_md_that_came_after_our_file_is_named_as_hidden(project):
    bridge.write(project, SKILLS)
    later = [write(project, "AGENTS.md"), write(project, "api/AGENTS.md")]
    assert bridge.hidden(project) == later
