"""The gitignore-style patterns of `owns`: whether they are usable, and whether two owners share a path."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import product

from beeteam.guard.owned import owns

_CHARACTER = r"\[[!^]?\]?[^]]*\]|\*+|\\?."
_MAX_EXAMPLES = 60


def compiled(patterns: Sequence[str]) -> list[list[object]]:
    """A [regex, include] pair for each pattern, as `owns` takes them."""
    from pathspec import GitIgnoreSpec

    parsed = GitIgnoreSpec.from_lines([_anchored(unicodedata.normalize("NFC", one)) for one in patterns]).patterns
    return [[regex.pattern, each.include] for each in parsed if (regex := getattr(each, "regex", None))]


def problem(pattern: str) -> str:
    """Why the pattern is not usable, or ""."""
    if not pattern.removeprefix("!").strip():
        return "it is blank"
    if pattern.startswith("#"):
        return r"it is a comment: write \# for a name that starts with #"
    if ".." in pattern.removeprefix("!").split("/"):
        return 'it has "..": write the path from the top of the project'
    try:
        if compiled([pattern]):
            return ""
    except (ValueError, re.error):
        pass
    return "it is not a valid gitignore pattern"


def overlap(one: Sequence[str], other: Sequence[str], existing: Sequence[str] = ()) -> str:
    """A path that both own, or "". It need not exist yet."""
    first, second = compiled(one), compiled(other)

    def shared(paths: Sequence[str]) -> str:
        return next((path for path in paths if owns(first, path) and owns(second, path)), "")

    if found := shared(existing):
        return found
    files = {*existing, *map(str.lower, existing)}
    spellings = (dict.fromkeys([*side, *map(str.lower, side)]) for side in (one, other))
    ours, theirs = ([shape for pattern in side for shape in _shapes(pattern, files)] for side in spellings)
    # Against `**`, a pattern gives examples of its own: `src/tests/**` is within the reach of a bare `tests/`.
    for left, right in [*product(ours, theirs), *product(ours + theirs, [["**"]])]:
        paths = {"/".join(names) for names in _unify(left, right, "**", _common_names) if names}
        if found := shared(sorted(paths, key=lambda path: (path.count("/"), f"/{path}".count("/."), len(path), path))):
            return found
    return ""


def _anchored(pattern: str) -> str:
    return re.sub(r"^(!?)\./", r"\1/", re.sub(r"^(!?)\./?$", r"\1**", pattern))


def _shapes(pattern: str, files: set[str]) -> Iterator[list[str]]:
    """The paths that a pattern is meant for, as globs for each name: as a file, and as a folder."""
    pattern = _anchored(pattern).rstrip()
    names = [name for name in pattern.split("/") if name]
    if not names or pattern.startswith(("!", "#")):
        return
    if "/" not in pattern.rstrip("/") and re.search(r"[*?[]", pattern):
        names.insert(0, "**")
    if not pattern.endswith("/"):
        yield [*names, "*"] if names[-1] == "**" else names
    # Any name could be a folder's, but `a.py/b.md` is no reason to keep `*.py` from `*.md`.
    if pattern.endswith("/") or not ("." in names[-1][1:] or names[-1] == "**" or "/".join(names) in files):
        yield [*names, "**", "*"]


def _unify(
    one: list[str], other: list[str], star: str, common: Callable[[str, str], list[str]]
) -> list[tuple[str, ...]]:
    """Sequences that fit both globs. `common` gives the items that fit an item of each."""

    @cache
    def rest(i: int, j: int) -> list[tuple[str, ...]]:
        left, right = one[i : i + 1], other[j : j + 1]
        if not left and not right:
            return [()]
        skipped = (rest(i + 1, j) if left == [star] else []) + (rest(i, j + 1) if right == [star] else [])
        found = list(skipped)
        if left and right:
            tails = skipped if left == right == [star] else rest(i + (left != [star]), j + (right != [star]))
            found += [(item, *tail) for item in (common(left[0], right[0]) if tails else []) for tail in tails]
        return sorted(dict.fromkeys(found), key=len)[:_MAX_EXAMPLES]

    return rest(0, 0)


def _common_names(one: str, other: str) -> list[str]:
    left, right = (["*" if c[0] == "*" else c for c in re.findall(_CHARACTER, name)] for name in (one, other))
    names = ("".join(characters) for characters in _unify(left, right, "*", _common_characters))
    return [name for name in names if name.strip(".")][:6]


def _common_characters(one: str, other: str) -> list[str]:
    def fits(character: str, glob: str) -> bool:
        return character == glob[-1] if glob[0] == "\\" else fnmatchcase(character, re.sub(r"^\[\^", "[!", glob))

    if one == other == "*":
        return ["x", "other"]  # unlike each other, so that a `!` pattern is unlikely to take out both
    named = [c for c in one + other if c not in "*?[]!^\\"] + [glob[-1] for glob in (one, other) if glob[0] == "\\"]
    return [c for c in dict.fromkeys([*named, "x", "0", "_"]) if fits(c, one) and fits(c, other)][:2]
