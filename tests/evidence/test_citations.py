from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beeteam.evidence.citations import Lookup, Sources
from beeteam.evidence.files import MAX_BYTES

PATH = "bills/split.py"
EACH = "each = total // people"
LINES = [
    "def split(total, people):",
    '    """Share a café bill."""',
    f"    {EACH}",
    "    return share(",
    "        each, people",
    "    )",
]
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@pytest.fixture(scope="module")
def project(tmp_path_factory: pytest.TempPathFactory) -> Path:
    root = tmp_path_factory.mktemp("project")
    (root / "bills").mkdir()
    (root / PATH).write_text("\n".join(LINES) + "\n", encoding="utf-8")
    return root


def look_in(root: Path, content: str, quote: str, line: int = 1) -> Lookup:
    (root / "file").write_bytes(content.encode())
    return Sources(root).look_up("file", line, quote)


@pytest.mark.parametrize(
    ("quote", "line", "end"),
    [
        (EACH, 3, 3),
        ("each  =\ttotal\r\n // people", 3, 3),
        ("total // people", 3, 3),
        ("return share(each, people)", 4, 6),
        ("\u201c\u201c\u201cShare a cafe\u0301 bill.", 2, 2),
        (f"     3→    {EACH}", 3, 3),
        (f"     3\t    {EACH}\n     4\t    return share(", 3, 4),
        (f"1:def split(total, people):\n3:    {EACH}", 1, 3),
        (f"{PATH}:3:    {EACH}\n{PATH}-4-    return share(", 3, 4),
        (f"+    {EACH}", 3, 3),
        (f"@@ -3,2 +3,2 @@\n+    {EACH}\n     return share(", 3, 4),
        (f"`{EACH}`", 3, 3),
        (f"```python\n{EACH}\n```", 3, 3),
        ("def split(...):\n    # ...\n    return share(", 1, 4),
        ("each = total …", 3, 3),
        ("def split(total, people):  # ... (2 lines omitted)\n    return share(", 1, 4),
        (f"L3: {EACH}\nL4: return share(", 3, 4),
    ],
)
@pytest.mark.parametrize("claimed", [3, 40])
def test_what_an_honest_reader_changes_is_forgiven(
    project: Path, quote: str, line: int, end: int, claimed: int
) -> None:
    assert Sources(project).look_up(PATH, claimed, quote) == Lookup(
        PATH, line, end, "\n".join(LINES[line - 1 : end]), ""
    )


@pytest.mark.parametrize(
    ("content", "quote"),
    [
        (EACH, "total / people"),
        (EACH, "each = total /"),
        (EACH, "Each = total"),
        (EACH, "people ... each"),
        ("x = 10", "x = 1"),
        ("x = 1.5", "x = 1"),
        ("max = 1", "x = 1"),
        ("a <= b", "a < b"),
        ("x = -1 + y", "1 + y"),
        ("1", "-1"),
        ("net - tax", "+ tax"),
        ("403: denied", "404: denied"),
        ("2: denied", "1: denied"),
        ('sep = " "', 'sep = ""'),
        ("first\n" + "filler\n" * 100 + "last", "first ... last"),
    ],
)
def test_a_change_of_meaning_is_not(tmp_path: Path, content: str, quote: str) -> None:
    assert "not in file" in look_in(tmp_path, content, quote).problem


def test_the_author_is_told_what_the_line_reads(project: Path) -> None:
    problem = f"the quote is not in {PATH}; line 3 reads: {EACH}"
    assert Sources(project).look_up(PATH, 3, "each = round(total)") == Lookup(PATH, 3, 3, "", problem)


@pytest.mark.parametrize(("claimed", "found"), [(-5, 1), (2, 1), (4, 5), (5, 5), (9, 6)])
def test_the_nearest_match_wins(tmp_path: Path, claimed: int, found: int) -> None:
    assert look_in(tmp_path, "go()\n\n\n\ngo()\ngo()\n", "go()", claimed).line == found


def test_the_quote_as_written_comes_first(tmp_path: Path) -> None:
    assert look_in(tmp_path, "item\n- item\n", "- item").line == 2


def test_lines_are_counted_as_editors_do(tmp_path: Path) -> None:
    assert look_in(tmp_path, "\ufeffa\fb\u2028c\r\nd\r\n", "d") == Lookup("file", 2, 2, "d", "")
    assert Sources(tmp_path).around("file", 2, "d", None, 3) == [(1, "a\fb\u2028c"), (2, "d")]


@pytest.mark.parametrize("quote", ["", " \n", "...", "…", "``", "```py\n```", "     3\t", "3:", "3", "`3→ ...`"])
def test_a_blank_quote_is_refused(project: Path, quote: str) -> None:
    assert "the quote is blank" in Sources(project).look_up(PATH, 3, quote).problem


def test_punctuation_counts_only_on_the_claimed_line(project: Path) -> None:
    assert Sources(project).look_up(PATH, 6, ")").text == "    )"
    assert "too slight" in Sources(project).look_up(PATH, 3, ")").problem


def test_a_path_may_be_spelt_in_many_ways(project: Path, tmp_path: Path) -> None:
    link = tmp_path / "link"
    link.symlink_to(project)
    for path in [f"./{PATH}", "bills\\split.py", f"{PATH}:12", str(project / PATH), str(link / PATH)]:
        assert Sources(link).look_up(path, 3, EACH) == Lookup(PATH, 3, 3, LINES[2], "")


def test_only_the_projects_own_text_files_are_read(tmp_path: Path) -> None:
    root, outside = tmp_path / "project", tmp_path / "outside"
    for file in [outside, root / ".git/config", root / ".bee/runs/one/notes"]:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("private words")
    (root / "link").symlink_to(outside)
    (root / "loop").symlink_to("loop")
    (root / "binary").write_bytes(b"private\0")
    (root / "huge").write_bytes(b"x" * (MAX_BYTES + 1))
    os.mkfifo(root / "fifo")
    reasons = {
        "gone": "does not exist",
        ".bee": "is a folder",
        "fifo": "not a regular file",
        "binary": "binary file",
        "huge": "over 10 MB",
        "loop": "cannot be read",
        **dict.fromkeys(["../outside", "..\\outside", str(outside), "link"], "outside the project"),
        **dict.fromkeys([".git/config", ".bee/runs/one/notes"], "not part of the project"),
        **dict.fromkeys(["a\0b", "a\ud800"], "no name can have"),
    }
    for path, reason in reasons.items():
        found = Sources(root).look_up(path, 1, "private")
        assert reason in found.problem
        assert (found.path, found.text) == (path, "")


def test_a_rev_is_read_from_git_even_in_a_subfolder(tmp_path: Path) -> None:
    root = tmp_path / "app"
    (root / "src").mkdir(parents=True)
    for file in [root / "src/old.py", tmp_path / "outside"]:
        file.write_text("\nold = 1\n")
    git = ["git", "-c", "user.name=Bee", "-c", "user.email=bee@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *arguments], cwd=tmp_path, check=True, capture_output=True)
    (root / "src/old.py").unlink()
    sources = Sources(root)
    assert sources.look_up("src/old.py", 1, "-old = 1", "HEAD") == Lookup("src/old.py", 2, 2, "old = 1", "", "HEAD")
    assert sources.look_up("src", 1, "old", "HEAD").problem == "src at HEAD is a folder"
    assert "outside the project" in sources.look_up("../outside", 2, "old = 1", "HEAD").problem
    for rev in [None, "unknown", "--help", "HEAD:app", "HEAD\nHEAD", "\0"]:
        assert sources.look_up("src/old.py", 2, "old = 1", rev).problem


def test_a_quote_is_found_in_a_large_repetitive_file(tmp_path: Path) -> None:
    (tmp_path / "big").write_text("".join(f"value_{n} = compute(total, people, {n})\n" for n in range(12_000)))
    sources = Sources(tmp_path)
    for n in range(0, 12_000, 2400):
        assert sources.look_up("big", 1, f"value_{n} = compute(").line == n + 1
        assert sources.look_up("big", n + 1, "total, people").line == n + 1
        assert sources.look_up("big", n, "compute(people, total)").problem
        assert sources.look_up("big", n, "total ... people = compute").problem


@seeded
@given(st.integers(0, 4), st.integers(1, 6), st.sampled_from([" ", "\t ", "\r\n"]), st.integers())
def test_any_lines_are_found_however_they_are_spaced(
    project: Path, start: int, count: int, space: str, claimed: int
) -> None:
    quote = space.join(" ".join(LINES[start : start + count]).split())
    found = Sources(project).look_up(PATH, claimed, quote)
    assert (found.line, found.end, found.problem) == (start + 1, min(start + count, 6), "")


@seeded
@given(st.just(PATH) | st.text(), st.integers(), st.text() | st.text("13:-+`.→\t\n each"))
def test_any_citation_gets_either_text_or_a_reason(project: Path, path: str, line: int, quote: str) -> None:
    found = Sources(project).look_up(path, line, quote)
    assert bool(found.text) != bool(found.problem)


CODE = """def total(rows):
    if not rows:
        return
    result = add(rows)  # in cents
    /* checked
       above */
    save(result)
    return result

def other():
    return result
"""


@pytest.mark.parametrize(("quote", "line"), [("return", 3), ("rows", 2), ("if not", 2), ("return result", 8)])
def test_a_slight_quote_counts_only_at_the_claimed_line(tmp_path: Path, quote: str, line: int) -> None:
    assert look_in(tmp_path, CODE, quote, line).line == line
    assert "too slight" in look_in(tmp_path, CODE, quote, 900).problem


@pytest.mark.parametrize(("quote", "line"), [("def other():", 10), ("save(result)", 7)])
def test_a_short_quote_that_fits_one_place_is_moved_there(tmp_path: Path, quote: str, line: int) -> None:
    assert look_in(tmp_path, CODE, quote, 900).line == line


def test_comments_may_be_dropped_and_code_may_not(tmp_path: Path) -> None:
    assert look_in(tmp_path, CODE, "result = add(rows)\nsave(result)  # <-- here").end == 7
    assert look_in(tmp_path, CODE, "result = add(rows)\nreturn result").problem


def test_an_elision_reaches_as_far_as_it_says(tmp_path: Path) -> None:
    content = "open(path)\n" + "step()\n" * 150 + "close(path)"
    assert look_in(tmp_path, content, "open(path)\n// ... (150 lines omitted)\nclose(path)").end == 152


def test_a_real_folder_named_b_comes_before_the_prefix_of_a_diff(tmp_path: Path) -> None:
    (tmp_path / "b").mkdir()
    for path in ("b/x.py", "x.py"):
        (tmp_path / path).write_text(f"{EACH}\nhome = '{path}'\n")
    assert Sources(tmp_path).look_up("b/x.py", 1, EACH).path == "b/x.py"
    assert Sources(tmp_path).look_up("b/x.py", 2, "home = 'x.py'").path == "x.py"


def test_a_notebooks_line_is_the_one_that_holds_the_code_in_its_json(tmp_path: Path) -> None:
    notebook = json.dumps({"cells": [{"source": ["import io\n", 'read("a.csv")']}]}, indent=1)
    (tmp_path / "n.ipynb").write_text(notebook)
    found = Sources(tmp_path).look_up("n.ipynb", 2, 'read("a.csv")')
    assert (found.text, notebook.split("\n")[found.line - 1].strip()) == ('read("a.csv")', r'"read(\"a.csv\")"')


def test_views_are_read_in_order_in_place_of_the_tree_and_a_copys_paths_are_the_projects(project: Path) -> None:
    copy = project / ".bee/runs/one/copy"
    views = [{PATH: b"share = divmod(total)"}.get, {PATH: b"\nshare = round(total)"}.get]
    sources = Sources(project, views=views, aliases=[copy])
    assert sources.look_up(str(copy / PATH), 1, "round(total)") == Lookup(PATH, 2, 2, "share = round(total)", "")
    assert "line 1 reads: share = divmod" in sources.look_up(PATH, 1, EACH).problem


def test_a_deleted_line_gets_the_revision_that_held_it(desk) -> None:
    (desk.project / PATH).unlink()
    sources = Sources(desk.project, deleted_in="HEAD")
    assert sources.look_up(PATH, 3, EACH) == Lookup(PATH, 3, 3, f"    {EACH}", "", "HEAD")
    assert sources.look_up(PATH, 3, EACH, deleted=False).problem
    assert Sources(desk.project).look_up(PATH, 3, EACH).problem
    assert Sources(desk.project).look_up(PATH, 3, f"-    {EACH}").rev == "HEAD"
