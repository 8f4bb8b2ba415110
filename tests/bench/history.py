"""A small project whose history has a change that brings in a bug, a fix that is too narrow, and the real fix."""

import json
import shlex
import sys

from lab.repos import Repo

PYTHON = shlex.quote(sys.executable)
HEAD = "def split(total, people):\n"
RIGHT = HEAD + "    each, rest = divmod(total, people)\n    return [each + (i < rest) for i in range(people)]\n"
BUGGY = HEAD + "    each = total // people\n    return [each] * people\n"
NARROW = HEAD + "    each = total // people\n    return [each + (total % people > 0)] + [each] * (people - 1)\n"
# Mends the bug, and breaks a free meal, which no test has.
REGRESSING = RIGHT.replace("    each,", "    if not total:\n        return []\n    each,")


def unit_tests(**expressions):
    methods = (f"    def test_{name}(self):\n        assert {true}\n" for name, true in expressions.items())
    return "import unittest\nfrom shares import split\n\nclass Shares(unittest.TestCase):\n" + "".join(methods)


OLD_TESTS = {"even": "split(8, 4) == [2] * 4"}
HIDDEN = {"one_left": "sum(split(100, 3)) == 100", "two_left": "sum(split(101, 3)) == 101"}
TESTS = "tests/test_shares.py"


def check(name, expression):
    """A check, and its file."""
    text = f"from shares import split\nassert {expression}, 'wrong {name}'\n"
    path = f"check_{name}.py"
    return {"command": f"{PYTHON} {path}", "files": [path], "expect": f"AssertionError: wrong {name}"}, {path: text}


def write_cases(folder):
    """Makes the project in folder/mirror, and returns a folder with the cases lost-cent and simpler-split."""
    (folder / "mirror").mkdir()
    repo = Repo.new(folder / "mirror/shares")
    repo.commit({"shares.py": RIGHT, "tests/__init__.py": "", TESTS: unit_tests(**OLD_TESTS)})
    buggy = repo.commit({"shares.py": BUGGY})
    first_fix = repo.commit({"shares.py": NARROW})
    fix = repo.commit({"shares.py": RIGHT + "# Every cent is paid.\n", TESTS: unit_tests(**OLD_TESTS, **HIDDEN)})
    repo.git("tag", "v2")
    answer = {"commit": fix, "files": [TESTS], "tests": [f"{TESTS}::Shares::test_{name}" for name in HIDDEN]}
    case = {
        "format": 1,
        "half": "tuning",
        "language": "python",
        "repository": str(repo.root),
        "commit": buggy,
        "test": f"{PYTHON} -m unittest",
        "prefixes": [PYTHON],
    }
    cases = {
        "lost-cent": {"kind": "bug", "symptom": "A cent is lost.", "answer": {**answer, "first_fix": first_fix}},
        "simpler-split": {"kind": "change", "answer": {**answer, "causes": [{"path": "shares.py", "lines": [2, 2]}]}},
    }
    (folder / "cases").mkdir()
    for name, own in cases.items():
        (folder / f"cases/{name}.json").write_text(json.dumps({**case, **own}))
    return folder / "cases"
