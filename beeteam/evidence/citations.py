"""Finds the lines that a citation means. A quote only locates them: what is shown is read from the file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from beeteam.evidence import quotes
from beeteam.evidence.files import Files, Version, View
from beeteam.evidence.matching import Match, between_elisions, reach_of, stretch_around
from beeteam.evidence.quotes import Reading

_NEARBY = 10  # lines between the claimed place and a short quote that the file repeats
_MAX_WIDTH = 2000  # of a line that is kept whole; a minified file's may have megabytes
# Words that stand all over a program, and so point to no place in it.
_COMMONPLACE = re.compile(
    r"""and|as|assert|async|await|begin|break|case|catch|class|const|continue|def|default|defer|do|done|elif|else|end
    |err|esac|except|export|false|fi|final|finally|fn|for|from|func|function|if|import|in|is|let|match|mut|new|nil|none
    |not|null|ok|or|pass|private|pub|public|raise|return|self|static|switch|then|this|throw|true|try|undefined|var|void
    |while|with|yield|[01]""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Lookup:
    path: str  # relative to the project, with forward slashes, when it is inside; else as given
    line: int  # where the quote starts; the claimed line if not found
    end: int  # the quote's last line
    text: str  # the file's own lines, "" if not found
    problem: str  # "" when found; else the reason, for the author
    rev: str = ""  # the revision that holds the lines, if the project as it is does not


class Sources:
    """The files that citations are looked up in.

    `views`, if given, are read in order in place of the working tree. `aliases` are folders whose absolute paths mean
    the project's. `deleted_in` is the commit before the reviewed change, which holds the lines that it deleted.
    """

    def __init__(
        self, root: Path, *, views: Sequence[View] = (), aliases: Sequence[Path] = (), deleted_in: str = ""
    ) -> None:
        self._files = Files(root, views, aliases)
        self._deleted_in = deleted_in

    def look_up(self, path: str, line: int, quote: str, rev: str | None = None, *, deleted: bool = True) -> Lookup:
        """Finds the quote, nearest to the claimed line. Never raises.

        Without `deleted`, a line that is gone is found only if the quote marks it with a diff's `-`.
        """
        rev = rev or ""
        cited = self._files.versions(path, rev)[0]
        position = cited.position(line)
        claimed = None
        if 0 < position <= len(cited.lines):
            claimed = cited.lines[position - 1].strip()
        if quotes.is_blank(quote, line, claimed):
            problem = cited.problem or "the quote is blank; copy the code from the file"
            return Lookup(cited.path, line, line, "", problem, rev)
        for lookup in self._attempts(path, line, quote, rev, deleted):
            if lookup:
                return lookup
        problem = cited.problem or _why_not(cited, line, quote, claimed)
        return Lookup(cited.path, line, line, "", problem, rev)

    def around(self, path: str, line: int, text: str, rev: str | None, margin: int) -> list[tuple[int, str]]:
        """Returns the numbered lines found as `text`, with `margin` more on each side, or none if they are gone."""
        for version in self._files.versions(path, rev or ""):
            start = version.position(line) - 1
            end = start + text.count("\n") + 1
            if "\n".join(version.lines[start:end]) == text:
                shown = slice(max(0, start - margin), end + margin)
                return list(zip(version.numbers[shown], version.lines[shown]))
        return []

    def _attempts(self, path: str, line: int, quote: str, rev: str, deleted: bool) -> Iterator[Lookup | None]:
        """Yields the lookups, best first. Every row of the quote is in one that succeeds, or in its other side."""

        def find(reading: Reading, *revisions: str) -> Lookup | None:
            for revision in dict.fromkeys(revisions):
                for version in self._files.versions(path, revision):
                    lookup = _find(version, reading, line)
                    if lookup:
                        return lookup
            return None

        readings = quotes.readings(quote, line)
        yield from (find(reading, rev) for reading in readings)
        before = self._revisions_before(rev)
        for hunk in quotes.hunks(quote, line):
            old = find(hunk.old, *before) if hunk.old else None
            new = find(hunk.new, rev, "") if hunk.new else None
            if (hunk.old and not old) or (hunk.new and not new):
                continue
            only_old_is_at_rev = old and new and old.rev == rev and new.rev != rev
            yield old if only_old_is_at_rev or not new else new
        if deleted and self._deleted_in:
            yield from (find(reading, self._deleted_in) for reading in readings)

    def _revisions_before(self, rev: str) -> tuple[str, str]:
        """Returns the revisions in which the old side of a quoted diff is sought, in order."""
        if self._deleted_in:
            return self._deleted_in, rev
        if rev:
            return rev, f"{rev}^"
        # Outside a review, a quoted diff is that of the working tree against the last commit.
        return rev, "HEAD"


def _matches(version: Version, text: str, line: int) -> Iterator[Match]:
    """Yields where the text stands as it is, then with lines left out, then with comments left out too."""
    if not text.isascii() and version.text.has("\ufffd"):
        yield from _matches_exactly(version, text, line)
        # The bytes of a legacy encoding are shown as U+FFFD, and a reader may guess the letter.
        text = re.sub(r"[^\0-\x7f…]", "\ufffd", text)
    yield from _matches_exactly(version, text, line)


def _matches_exactly(version: Version, text: str, line: int) -> Iterator[Match]:
    parts = between_elisions(text)
    as_it_is = ((text,),)
    with_lines_left_out = tuple((part,) for part in parts)
    with_comments_left_out = tuple(tuple(part.split("\n")) for part in parts)
    ways = [as_it_is, with_lines_left_out, with_comments_left_out]
    for way in dict.fromkeys(ways):
        yield from version.text.matches(way, line, reach_of(text))


def _find(version: Version, reading: Reading, line: int) -> Lookup | None:
    at = version.position(line)
    for match in _matches(version, reading.text, at):
        if reading.before.match(match.preceding) and (match.first == at or _identifies(version, match, at)):
            rows = version.lines[match.first - 1 : match.last]
            shown = "\n".join(rows)
            if len(rows) == 1 and len(shown) > _MAX_WIDTH:
                shown = stretch_around(shown, match)
            first = version.numbers[match.first - 1]
            last = version.numbers[match.last - 1]
            return Lookup(version.path, first, last, shown, "", version.rev)
    return None


def _identifies(version: Version, match: Match, claimed: int) -> bool:
    """Whether a quote says enough to overrule the line number that came with it."""
    words = [word for word in re.findall(r"\w+", match.tokens) if not _COMMONPLACE.fullmatch(word)]
    letters = sum(map(len, words))
    if not words:
        return False
    if len(words) > 1 and letters >= 6:
        return True
    if match.whole and abs(match.first - claimed) <= _NEARBY:
        return True
    return (match.whole or letters >= 8 or len(match.tokens.split()) >= 3) and version.text.is_only(match)


def _why_not(version: Version, line: int, quote: str, claimed: str | None) -> str:
    slight = any(
        reading.before.match(match.preceding)
        for reading in quotes.readings(quote, line)
        for match in _matches(version, reading.text, version.position(line))
    )
    problem = f"the quote is not in {version.name}"
    if slight:
        problem = f"the quote is too slight to identify a place, and is not on the cited line of {version.name}"
    if claimed is None:
        last = version.numbers[-1] if version.numbers else 0
        return f"{problem}; the file ends at line {last}"
    if not claimed:
        return f"{problem}; line {line} is blank"
    number = version.numbers[version.position(line) - 1]
    if len(claimed) > 200:
        claimed = f"{claimed[:200]}…"
    return f"{problem}; line {number} reads: {claimed}"
