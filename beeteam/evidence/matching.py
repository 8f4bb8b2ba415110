"""Finds quoted text token by token, so that layout is forgiven and a changed name, operator or number is not."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import merge
from itertools import accumulate, islice

_NEAR_LINES = 60  # how far an elision reaches, unless it says how many lines it stands for
_CHARACTERS_A_LINE = 130  # turns that reach into one for minified files
_STRETCH_TOKENS = 80
_STARTS_TRIED = 500  # on each side of the claimed line; bounds the work in a repetitive file
_ROWS_TRIED = 10_000  # the same, for a quote of many rows

_PLAIN = str.maketrans("\u2018\u2019\u201a\u201b\u201c\u201d\u201e\u201f", "''''\"\"\"\"", "\ufeff")
_TOKEN = re.compile(
    r"""
      (?: (?<![\w)\]])-(?=\.?\d) )? (?: (?<![\w.])\.(?=\d) )?  # a number keeps its sign and leading point,
      [^\W\u3040-\u30ff\u3400-\u9fff]+                         # (Chinese and Japanese go by the character)
      (?: (?<=\d) (?: \.\d\w* | ,\d{3}\b ) )*                  # and its decimals and thousands
    | [=!]== | (?: \*\* | // | << | >>>? | && | \|\| | \?\? )=? | [-+*/%&|^<>=!:~]= | [-=]> | \+\+ | -- | ::
    | "" | ''                                                  # an empty string is not " "
    | \S
    """,
    re.VERBOSE,
)
_PROSE = r"(?:[\w ,'’/-]|(?<!\w)[(\[]|[)\]]|\.(?!\w)|…){0,120}"
_LEFT_OUT = r"(?:omitted|elided|snip(?:ped)?|skipped|truncated|unchanged|more lines|lines? (?:later|removed|hidden))"
_COMMENT_START = r"(?:\#+|//+|\{?/\*+|<!--|--|;+|%)"
_ELISION = re.compile(
    rf"""^[ \t]* (?:
        {_COMMENT_START} [ \t]* [(\[]? (?:\.{{3}}|…) {_PROSE}                                # // ... the rest
      | (?=\S.{{0,120}}\b{_LEFT_OUT}\b)
        (?: {_COMMENT_START} | [(\[<…] | \.{{3}} ) {_PROSE} >?                               # [6 lines omitted]
      | (?:\.{{3}}|…) [ \t]* (?: {_COMMENT_START}{_PROSE} | [(\[]?\d+\ lines{_PROSE} )       # ... (6 lines)
      | ⋮
    ) [ \t]* (?:\*/\}}?|-->)? \r?$
    | /\*\ ?(?:\.{{3}}|…)\ ?\*/ | (?:\#|//)\ ?(?:\.{{3}}|…){_PROSE}\r?$ | \[(?:\.{{3}}|…)\] | \.{{3,}} | …""",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
# Among tokens: a comment or docstring with both its ends, and the start of a comment that ends with its line.
_BLOCK_COMMENT = re.compile(r""" (?:(?:{ )?/ \*.*?\* /(?: })?|< ! --.*? -- >|(?:r )?(""|'') ["'].*? \1 ["'])(?= )""")
_LINE_COMMENT = re.compile(r" (?:#|//|--) ")
_FENCE = re.compile(r"(?:```|~~~)[^\n`]*\n(.*)(?:```|~~~)", re.DOTALL)


def plain(text: str) -> str:
    """Returns the text in one Unicode form, with straight quotes."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text).translate(_PLAIN)


def unwrapped(text: str) -> str:
    """Returns the text without the code fence or backticks around it."""
    bare = text.strip()
    fenced = _FENCE.fullmatch(bare)
    if fenced:
        return fenced[1].rstrip("`~")
    if bare.startswith("`") and bare.endswith("`"):
        return bare.strip("`")
    return text


def between_elisions(text: str) -> list[str]:
    """Returns the parts of the text between marks such as "..." that stand for left-out lines."""
    return [part for part in _ELISION.split(text) if part.strip()]


def reach_of(text: str) -> int:
    """Returns how many lines an elision in the text may stand for."""
    return _NEAR_LINES + max(map(int, re.findall(r"\b(\d{1,4}) (?:more )?lines", text)), default=0)


def stretch_around(line: str, match: Match) -> str:
    """Returns the part of a very long line that a match starts in. It begins and ends with whole tokens."""
    wanted = match.tokens.split()[:_STRETCH_TOKENS]
    spans = list(_TOKEN.finditer(line))
    tokens = [plain(span[0]) for span in spans]
    candidates = (at for at, token in enumerate(tokens) if token == wanted[0])
    start = next((at for at in candidates if tokens[at : at + len(wanted)] == wanted), 0)
    # The stretch has a fixed length and starts with the quote, so looking it up again gives the same stretch.
    shown = spans[start : start + _STRETCH_TOKENS]
    return line[shown[0].start() : shown[-1].end()] if shown else ""


@dataclass(frozen=True)
class Match:
    first: int  # line
    last: int
    tokens: str  # those of the quote
    preceding: str  # the last few tokens before it on its first line
    whole: bool  # Nothing but a comment or a closing mark stands beside it on its lines.


class Text:
    """Lines as one string of tokens with a space on both sides of each, which `str.find` searches quickly."""

    def __init__(self, lines: Sequence[str]) -> None:
        rows = [" ".join([*_TOKEN.findall(plain(line)), ""]) for line in lines]
        self._tokens = " " + "".join(rows)
        self._vocabulary = set(self._tokens.split())
        self._starts = [0, *accumulate(map(len, rows))]

    def has(self, token: str) -> bool:
        return token in self._vocabulary

    def holds(self, parts: Sequence[str]) -> bool:
        """Returns whether the parts appear in order, however far apart."""
        needles = self._needles([[part] for part in parts])
        return bool(needles) and self._follow(needles, 0, reach=None) is not None

    def is_only(self, match: Match) -> bool:
        """Returns whether the match's tokens stand nowhere else in the text."""
        return self._tokens.count(match.tokens) <= 1

    def matches(self, parts: Sequence[Sequence[str]], line: int, reach: int) -> Iterator[Match]:
        """Yields where the parts appear in order and within `reach` lines of each other, nearest to `line` first.

        A part is a list of rows, between which only comments may stand.
        """
        needles = self._needles(parts)
        if not needles:
            return
        tokens = " " + "".join(row[1:] for part in needles for row in part)
        origin = self._starts[min(max(line, 1), len(self._starts)) - 1]
        tries = min(_STARTS_TRIED, 1 + _ROWS_TRIED // sum(map(len, needles)))
        sides = (islice(side(needles[0][0], origin), tries) for side in (self._onward, self._backward))
        for start in merge(*sides, key=lambda at: abs(self._line(at) - line)):
            end = self._rows_end(needles[0], start)
            if end is not None:
                end = self._follow(needles[1:], end, reach)
            if end is not None:
                yield self._match(start, end, tokens)

    def _match(self, start: int, end: int, tokens: str) -> Match:
        first = self._line(start)
        last = self._line(end - 1)
        preceding = self._tokens[max(self._starts[first - 1], start - 20) : start]
        rest = self._tokens[end : min(self._starts[last] + 1, end + 20)]
        ends_its_line = not rest.strip(" ;,:{") or bool(_LINE_COMMENT.match(rest))
        return Match(first, last, tokens, preceding, whole=not preceding and ends_its_line)

    def _needles(self, parts: Sequence[Sequence[str]]) -> list[list[str]]:
        """Returns each part's rows as strings of tokens, or nothing if the text lacks one of their tokens."""
        needles = []
        for part in parts:
            rows = [_TOKEN.findall(plain(row)) for row in part]
            if not all(map(self._vocabulary.issuperset, rows)):
                return []
            if any(rows):
                needles.append([f" {' '.join(tokens)} " for tokens in rows if tokens])
        return needles

    def _line(self, at: int) -> int:
        return bisect_right(self._starts, at)

    def _line_end(self, line: int) -> int:
        return self._starts[min(line, len(self._starts) - 1)]

    def _onward(self, needle: str, at: int, limit: int | None = None) -> Iterator[int]:
        while (at := self._tokens.find(needle, at, limit)) >= 0:
            yield at
            at += 1

    def _backward(self, needle: str, at: int) -> Iterator[int]:
        while (at := self._tokens.rfind(needle, 0, at + len(needle) - 1)) >= 0:
            yield at

    def _rows_end(self, rows: Sequence[str], at: int) -> int | None:
        """Returns where the rows end, if they start at `at` with nothing but comments between them."""
        for row in rows:
            limit = at + _NEAR_LINES * _CHARACTERS_A_LINE
            while not self._tokens.startswith(row, at):
                if at >= limit:
                    return None
                comment = _BLOCK_COMMENT.match(self._tokens, at, limit)
                if comment:
                    at = comment.end()
                elif _LINE_COMMENT.match(self._tokens, at):
                    at = self._line_end(self._line(at))
                else:
                    return None
            at += len(row) - 1
        return at

    def _follow(self, parts: Sequence[Sequence[str]], at: int, reach: int | None) -> int | None:
        """Returns where the last part ends, if they all follow `at` in order, each within reach of the one before."""
        for rows in parts:
            limit = None
            if reach:
                limit = min(self._line_end(self._line(at) + reach), at + reach * _CHARACTERS_A_LINE) + len(rows[0])
            ends = (self._rows_end(rows, start) for start in self._onward(rows[0], at, limit))
            end = next(filter(None, ends), None)
            if end is None:
                return None
            at = end
        return at
