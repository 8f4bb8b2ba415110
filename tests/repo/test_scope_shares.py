"""How a large change is divided among readers."""

from hypothesis import given, settings
from hypothesis import strategies as st

from beeteam.repo.scope import hunks
from beeteam.repo.scope.diff_shares import split_change


def patch(path, lines):
    return f"diff --git a/{path} b/{path}\n@@ -7,{lines} +7,{lines} @@\n" + "-old = 1\n+new = 2\n" * lines


def numbered(text):
    return [row[1:] for row in hunks.rows(text)]


def test_a_small_change_has_no_shares():
    assert split_change({f"f{number}.py": patch("f", 50) for number in range(20)}) == []


def test_a_folder_and_its_tests_go_to_one_reader():
    paths = [f"src/part{part}/m{part}_{n}.py" for part in range(10) for n in range(5)]
    paths += [f"tests/test_m{part}_{n}.py" for part in range(10) for n in range(5)]
    patches = {path: patch(path, 100) for path in paths}
    shares = split_change({**patches, **{f"docs/m{part}_0.md": patch("docs", 1) for part in range(10)}})
    assert len(shares) > 4
    for part in range(10):
        assert [sum(f"m{part}_" in path and path in patches for path in share) for share in shares].count(10) == 1


@settings(derandomize=True, database=None, deadline=None, max_examples=20)
@given(st.dictionaries(st.from_regex(r"[ab]/(test_)?[a-f]\.py", fullmatch=True), st.integers(1, 6000), min_size=1))
def test_every_changed_line_has_one_reader_and_keeps_its_number(sizes):
    patches = {path: patch(path, lines) for path, lines in sizes.items()}
    shares = split_change(patches) or [patches]
    assert len(shares) <= 12
    for path, whole in patches.items():
        assert [row for share in shares for row in numbered(share.get(path, ""))] == numbered(whole)


def test_one_very_long_file_is_divided_too():
    assert len(split_change({"a.py": patch("a.py", 10_000)})) > 4
