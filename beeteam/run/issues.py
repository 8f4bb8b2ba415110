"""Finds the issues that a task names, by number or by URL."""

from __future__ import annotations

import re
from typing import NamedTuple

_URL = r"https?://(?:www\.)?(?P<repository>[\w.-]+/[\w.-]+/[\w.-]+)/issues/(?P<in_url>\d{1,10})\b(?:[/?#][^\s,)>]*)?"
_NUMBER = r"(?<![^\s,(])#(?P<bare>[1-9]\d{0,9})(?![\w-]|\.\d)"
_ISSUE = re.compile(f"{_URL}|{_NUMBER}", re.IGNORECASE)
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_COUNTED = re.compile(
    r"\b(?:step|line|item|test|case|row|column|frame|attempt|try|run|build|job|order|invoice|user|worker|option"
    r"|argument|parameter|colou?r|background|pr|pull request):?\s*$",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"\b(?:like|unlike|since|after|before|by|than|not|(?:similar|related) to|fix for)\s+(?:issue\s+)?[(<]?$",
    re.IGNORECASE,
)
_LOOK_BACK = 40


class Named(NamedTuple):
    number: int
    repository: str  # HOST/OWNER/NAME from a URL, and empty for a bare number
    is_aside: bool  # It is background, as in "broken since #12", and not the bug to fix.


def named_in(task: str) -> list[Named]:
    """Returns each issue once. Code names none, and among other words a bare number counts only in the first line."""
    text = _CODE.sub("code", task.strip())
    first_line_end = len(text.partition("\n")[0]) if has_other_words(task) else len(text)
    issues: dict[tuple[str, int], Named] = {}
    for match in _ISSUE.finditer(text):
        before = text[max(0, match.start() - _LOOK_BACK) : match.start()]
        if match["bare"] and (match.start() > first_line_end or _COUNTED.search(before)):
            continue
        named = Named(int(match["bare"] or match["in_url"]), match["repository"] or "", bool(_ASIDE.search(before)))
        issues.setdefault((named.repository.lower(), named.number), named)
    return list(issues.values())


def has_other_words(task: str) -> bool:
    """Returns whether the task says more than which issues it is about."""
    return bool(re.search(r"\w", _ISSUE.sub("", task)))


def count_bugs(task: str) -> int:
    """Returns the most bugs that the task can come to."""
    return max(1, sum(not named.is_aside for named in named_in(task)))
