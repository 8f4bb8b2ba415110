"""A solver and a challenger for /team:fix on the example project."""

import re

from lab import bills
from lab.model import use

CHECK = "python3 -m unittest tests/test_remainder.py"
TEST = """import unittest

from bills.split import split


class Remainder(unittest.TestCase):
    def test_no_cent_is_lost(self):
        self.assertEqual(sum(split(100, 3)), 100)
"""
FIXED = '''def split(total: int, people: int) -> list[int]:
    """Share total cents among people."""
    each, rest = divmod(total, people)
    return [each + (index < rest) for index in range(people)]
'''
SUITE = "python3 -m unittest discover -s tests"
ALLOWED = ["Write", "Edit", f"Bash({bills.COMMAND})"]


def copy_of(worker):
    return re.search(r"copy of the project.*: (/.+)", worker.brief)[1]


def mend(folder, test=TEST):
    """The five tool calls that mend the bug."""
    yield [use("Read", file_path=f"{folder}/bills/split.py")]
    yield [use("Bash", command=bills.COMMAND)]
    yield [use("Write", file_path=f"{folder}/tests/test_remainder.py", content=test)]
    yield [use("Write", file_path=f"{folder}/bills/split.py", content=FIXED)]
    yield [use("Bash", command=bills.COMMAND)]


def solver(test=TEST):
    def solve(worker):
        yield from mend(copy_of(worker), test)
        given = {"command": CHECK, "files": ["tests/test_remainder.py"], "expect": "99 != 100"}
        yield worker.hand_off({"status": "done", "summary": "Mended.", "root_cause": bills.CAUSE, "check": given})

    return solve


def challenger(worker):
    yield [use("Read", file_path=f"{copy_of(worker)}/bills/split.py")]
    for _ in range(4):
        yield [use("Bash", command=bills.COMMAND)]
    yield worker.hand_off({"status": "done", "summary": "It holds.", "tried": ["100 by 3"], "findings": []})
