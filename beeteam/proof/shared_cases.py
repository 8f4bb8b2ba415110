"""Sees when tests get their names from a file that holds none itself: a table of cases, a fixture or a base class."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection

from beeteam.proof.edited_tests import Edit
from beeteam.proof.results import NamedResult

_WORD = re.compile(r"\w+(?:\.\d+)?")
_COMMENT_LINE = re.compile(r"(?m)^\s*(?:#|//).*")


def removed_by(edit: Edit, gone: Collection[NamedResult], new: Collection[NamedResult]) -> list[NamedResult]:
    """Returns those of the tests that are `gone` which the edit to such a file removes or renames.

    It must take away a word of the test's parameters. A word of its title counts only if the edit also brings one of a
    `new` test in the same file, since unrelated files share many words.
    """
    before = _words(edit.before)
    after = _words(edit.after)
    taken = set(before - after)
    brought = set(after - before)
    files_with_a_rename = {test.file for test in new if not brought.isdisjoint(_WORD.findall(test.title))}
    removed = []
    for test in gone:
        telling = test.title.partition("[")[2]
        if test.file in files_with_a_rename:
            telling = test.title
        if not taken.isdisjoint(_WORD.findall(telling)):
            removed.append(test)
    return removed


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(_COMMENT_LINE.sub("", text)))
