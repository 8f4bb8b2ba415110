"""Reads a quote without what a model adds to it: fences, line numbers, the marks of a diff, a notebook's tags."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from beeteam.evidence.matching import between_elisions, plain, unwrapped

# As the Read tool, cat -n and grep -n print them, the last with or without the file's name, or as "L12:".
_LINE_NUMBER = re.compile(
    r"""\s* (?: [^\s:]{1,200}?\.\w{1,10}[:-](?=\d+[:-]) | >\s* )?
    (?P<label>L|[Ll]ines?\ )? (?P<number>\d{1,9}) (?:[-–]L?\d{1,9}(?=:))?
    (?P<separator>\ ?[\t→:|│]|-|\ \ |\ |$)""",
    re.VERBOSE,
)
_DIFF_HEADER = re.compile(r"(?:---|\+\+\+) (?:\"?[ab]/|/dev/null)|diff --git |index [0-9a-f]+\.\.|\\ No newline at end")
_HUNK_HEADER = re.compile(r"@@(?: -\d+(?:,\d+)? \+\d+(?:,\d+)? @@.*| \.{3} @@|)\s*$")
_CELL_TAG = re.compile(r"</?cell(?: id=[^>\n]*)?>|<(cell_type|language)>\w+</\1>")
_POINTER = re.compile(r"(?<=\S)[ \t]+(?:(?:#|//)[ \t]*(?:<-+|←|BUG\b)|<--+ |←).*")

# What may stand before a match on its line. Cutting a prefix off a quote must not hide a changed number or sign.
_ANYTHING = re.compile("")
_NOTHING = re.compile("$")
_NO_NUMBER = re.compile(r"(?!.*\d(?: [-:|])?$)")


@dataclass(frozen=True)
class Reading:
    """One way to take a quote."""

    text: str
    before: re.Pattern[str] = _ANYTHING


@dataclass(frozen=True)
class Hunk:
    """A quote taken as a diff. A side is None if the quote has no row that belongs to that side alone."""

    old: Reading | None
    new: Reading | None


def is_blank(quote: str, line: int, claimed: str | None) -> bool:
    """Returns whether the quote holds nothing but decoration. `claimed` is what the cited line reads."""
    if quote.strip() == claimed and any(map(str.isalpha, quote)):  # The file's own line may read like an elision.
        return False
    parts = between_elisions(unwrapped(plain(quote)))
    for row in "\n".join(parts).split("\n"):
        if row.strip() != claimed:
            row = _without_number(row, line)
        if row.replace("`", "").strip():
            return False
    return True


def _without_number(row: str, line: int) -> str:
    number = _LINE_NUMBER.match(row)
    # A bare number other than the claimed line's may be the file's own.
    if number and (number["separator"].strip(" ") or int(number["number"]) == line):
        return row[number.end() :]
    return row


def readings(quote: str, line: int) -> list[Reading]:
    """Returns the quote as written, then without each kind of decoration."""
    quote = plain(quote)
    bare = _POINTER.sub("", _CELL_TAG.sub("\n", unwrapped(quote)))
    ways = [Reading(quote), Reading(unwrapped(quote)), Reading(bare)]
    rows = _rows(bare)
    number = next(filter(None, map(_LINE_NUMBER.match, rows[:2])), None)
    if number:
        if int(number["number"]) == line or number["label"]:
            ways.append(Reading(_without_numbers(rows), _NO_NUMBER))
        elif number["separator"] not in ("", " "):
            ways.append(Reading(_without_numbers(rows), _NOTHING))
    return list(dict.fromkeys(ways))


def hunks(quote: str, line: int) -> Iterator[Hunk]:
    """Yields each way to take the quote as rows of a diff."""
    for reading in readings(unwrapped(plain(quote)), line):
        written = _rows(reading.text)
        rows = ["..." if _HUNK_HEADER.match(row) else row for row in written if not _DIFF_HEADER.match(row)]
        has_added = any(row.startswith("+") for row in rows)
        has_removed = any(row.startswith("-") for row in rows)
        is_negative_number = re.fullmatch(r"-[\d.]+,?", reading.text.strip())
        has_headers = rows != written
        if not has_headers and (is_negative_number or not (has_added or has_removed)):
            continue
        if has_added and has_removed:  # The signs may be the code's own, as in a list or a sum that goes on.
            yield Hunk(None, _side(rows, without=""))
        old = _side(rows, without="+") if has_removed else None
        new = _side(rows, without="-") if has_added or not has_removed else None
        yield Hunk(old, new)


def _side(rows: list[str], without: str) -> Reading:
    kept = [row for row in rows if row[0] != without]
    unmarked = [row[1:] if row[0] in "+-" else row for row in kept]
    return Reading("\n".join(unmarked), _NOTHING)


def _rows(text: str) -> list[str]:
    return [row for row in text.replace("\r\n", "\n").split("\n") if row.strip()]


def _without_numbers(rows: list[str]) -> str:
    kept = []
    expected = None
    for row in rows:
        number = _LINE_NUMBER.match(row)
        in_turn = number and expected in (None, int(number["number"]))
        if number and (in_turn or number["label"] or number["separator"] not in ("", " ")):
            if not in_turn:
                kept.append("...")  # grep prints only the lines that match
            row = row[number.end() :]
            expected = int(number["number"]) + 1
        if row != "--":
            kept.append(row)
    return "\n".join(kept)
