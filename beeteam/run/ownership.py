"""The gitignore-style patterns of `owns`: whether they are usable, and whether two owners share a path."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import chain, product

from beeteam.guard.owned import owns

_CHARACTER = r"\[[!^]?\]?[^]]*\]|\*+|\\?."
_MAX_EXAMPLES = 60


def compiled(patterns: Sequence[str]) -> list[list[object]]:
    """Returns a [regex, include] pair for each pattern, as `owns` takes them."""
    from pathspec import GitIgnoreSpec

    lines = [_anchored(unicodedata.normalize("NFC", pattern)) for pattern in patterns]
    pairs = []
    for parsed in GitIgnoreSpec.from_lines(lines).patterns:
        regex = getattr(parsed, "regex", None)
        if regex:
            pairs.append([regex.pattern, parsed.include])
    return pairs


class BadPattern(ValueError):
    """Says why a pattern is not usable."""


def validate(pattern: str) -> None:
    """Raises BadPattern if the pattern is not usable."""
    if not pattern.removeprefix("!").strip():
        raise BadPattern("it is blank")
    if pattern.startswith("#"):
        raise BadPattern(r"it is a comment: write \# for a name that starts with #")
    if ".." in pattern.removeprefix("!").split("/"):
        raise BadPattern('it has "..": write the path from the top of the project')
    try:
        rules = compiled([pattern])
    except (ValueError, re.error):
        rules = []
    if not rules:
        raise BadPattern("it is not a valid gitignore pattern")


def overlap(one: Sequence[str], other: Sequence[str], existing: Sequence[str] = ()) -> str:
    """Returns a path that both lists of patterns own, or "" if there is none. It need not exist yet."""
    first = compiled(one)
    second = compiled(other)
    for path in chain(existing, _examples(one, other, existing)):
        if owns(first, path) and owns(second, path):
            return path
    return ""


def _examples(one: Sequence[str], other: Sequence[str], existing: Sequence[str]) -> Iterator[str]:
    """Yields made-up paths that both lists of patterns may own."""
    files = {*existing, *map(str.lower, existing)}
    ours = _all_shapes(one, files)
    theirs = _all_shapes(other, files)
    # Against `**`, a pattern gives examples of its own: `src/tests/**` is within the reach of a bare `tests/`.
    for left, right in [*product(ours, theirs), *product(ours + theirs, [["**"]])]:
        paths = {"/".join(names) for names in _unify(left, right, "**", _common_names) if names}
        yield from sorted(paths, key=_plainest_first)


def _plainest_first(path: str) -> tuple[int, int, int, str]:
    hidden_names = f"/{path}".count("/.")
    return path.count("/"), hidden_names, len(path), path


def _all_shapes(patterns: Sequence[str], files: set[str]) -> list[list[str]]:
    spellings = dict.fromkeys([*patterns, *map(str.lower, patterns)])
    return [shape for pattern in spellings for shape in _shapes(pattern, files)]


def _anchored(pattern: str) -> str:
    pattern = re.sub(r"^(!?)\./?$", r"\1**", pattern)  # "." is the whole project
    return re.sub(r"^(!?)\./", r"\1/", pattern)


def _shapes(pattern: str, files: set[str]) -> Iterator[list[str]]:
    """Yields the paths that a pattern is meant for, as globs for each name: as a file, and as a folder."""
    pattern = _anchored(pattern).rstrip()
    names = [name for name in pattern.split("/") if name]
    if not names or pattern.startswith(("!", "#")):
        return
    if "/" not in pattern.rstrip("/") and re.search(r"[*?[]", pattern):
        names.insert(0, "**")
    if pattern.endswith("/"):
        yield [*names, "**", "*"]
        return
    if names[-1] == "**":
        yield [*names, "*"]
        return
    yield names
    # Any name could be a folder's, but `a.py/b.md` is no reason to keep `*.py` from `*.md`.
    is_file = "." in names[-1][1:] or "/".join(names) in files
    if not is_file:
        yield [*names, "**", "*"]


def _unify(
    one: list[str], other: list[str], star: str, common: Callable[[str, str], list[str]]
) -> list[tuple[str, ...]]:
    """Returns sequences that fit both globs. `common` gives the items that fit an item of each."""

    @cache
    def rest(i: int, j: int) -> list[tuple[str, ...]]:
        left = one[i : i + 1]
        right = other[j : j + 1]
        if not left and not right:
            return [()]
        # A star may stand for nothing.
        skipped = []
        if left == [star]:
            skipped += rest(i + 1, j)
        if right == [star]:
            skipped += rest(i, j + 1)
        sequences = list(skipped)
        if left and right:
            # A star that has taken an item stays, to take more.
            if left == right == [star]:
                tails = skipped
            elif left == [star]:
                tails = rest(i, j + 1)
            elif right == [star]:
                tails = rest(i + 1, j)
            else:
                tails = rest(i + 1, j + 1)
            if tails:
                sequences += [(item, *tail) for item in common(left[0], right[0]) for tail in tails]
        return sorted(dict.fromkeys(sequences), key=len)[:_MAX_EXAMPLES]

    return rest(0, 0)


def _common_names(one: str, other: str) -> list[str]:
    sequences = _unify(_characters(one), _characters(other), "*", _common_characters)
    names = ("".join(characters) for characters in sequences)
    return [name for name in names if name.strip(".")][:6]


def _characters(name: str) -> list[str]:
    """Splits the glob of one name into the globs of its characters. Several stars in a row are one."""
    return ["*" if glob.startswith("*") else glob for glob in re.findall(_CHARACTER, name)]


def _common_characters(one: str, other: str) -> list[str]:
    def fits(character: str, glob: str) -> bool:
        if glob.startswith("\\"):
            return character == glob[-1]
        return fnmatchcase(character, re.sub(r"^\[\^", "[!", glob))

    if one == other == "*":
        return ["x", "other"]  # unlike each other, so that a `!` pattern is unlikely to take out both
    plain = [character for character in one + other if character not in "*?[]!^\\"]
    escaped = [glob[-1] for glob in (one, other) if glob.startswith("\\")]
    candidates = dict.fromkeys([*plain, *escaped, "x", "0", "_"])
    return [character for character in candidates if fits(character, one) and fits(character, other)][:2]
