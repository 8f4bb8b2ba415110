"""Splits what follows a slash command into flags and the task."""

from __future__ import annotations

import re

from beeteam.engine.opening import Request
from beeteam.engine.spending import parse_budget
from beeteam.errors import Refusal

_SWITCHES = {"--allow-main": "allow_main", "--no-team": "no_team", "--accept-cost": "accept_cost"}
_LISTS = {"--with": "with_steps", "--without": "without_steps"}
_FLAG = rf"(?P<switch>{'|'.join(_SWITCHES)})|(?P<list>{'|'.join(_LISTS)}|--budget)(?:=|[ \t]+)(?P<value>[^\s-]\S*)"
_LEADING = re.compile(rf"(?:{_FLAG})(?:\s+|\Z)")
_TRAILING = re.compile(rf"(?<=\s)(?:{_FLAG})\Z")
_LONGEST_FLAG = 400


def parse(typed: str, request: Request | None = None) -> Request:
    """Flags count at the start and at the end. In between, and after a leading `--`, all is the task."""
    request, rest = request or Request(), typed.strip()
    while flag := _LEADING.match(rest):
        _apply(request, flag)
        rest = rest[flag.end() :]
    if rest in (*_LISTS, "--budget"):
        raise Refusal(f"{rest} needs {'the name of a step' if rest in _LISTS else 'a number of tokens'}.")
    if escape := re.match(r"--(\s+|\Z)", rest):
        rest = rest[escape.end() :]
    else:
        while flag := _TRAILING.search(rest, max(0, len(rest) - _LONGEST_FLAG)):
            _apply(request, flag)
            rest = rest[: flag.start()].rstrip()
    request.task = rest
    return request


def _apply(request: Request, flag: re.Match[str]) -> None:
    if flag["switch"]:
        setattr(request, _SWITCHES[flag["switch"]], True)
    elif flag["list"] == "--budget":
        request.budget = parse_budget(flag["value"])
    else:
        getattr(request, _LISTS[flag["list"]]).extend(flag["value"].split(","))
