import json
from itertools import product

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from beeteam.guard.owned import owns
from beeteam.run.ownership import BadPattern, compiled, overlap, validate


def test_the_last_pattern_that_matches_decides():
    rules = json.loads(json.dumps(compiled(["src/**", "!src/api/", "src/api/mine.py", "./setup.py"])))
    assert all(owns(rules, path) for path in ("src/a.py", "src/api/mine.py", "setup.py"))
    assert not any(owns(rules, path) for path in ("src/api/a.py", "docs/setup.py", "src/../a.py"))


@pytest.mark.parametrize("pattern", ["", " ", "!", "# note", "../x", "a/../b", "a\\"])
def test_an_unusable_pattern_is_refused(pattern):
    with pytest.raises(BadPattern):
        validate(pattern)


@pytest.mark.parametrize("pattern", ["src/**", "./x", "!a", "a..b", "."])
def test_a_usable_pattern_is_taken(pattern):
    assert validate(pattern) is None


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("src/**", "src/api/*.py", True),
        ("*.py", "src/**", True),
        ("a*/x", "*b/x", True),
        ("tests/", "*.py", True),
        ("tests/", "src/tests/**", True),
        ("v[0-5].txt", "v[3-9].*", True),
        ("src/** !src/*.py", "*.py", True),
        ("src/** !src/api/**", "src/api/*.py", False),
        ("*.py", "*.md", False),
        ("*.py", "pyproject.toml", False),
        ("pyproject.toml", "src/**", False),
        ("tests/", "src/**", False),
    ],
)
def test_overlap_in_files_that_do_not_exist_yet(one, other, expected):
    assert bool(overlap(one.split(), other.split())) == bool(overlap(other.split(), one.split())) == expected


def test_a_bare_name_overlaps_a_folder_that_has_it():
    assert overlap(["tests/"], ["src/**"], ["README.md", "src/tests/a.py"]) == "src/tests/a.py"


PATHS = ["/".join(names) for depth in (1, 2, 3) for names in product(["a", "b", "ab", "ba", "c"], repeat=depth)]
ANCHORED = st.lists(st.sampled_from(["a", "b", "*", "a*", "*b", "?", "**"]), min_size=1, max_size=3).map("/".join)
OWNS = st.tuples(ANCHORED.map("/{}".format), st.lists(ANCHORED.map("!/{}".format), max_size=1))


@seed(1)
@settings(max_examples=150, deadline=None, database=None)
@given(OWNS, OWNS)
def test_overlap_finds_what_brute_force_finds(one, other):
    sides = [[included, *excluded] for included, excluded in (one, other)]
    first, second = map(compiled, sides)
    if example := overlap(*sides):
        assert owns(first, example) and owns(second, example)
    else:
        assert not [path for path in PATHS if owns(first, path) and owns(second, path)]
