from pathlib import Path

import pytest

from beeteam.catalog.problems import Broken
from beeteam.catalog.roles import RoleFile, read_role
from beeteam.catalog.syntax.frontmatter import NotFrontmatter

AGENTS = Path(__file__).parent / "agents"
HISTORY = ["Bash(git log:*)", "Bash(git diff:*)"]


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "scout.md").write_text(f"---\n{text}\n---\nLook around.\n")
        return read_role(tmp_path / "scout.md")

    return read


@pytest.mark.parametrize(
    ("file", "tools"),
    {
        "comma-tools": ["Read", "Grep", "Bash"],
        "flow-tools": ["Read", "Grep"],
        "list-tools": ["Read", "Glob"],
        "space-tools": ["Read", "Grep", "Glob"],
        "scoped-tools": ["Read", *HISTORY, "mcp__wiki__search"],
        "star-tools": None,
        "colon-description": None,
        "Other File Name": None,
        "windows": ["Read", "Grep"],
        "no-tools": [],
        "multiline-examples": ["Read", "Edit"],
    }.items(),
)
def test_agent_files_as_people_write_them(file, tools):
    entry = read_role(AGENTS / f"{file}.md")
    assert entry.role.tools == tools
    assert len(entry.warnings) == ("version" in entry.document.fields)


def test_a_readme_is_no_role():
    with pytest.raises(NotFrontmatter):
        read_role(AGENTS / "README.md")


def test_name(read):
    assert read_role(AGENTS / "Other File Name.md").role.name == "named-inside"
    assert [read(text).role.name for text in ("", "name: no", "name: 404")] == ["scout", "no", "404"]


def test_description_color_and_prompt(read):
    role = read("description: Scouts.\ncolor: green").role
    assert (role.description, role.color, role.prompt) == ("Scouts.", "green", "Look around.")


@pytest.mark.parametrize(
    ("value", "tools"),
    [
        ("read, TASK, Read", ["Read", "Agent"]),
        ("[Bash(git log:*, git diff:*)]", HISTORY),
        ("Bash (git log:*, git diff:*)", HISTORY),
        ("Read(src/{a,b}/**) Bash(*)", ["Read(src/{a,b}/**)", "Bash"]),
        ("['*']", None),
        ("", []),
        ("''", []),
        ("Bash(git log", []),
    ],
)
def test_tools(read, value, tools):
    assert read(f"tools: {value}").role.tools == tools


def test_unknown_tools_are_dropped_and_never_leave_all(read):
    entry = read("tools:\n  - Grepp")
    assert entry.role.tools == []
    assert entry.warnings[0].message.endswith(':3: the tool "Grepp" is not known, and is dropped. Did you mean "Grep"?')


def test_disallowed_tools(read):
    role = read("tools: Bash, Edit(a), mcp__wiki__put\ndisallowed-tools: edit, Bash(rm:*), mcp__wiki").role
    assert (role.tools, role.disallowed) == (["Bash"], ["Edit", "Bash(rm:*)", "mcp__wiki"])
    assert read("disallowedTools: Write").role.tools is None
    assert read("disallowedTools: *").role.tools == []


@pytest.mark.parametrize(
    ("value", "family", "full_id", "warnings"),
    [
        ("Opus", "opus", False, 0),
        ("inherit", "", False, 0),
        ("claude-sonnet-4-5", "sonnet", True, 0),
        ("us.anthropic.claude-3-5-haiku-20241022-v1:0", "haiku", True, 0),
        ("opus[1m]", "opus", True, 0),
        ("gpt-4", "", False, 1),
    ],
)
def test_model(read, value, family, full_id, warnings):
    entry = read(f"model: {value}")
    assert (entry.role.model, entry.role.model_id, len(entry.warnings)) == (family, value * full_id, warnings)


def test_effort_and_max_turns(read):
    entry = read("effort: High\nmax_turns: '12'")
    assert (entry.role.effort, entry.role.max_turns, entry.warnings) == ("high", 12, [])
    entry = read("effort: hihg\nmaxTurns: 0")
    assert (entry.role.effort, entry.role.max_turns, len(entry.warnings)) == ("", 0, 2)
    assert 'Did you mean "high"?' in entry.warnings[0].message


def test_skills(read):
    assert read("skills: a, b").role.skills == read("skills: [a, b]").role.skills == ["a", "b"]


def test_permission_mode(read):
    assert read("permissionMode: plan").role.plans
    assert not read("permissionMode: bypassPermissions").role.plans
    assert read("permissionMode: plann").warnings


@pytest.mark.parametrize("key", ["reviewer", "subagents"])
def test_reviewer_and_subagents(read, key):
    values = [getattr(read(f"{key}: {value}").role, key) for value in ("true", "yes", "no", "", "[a]")]
    assert values == [True, True, False, False, False]
    assert read(f"{key}: maybe").warnings


def test_permission(read):
    entry = read("permission:\n  allow: Read\n  Ask: [Edit]\n  deny:\n    - Bash(git push:*)\n  never: [Write]")
    assert entry.role.permission == {"allow": ["Read"], "ask": ["Edit"], "deny": ["Bash(git push:*)"]}
    assert [warning.line for warning in entry.warnings] == [7]


@pytest.mark.parametrize(
    "text", ["mcpServers: [a]", "hooks: {Stop: []}", "isolation: worktree", "memory: user", "permissionMode: auto"]
)
def test_a_field_that_is_not_honoured_warns(read, text):
    (warning,) = read(text).warnings
    assert text.partition(":")[0] in warning.cause and warning.notice


def test_unknown_fields_share_one_warning(read):
    (warning,) = read("version: 2\nallowed-tools: Read\nmodle: opus").warnings
    assert '"version", "allowed-tools", "modle" are unknown' in warning.cause
    assert '"tools" for "allowed-tools"' in warning.remedy and '"model" for "modle"' in warning.remedy


@pytest.mark.parametrize(
    "text", ["tools: {write: false}", "permission: [Bash]", "disallowedTools: Bash(rm", "tools: Read\nTools: Bash"]
)
def test_a_limit_that_cannot_be_read_is_an_error(read, text):
    with pytest.raises(Broken):
        read(text)


def test_the_schema_describes_every_field():
    assert all(field["description"] for field in RoleFile.model_json_schema()["properties"].values())
