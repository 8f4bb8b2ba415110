import pytest

from beeteam.proof.edited_tests import Edit, Hunk, hunks, only_adds_tests, removes, weakens
from beeteam.proof.results import NamedResult

OLD = "from calc import half\n\n\ndef test_odd():\n    assert half(3) == 1\n"


def test_a_changed_expectation_is_found_whatever_happens_to_imports_and_line_ends():
    new = "\ufeff" + OLD.replace("import half", "import half, third").replace("== 1", "== 1.5").replace("\n", "\r\n")
    assert list(hunks(Edit(OLD, new))) == [Hunk(5, ["    assert half(3) == 1"], ["    assert half(3) == 1.5"])]


@pytest.mark.parametrize(
    ("new", "only_adds"),
    [
        (f"import os\n{OLD}\n\n@slow\ndef test_even():\n    assert half(4) == 2\n", True),
        (f"{OLD}\n\ndef test_odd():\n    pass\n", False),
        (OLD.replace("def ", "@skip\ndef "), False),
        (OLD.replace("    assert", "    return\n    assert"), False),
        (OLD.replace("== 1", "== 2"), False),
    ],
)
def test_an_edit_that_only_adds_tests_is_told_from_any_other(new, only_adds):
    assert only_adds_tests(Edit(OLD, new)) == only_adds


@pytest.mark.parametrize(
    ("line", "is_weaker"),
    [
        ("assert half(3) == 1.5", False),
        ("assert half(3) == approx(1.5)", False),
        ("assert True, 'half'", True),
        ("assert half(3) == 1 or True", True),
        ("# assert half(3) == 1", True),
        ("pytest.skip()\n    assert half(3) == 1", True),
        ("print(half(3))", True),
        ("return\n    assert half(3) == 1", True),
        ("try:\n        assert half(3) == 1\n    except Exception: pass", True),
    ],
)
def test_mending_a_test_is_told_from_weakening_it(line, is_weaker):
    assert weakens([Edit(OLD, OLD.replace("assert half(3) == 1", line))]) == is_weaker


ROWS = """ROWS = [1, 2]
# Rows.
class T:
    def test_one(self):
        assert 1

    def test_rows(self):
        each(3)
"""


@pytest.mark.parametrize(
    ("old", "new", "may_remove"),
    [
        ("[1, 2]", "[1]", True),
        ("each(3)", "each(2)", True),
        ("assert 1", "assert 2", False),
        ("# Rows.", "# R.", False),
    ],
)
def test_only_an_edit_that_a_tests_cases_may_come_from_explains_the_loss_of_one(old, new, may_remove):
    edits = {"test_a.py": Edit(ROWS, ROWS.replace(old, new))}
    assert removes(edits, NamedResult("test_a.py", "T::test_rows[csv]", "passed")) == may_remove
