"""Find quoted text token by token, so that layout is forgiven and a changed name, operator or number is not."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from heapq import merge
from itertools import accumulate, islice

NEAR_LINES = 60  # how far an elision may reach
NEAR_CHARACTERS = 8000  # the same, for minified files
_STARTS_TRIED = 500  # on each side of the claimed line; bounds the work in a repetitive file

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
_ELISION = re.compile(r"^[ \t]*(?:#|//|/\*)[ \t]*(?:\.{3}|…)[ \t]*(?:\*/)?\r?$|\[(?:\.{3}|…)\]|\.{3,}|…", re.MULTILINE)
_FENCE = re.compile(r"(?:```|~~~)[^\n`]*\n(.*)(?:```|~~~)", re.DOTALL)


def plain(text: str) -> str:
    """The text in one Unicode form, with straight quotes."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_PLAIN)


def unwrapped(text: str) -> str:
    """The text without the code fence or backticks around it."""
    bare = text.strip()
    if fenced := _FENCE.fullmatch(bare):
        return fenced[1].rstrip("`~")
    return bare.strip("`") if bare.startswith("`") and bare.endswith("`") else text


def between_elisions(text: str) -> list[str]:
    return [part for part in _ELISION.split(text) if part.strip()]


class Text:
    """Lines as one string of tokens with a space on both sides of each, which `str.find` searches quickly."""

    def __init__(self, lines: Sequence[str]) -> None:
        rows = [" ".join([*_TOKEN.findall(plain(line)), ""]) for line in lines]
        self._tokens = " " + "".join(rows)
        self._vocabulary = set(self._tokens.split())
        self._starts = [0, *accumulate(map(len, rows))]

    def holds(self, parts: Sequence[str]) -> bool:
        """Whether the parts appear in order, however far apart."""
        needles = self._needles(parts)
        return bool(needles) and self._follow(needles, 0, near=False) is not None

    def matches(self, parts: Sequence[str], line: int) -> Iterator[tuple[int, int, str]]:
        """Where the parts appear in order and near each other, nearest to `line` first.

        Each match is its first line, its last line, and the last few tokens before it on its first line.
        """
        needles = self._needles(parts)
        if not needles:
            return
        origin = self._starts[min(max(line, 1), len(self._starts)) - 1]
        sides = (islice(side(needles[0], origin), _STARTS_TRIED) for side in (self._onward, self._backward))
        for start in merge(*sides, key=lambda at: abs(self._line(at) - line)):
            end = self._follow(needles[1:], start + len(needles[0]) - 1, near=True)
            if end is not None:
                first = self._line(start)
                yield first, self._line(end - 1), self._tokens[max(self._starts[first - 1], start - 20) : start]

    def _needles(self, parts: Sequence[str]) -> list[str]:
        tokenised = [tokens for part in parts if (tokens := _TOKEN.findall(plain(part)))]
        known = all(map(self._vocabulary.issuperset, tokenised))
        return [f" {' '.join(tokens)} " for tokens in tokenised] if known else []

    def _line(self, at: int) -> int:
        return bisect_right(self._starts, at)

    def _onward(self, needle: str, at: int) -> Iterator[int]:
        while (at := self._tokens.find(needle, at)) >= 0:
            yield at
            at += 1

    def _backward(self, needle: str, at: int) -> Iterator[int]:
        while (at := self._tokens.rfind(needle, 0, at + len(needle) - 1)) >= 0:
            yield at

    def _follow(self, needles: Sequence[str], at: int, *, near: bool) -> int | None:
        for needle in needles:
            reach = len(self._tokens)
            if near:
                reach = min(self._starts[min(self._line(at) + NEAR_LINES, len(self._starts) - 1)], at + NEAR_CHARACTERS)
            if (at := self._tokens.find(needle, at, reach + len(needle))) < 0:
                return None
            at += len(needle) - 1
        return at
