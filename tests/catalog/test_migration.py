import shutil
from pathlib import Path

import pytest

from beeteam.catalog.migration import migrate
from beeteam.catalog.roles import read_role

AGENTS = Path(__file__).parent / "agents"


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"tools:  [Read, 'Grep']  # few", b"tools:  Read, Grep  # few"),
        (b"tools:\n- Read\n- Grep\n\nmodel: opus", b"tools: Read, Grep\n\nmodel: opus"),
        (b"tools: # a\n  - Read # b\n  # c\n  - Grep", b"tools: Read, Grep # a\n  # b\n  # c"),
        (b"tools: [\n  Read,\n  Grep\n]", b"tools: Read, Grep"),
        (b"tools: [Bash(git log:*, git diff:*)]", b"tools: Bash(git log:*, git diff:*)"),
        (b"tools: ['*']", b'tools: "*"'),
        (b"tools: ['Bash(echo #1)']", b'tools: "Bash(echo #1)"'),
        (b"tools: []", b"tools: []"),
    ],
)
def test_only_the_list_changes_and_only_once(tmp_path, before, after, newline):
    def file(tools):
        return (b"\xef\xbb\xbf---\ndescription: a: caf\xe9\n" + tools + b"\n---\ntools: [Body]").replace(b"\n", newline)

    path = tmp_path / "a.md"
    path.write_bytes(file(before))
    role = read_role(path).role
    assert migrate(path) == (before != after)
    assert path.read_bytes() == file(after)
    assert read_role(path).role == role
    assert not migrate(path)


def test_check_changes_nothing_and_fails_until_the_files_are_migrated(desk):
    folder = shutil.copytree(AGENTS, desk.project / ".claude/agents")
    assert desk.cli("migrate", "--check").code == 1
    assert (folder / "flow-tools.md").read_bytes() == (AGENTS / "flow-tools.md").read_bytes()
    assert "2 of 12 files changed." in desk.cli("migrate").out
    assert desk.cli("migrate", "--check").code == 0


def test_a_broken_file_never_stops_the_others(desk):
    folder = shutil.copytree(AGENTS, desk.project / "mine")
    (folder / "a.md").write_text("---\ntools: [Read\n---\n")
    (folder / "b.md").write_text("---\ntools: &t [Read]\nother: *t\n---\n")
    done = desk.cli("migrate", "absent.md", "mine")
    assert done.code == 1
    assert all(place in done.err for place in ("absent.md:1:", "a.md:2:", "b.md:2:"))
    assert "tools: Read, Grep\n" in (folder / "flow-tools.md").read_text()


def test_a_file_outside_the_project_is_migrated_only_when_named(desk):
    shared = shutil.copytree(AGENTS, desk.root / "shared")
    (desk.project / ".bee/agents").symlink_to(shared)
    assert "0 of 0 files changed." in desk.cli("migrate").out
    assert "2 of 12 files changed." in desk.cli("migrate", ".bee/agents").out
