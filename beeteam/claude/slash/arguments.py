"""Splits what follows a slash command into flags and the task."""

from __future__ import annotations

import re

from beeteam.engine.budget import parse_budget
from beeteam.engine.opening import Request
from beeteam.errors import Refusal

_SWITCHES = {
    "--allow-main": "allow_main",
    "--no-team": "no_team",
    "--accept-cost": "accept_cost",
    "--approve-plans": "approve_plans",
}
_LISTS = {"--with": "with_steps", "--without": "without_steps"}
_VALUED = {
    **dict.fromkeys(_LISTS, "the name of a step"),
    "--budget": "a number of tokens",
    "--from": "the name of a run",
    "--allow-command": "a command in quotes",
}
_VALUE = r"""(?:'[^']*'|"[^"]*")+|[^\s-]\S*"""
_FLAG = rf"(?P<switch>{'|'.join(_SWITCHES)})|(?P<list>{'|'.join(_VALUED)})(?:=|[ \t]+)(?P<value>{_VALUE})"
_LEADING = re.compile(rf"(?:{_FLAG})(?:\s+|\Z)")
_TRAILING = re.compile(rf"(?<=\s)(?:{_FLAG})\Z")
_LONGEST_FLAG = 1100


def parse(typed: str, request: Request | None = None) -> Request:
    """Flags count at the start and at the end. In between, and after a leading `--`, all is the task."""
    request, rest = request or Request(), typed.strip()
    while flag := _LEADING.match(rest):
        _apply(request, flag)
        rest = rest[flag.end() :]
    if rest in _VALUED:
        raise Refusal(f"{rest} needs {_VALUED[rest]}.")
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
    elif flag["list"] == "--from":
        request.from_run = flag["value"]
    elif flag["list"] == "--allow-command":
        request.allow_commands.append(
            re.sub(r"""'([^']*)'|"([^"]*)\"""", lambda part: part[1] or part[2] or "", flag["value"])
        )
    else:
        getattr(request, _LISTS[flag["list"]]).extend(flag["value"].split(","))
