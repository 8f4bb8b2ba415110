"""What Claude Code leaves in a project is not the user's change."""

import pytest
from projects import sh, write

from beeteam.errors import Refusal
from beeteam.repo import tree
from beeteam.repo.scope import shares, targets
from beeteam.repo.scope.comparison import Comparison

OWN = {"new.py": "x = 1\n", ".gitkeep": "", ".zshrc": "export A=1\n", "pkg/__init__.py": ""}


def leave_files(folder):
    write(folder, {".bashrc": "", "web/.mcp.json": "", ".claude/agents": "", ".newer": ""})
    write(folder, {".claude/settings.local.json": "{}", ".claude/worktrees/plain/a.py": "x"})
    sh(folder, "chmod a-w .newer")


@pytest.fixture
def littered(project):
    project.commit({".profile": "tracked"})
    project.sh("git worktree add -q .claude/worktrees/other")
    leave_files(project.root)
    return project


def test_snapshots_and_the_list_of_changed_files_have_only_the_users_files(littered):
    before = littered.snapshots.take()
    assert tree.stamps(littered.root) == {} and littered.snapshots.read(before, ".bashrc") is None
    littered.write({**OWN, ".profile": ""})
    assert sorted(tree.stamps(littered.root)) == sorted([*OWN, ".profile"])
    assert littered.snapshots.changed(before, littered.snapshots.take()) == sorted([*OWN, ".profile"])


def test_a_review_and_an_audit_read_only_the_users_files(littered, tmp_path):
    assert not any(path.startswith((".claude", ".bashrc")) for path in shares._project_files(littered.root))
    with pytest.raises(Refusal, match="no working changes"):
        targets.find(littered.root, "", cwd=littered.root, committed=False)
    littered.write(OWN)
    comparison = Comparison(littered.root, tmp_path / "scratch")
    now, unread = comparison.working_tree()
    assert ([change.path for change in comparison.changes("HEAD", now)], unread) == (sorted(OWN), {})


def test_a_patch_has_none_of_them(project):
    before = project.snapshots.take()
    leave_files(project.copy().path)
    write(project.latest.path, {"new.py": "x = 1\n"})
    assert project.snapshots.changed(before, project.work().snapshot) == ["new.py"]
