import ast
import json
import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lab.client import CHECKOUT

import bridge
from beeteam.catalog.skills import all_excerpts, probe_line

START = "<!-- BEE-SKILLS-BRIDGE-START — auto-managed, do not edit by hand -->"
END = "<!-- BEE-SKILLS-BRIDGE-END -->"
OLD = "### From skills/core/SKILL.md\n\n```text\nOLD RULE\n```"
NEW = OLD.replace("OLD", "NEW")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "hive").mkdir()
    return tmp_path / "hive"


@pytest.fixture
def file(project):
    return bridge.target(project)


def text_of(file):
    return file.read_bytes().decode()


def outline(file):
    """The file's exact text, with the last block cut down to a word."""
    text = text_of(file)
    return text[: text.rindex(START)] + "BLOCK" + text[text.rindex(END) + len(END) :]


QUOTED = f"```md\n{START}\n{END}\n```\n"
OTHER = "<!-- OTHER-START -->\nx\n<!-- OTHER-END -->\n"
REAL_FILES = {
    "plain": ("# Mine\n", "# Mine\n\nBLOCK\n"),
    "only the title that write would give": ("# hive\n", "# hive\n\nBLOCK\n"),
    "empty": ("", "# hive\n\nBLOCK\n"),
    "only a BOM": ("\ufeff", "\ufeff# hive\n\nBLOCK\n"),
    "no final newline": ("a", "a\n\nBLOCK\n"),
    "blank lines at the end": ("a\n\n\n", "a\n\n\n\nBLOCK\n"),
    "CRLF": ("a\r\nb", "a\r\nb\r\n\r\nBLOCK\r\n"),
    "another tool's block": (OTHER, OTHER + "\nBLOCK\n"),
    "markers in a fence": (QUOTED, QUOTED + "\nBLOCK\n"),
    "a BOM before the fence": ("\ufeff" + QUOTED, "\ufeff" + QUOTED + "\nBLOCK\n"),
    "a marker in a sentence": (f"See `{END}`.\n", f"See `{END}`.\n\nBLOCK\n"),
    "an unclosed fence": ("~~~~sh\nls", "~~~~sh\nls\n~~~~\n\nBLOCK\n"),
    "an unclosed fence in a list": ("- ```\n  ls\n", "- ```\n  ls\n\nBLOCK\n"),
}


@pytest.mark.parametrize(("before", "after"), REAL_FILES.values(), ids=REAL_FILES)
def test_a_real_file_gets_the_block_and_is_given_back(project, file, before, after):
    file.write_bytes(before.encode())
    assert bridge.status(project, OLD) == "absent"
    assert bridge.write(project, OLD).changed
    assert bridge.status(project, NEW) == "stale"
    assert bridge.write(project, NEW).changed
    assert not bridge.write(project, NEW).changed
    assert (bridge.status(project, NEW), outline(file)) == ("current", after)
    assert bridge.remove(project)
    assert not bridge.remove(project)
    assert (text_of(file), os.listdir(project)) == (before, ["CLAUDE.md"])


def test_a_crlf_file_gets_no_bare_newline(project, file):
    file.write_bytes(b"a\r\n")
    bridge.write(project, OLD)
    assert "\n" not in text_of(file).replace("\r\n", "")


def test_a_checkout_that_converts_line_endings_changes_nothing(project, file):
    bridge.write(project, OLD)
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert bridge.status(project, OLD) == "current"
    bridge.remove(project)
    assert not file.exists()


def test_a_new_file_imports_agents_md_and_goes_again(project, file):
    (project / "AGENTS.md").write_text("Rules\n")
    bridge.write(project, OLD)
    assert outline(file) == "# hive\n\n@AGENTS.md\n\nBLOCK\n"
    bridge.remove(project)
    assert os.listdir(project) == ["AGENTS.md"]


@pytest.mark.parametrize(
    ("original", "above", "below", "left"),
    [(None, "", "Mine\n", "# hive\nMine\n"), (None, "Mine\n", "", "Mine\n# hive\n"), ("a", "", "b\n", "a\nb\n")],
)
def test_what_the_user_added_outlives_the_block(project, file, original, above, below, left):
    if original:
        file.write_text(original)
    bridge.write(project, OLD)
    file.write_bytes((above + text_of(file) + below).encode())
    bridge.remove(project)
    assert text_of(file) == left


def test_a_block_with_no_undo_record_is_replaced_and_removed_alone(project, file):
    file.write_bytes(f"a\n\n{START}\nold\n{END}\nb".encode())
    bridge.write(project, NEW)
    assert outline(file) == "a\n\nBLOCK\nb"
    bridge.remove(project)
    assert text_of(file) == "a\n\nb"


@pytest.mark.parametrize(
    ("manifest", "content", "name"),
    [
        ("package.json", '{"name": "wax"}', "wax"),
        ("package.json", '{"name": "a -->\\nb"}', "a --> b"),
        ("package.json", "{broken", "hive"),
        ("package.json", "[]", "hive"),
        ("pyproject.toml", '[[tool.uv.index]]\nname = "no"\n[project]\nname = "wax" # yes\n', "wax"),
        ("Cargo.toml", "[package]\nname='wax'\n", "wax"),
        ("go.mod", "module example.com/bees/wax/v2\n", "wax"),
    ],
)
def test_the_title_comes_from_the_manifest(project, file, manifest, content, name):
    (project / manifest).write_text(content)
    bridge.write(project, OLD)
    assert outline(file) == f"# {name}\n\nBLOCK\n"
    assert all(line.count("-->") <= 1 for line in text_of(file).splitlines())
    bridge.remove(project)
    assert not file.exists()


@pytest.mark.parametrize("content", ["Rules\n", "", None])
def test_a_symlink_stays_one(project, file, content):
    agents = project / "AGENTS.md"
    if content is not None:
        agents.write_text(content)
    file.symlink_to("AGENTS.md")
    bridge.write(project, OLD)
    assert outline(agents) == (content or "# hive\n") + "\nBLOCK\n"
    bridge.remove(project)
    assert file.is_symlink()
    assert (text_of(agents) if agents.exists() else None) == content


def test_a_symlink_that_leaves_the_project_is_refused(project, file):
    outside = project.with_name("hive-notes.md")
    outside.write_text("Mine\n")
    file.symlink_to(outside)
    with pytest.raises(bridge.BridgeError, match="outside the project"):
        bridge.write(project, OLD)
    assert text_of(outside) == "Mine\n"


@pytest.mark.parametrize("make", [Path.mkdir, lambda file: file.symlink_to(file.name)], ids=["folder", "loop"])
def test_what_is_not_a_file_is_refused(project, file, make):
    make(file)
    with pytest.raises(bridge.BridgeError, match=r"CLAUDE\.md: "):
        bridge.write(project, OLD)


def test_the_mode_is_kept(project, file):
    file.write_text("a\n")
    file.chmod(0o640)
    bridge.write(project, OLD)
    bridge.remove(project)
    assert file.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"a\n{START}\nb\n".encode(), ":2: .*has no end marker"),
        (f"{END}\n".encode(), ":1: .*has no start marker"),
        (f"{END}\n{START}\n".encode(), ":1: .*has no start marker before it"),
        (f"{START}\n{END}\n{START}\n{END}\n".encode(), ":3: .*start marker is doubled"),
        (f"{START}\n{END}\n{END}\n".encode(), ":3: .*end marker is doubled"),
        (b"a\ncaf\xe9\n", ":2: .*not UTF-8"),
        ("a\n".encode("utf-16"), ":1: .*not UTF-8"),
    ],
)
def test_a_damaged_file_is_refused_untouched(project, file, content, cause):
    file.write_bytes(content)
    for act in (bridge.write, bridge.status, lambda project, _: bridge.remove(project)):
        with pytest.raises(bridge.BridgeError, match=r"CLAUDE\.md" + cause):
            act(project, OLD)
    assert file.read_bytes() == content


@pytest.mark.parametrize("sections", [END, "```\nnever closed"])
def test_sections_that_would_break_the_block_are_refused(project, file, sections):
    with pytest.raises(bridge.BridgeError, match="could not be found again"):
        bridge.write(project, sections)
    assert not file.exists()


def test_the_size_guard_allows_2000_lines_and_counts_an_old_block_once(project, file):
    size = bridge.write(project, OLD).lines
    file.write_text("a\n" * (2000 - size - 1))
    bridge.write(project, OLD)
    bridge.write(project, NEW)
    full = text_of(file)
    assert full.count("\n") == 2000
    with pytest.raises(bridge.TooLong, match=r"2,001 lines.*2,000"):
        bridge.write(project, NEW + "\nOne more.")
    assert text_of(file) == full


def test_of_concurrent_writers_exactly_one_writes(project, file):
    file.write_text("Mine")
    with ThreadPoolExecutor(16) as pool:
        assert sum(pool.map(lambda _: bridge.write(project, OLD).changed, range(200))) == 1
        assert outline(file) == "Mine\n\nBLOCK\n"
        assert sum(pool.map(lambda _: bridge.remove(project), range(50))) == 1
    assert (text_of(file), os.listdir(project)) == ("Mine", ["CLAUDE.md"])


PIECES = ["\n", "\n", "\r\n", "\r", "```", "~~~~", "- ", "> ", "    ", "<!--", "-->", "<pre>", "\ufeff", "\f", "\0"]
markdown = st.lists(st.sampled_from(PIECES) | st.text(st.characters(codec="utf-8"), max_size=4)).map("".join)
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@seeded
@given(markdown)
def test_write_is_idempotent_and_remove_undoes_it(text):
    with tempfile.TemporaryDirectory() as folder:
        file = bridge.target(Path(folder))
        file.write_bytes(text.encode())
        bridge.write(file.parent, OLD)
        once = text_of(file)
        assert once.startswith(text)
        assert not bridge.write(file.parent, OLD).changed
        assert text_of(file) == once
        assert bridge.remove(file.parent)
        assert text_of(file) == text


@seeded
@given(markdown, markdown)
def test_a_refresh_keeps_any_surrounding_text(above, below):
    with tempfile.TemporaryDirectory() as folder:
        file = bridge.target(Path(folder))
        file.write_bytes(above.encode())
        bridge.write(file.parent, OLD)
        edited = text_of(file) + below
        file.write_bytes(edited.encode())
        bridge.write(file.parent, NEW)
        assert text_of(file) == edited.replace("OLD RULE", "NEW RULE")


def test_the_real_block_holds_the_skills(project, file):
    written = bridge.write(project, all_excerpts())
    block = text_of(file).partition(START)[2].partition(END)[0]
    opening, *rest = re.split(r"^### From skills/(\w+)/SKILL\.md$", block, flags=re.MULTILINE)
    sizes = {skill: len(body.strip().splitlines()) for skill, body in zip(rest[::2], rest[1::2])}
    assert list(sizes) == ["core", "review", "audit"]
    assert 30 <= sizes["core"] <= 50 and 30 <= sizes["review"] <= 60 and 20 <= sizes["audit"] <= 40
    assert "Bee Skills Context (auto-injected for Agent Teams)" in opening
    assert "`bee-` workers" in opening and "can ignore it" in opening
    assert re.findall(r"```\w*\n(.*?)\n```", block, re.DOTALL) == [probe_line()]
    assert not re.search(r"\{\{|\{%|\$\{|\{\w+\}|TODO|- \[ \]", block)
    assert written == bridge.Written(file, block.count("\n") + 1, True)


def test_the_package_imports_nothing_of_beeteam():
    assert Path(bridge.__file__).resolve().parent == CHECKOUT / "bridge"
    for source in (CHECKOUT / "bridge").glob("*.py"):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                assert "beeteam" not in ast.unparse(node), source


def configure(desk, injection, method):
    teams = {"skill_injection": injection, "skill_bridge_method": method}
    (desk.project / ".bee/config.json").write_text(json.dumps({"agent_teams": teams}))


def configured(desk):
    teams = json.loads((desk.project / ".bee/config.json").read_text())["agent_teams"]
    return teams["skill_injection"], teams["skill_bridge_method"]


def test_the_commands_write_report_and_remove_the_block(desk):
    assert json.loads(desk.cli("bridge", "status", "--json").out)["state"] == "absent"
    bridge.write(desk.project, OLD)
    assert "stale" in desk.cli("bridge", "status").out
    assert "Wrote" in desk.cli("bridge", "write").out
    assert "current" in desk.cli("bridge", "write").out
    assert json.loads(desk.cli("bridge", "status", "--json").out)["state"] == "current"
    assert "Removed" in desk.cli("bridge", "remove").out
    assert "no skills block" in desk.cli("bridge", "remove").out
    assert configured(desk) == ("broken", "inline")


@pytest.mark.parametrize("action", ["write", "remove", "status"])
def test_each_command_says_why_it_refuses(desk, action):
    bridge.target(desk.project).write_text(END)
    done = desk.cli("bridge", action)
    assert done.code == 1 and "CLAUDE.md:1: " in done.err


@pytest.mark.parametrize(("path", "cause"), [("CLAUDE.md", "2,000"), ("bills/AGENTS.md", "stop reading")])
def test_a_project_that_the_block_does_not_suit_is_switched_to_inline(desk, path, cause):
    configure(desk, "untested", "auto")
    (desk.project / path).write_text("a\n" * 1990)
    done = desk.cli("bridge", "write")
    assert done.code == 1 and cause in done.err and "inline" in done.err
    assert configured(desk) == ("broken", "inline")


def test_removing_the_block_that_workers_relied_on_resets_the_probe(desk):
    configure(desk, "verified-via-claude-md", "claude-md")
    desk.cli("bridge", "write")
    desk.cli("bridge", "remove")
    assert configured(desk) == ("untested", "auto")


def test_a_broken_config_does_not_stop_the_removal(desk):
    desk.cli("bridge", "write")
    (desk.project / ".bee/config.json").write_text("{broken")
    done = desk.cli("bridge", "remove")
    assert done.code == 0 and "config.json" in done.err
    assert not bridge.target(desk.project).exists()
    assert (desk.project / ".bee/config.json").read_text() == "{broken"
