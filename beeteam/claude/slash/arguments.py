"""Splits what follows a slash command into flags and the task."""

from __future__ import annotations

import re

from beeteam.engine.starting.request import FLAGS, Request
from beeteam.errors import Refusal
from beeteam.run.recipe import ResolvedRecipe

_VALUE = r"""(?:'[^']*'|"[^"]*")+|[^\s-]\S*"""
_LONGEST_FLAG = 1100


def parse(
    typed: str, request: Request | None = None, recipe: ResolvedRecipe | None = None, *, trailing: bool = True
) -> Request:
    """Returns the request with the flags and the task that were typed.

    Flags count at the start and at the end. In between, and after a leading `--`, all is the task.
    So is a flag that the recipe has no use for, as in "ruff crashes with --fix".
    """
    request = request or Request()
    pattern = _flag_pattern(recipe)
    rest = _take_leading(request, pattern, typed.strip())
    if rest in FLAGS:
        value = FLAGS[rest].value
        if value:
            raise Refusal(f"{rest} needs {value.described}.")
    escape = re.match(r"--(\s+|\Z)", rest)
    if escape:
        rest = rest[escape.end() :]
    elif trailing:
        rest = _take_trailing(request, pattern, rest)
    request.task = rest
    return request


def _flag_pattern(recipe: ResolvedRecipe | None) -> str:
    flags = [flag for flag in FLAGS.values() if recipe is None or flag.applies(recipe)]
    switches = "|".join(flag.name for flag in flags if not flag.value)
    valued = "|".join(flag.name for flag in flags if flag.value)
    return rf"(?:(?P<switch>{switches})|(?P<valued>{valued})(?:=|[ \t]+)(?P<value>{_VALUE}))"


def _take_leading(request: Request, pattern: str, text: str) -> str:
    """Sets the flags with which the text begins, and returns the rest."""
    while match := re.match(rf"{pattern}(?:\s+|\Z)", text):
        _apply(request, match)
        text = text[match.end() :]
    return text


def _take_trailing(request: Request, pattern: str, text: str) -> str:
    """Sets the flags with which the text ends, and returns the rest."""
    last_flag = re.compile(rf"(?<=\s){pattern}\Z")
    while match := last_flag.search(text, max(0, len(text) - _LONGEST_FLAG)):
        _apply(request, match)
        text = text[: match.start()].rstrip()
    return text


def _apply(request: Request, match: re.Match[str]) -> None:
    unquoted = re.sub(r"""'([^']*)'|"([^"]*)\"""", lambda part: part[1] or part[2] or "", match["value"] or "")
    FLAGS[match["switch"] or match["valued"]].set(request, unquoted)
