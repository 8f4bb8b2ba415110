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
    """Flags count at the start and at the end. In between, and after a leading `--`, all is the task.

    So is a flag that the recipe has no use for, as in "ruff crashes with --fix".
    """
    request, rest = request or Request(), typed.strip()
    flags = [flag for flag in FLAGS.values() if recipe is None or flag.applies(recipe)]
    switches, valued = ("|".join(f.name for f in flags if bool(f.value) == wanted) for wanted in (False, True))
    pattern = rf"(?:(?P<switch>{switches})|(?P<valued>{valued})(?:=|[ \t]+)(?P<value>{_VALUE}))"
    while found := re.match(rf"{pattern}(?:\s+|\Z)", rest):
        _apply(request, found)
        rest = rest[found.end() :]
    if rest in FLAGS and (value := FLAGS[rest].value):
        raise Refusal(f"{rest} needs {value.described}.")
    if escape := re.match(r"--(\s+|\Z)", rest):
        rest = rest[escape.end() :]
    elif trailing:
        while found := re.compile(rf"(?<=\s){pattern}\Z").search(rest, max(0, len(rest) - _LONGEST_FLAG)):
            _apply(request, found)
            rest = rest[: found.start()].rstrip()
    request.task = rest
    return request


def _apply(request: Request, found: re.Match[str]) -> None:
    value = re.sub(r"""'([^']*)'|"([^"]*)\"""", lambda part: part[1] or part[2] or "", found["value"] or "")
    FLAGS[found["switch"] or found["valued"]].set(request, value)
