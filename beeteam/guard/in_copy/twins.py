"""A call in a worker's copy has a twin: the same call in the project, for which the user's rules were written."""

from __future__ import annotations

import os
import re
import shlex

from beeteam.guard.event import HookEvent
from beeteam.guard.identity import Caller, project_of_copy
from beeteam.guard.paths import is_inside
from beeteam.guard.permission_rules import PATH_ARGUMENTS
from beeteam.names import COPIES, SHELL_TOOLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def own_copies(caller: Caller) -> list[str]:
    """Returns the worker's copies, as far as they really are copies of this project.

    The published rules lie in the repository, which could name any folder there.
    """
    if not caller.worker:
        return []
    return [copy for copy in caller.copies if is_inside(copy, caller.root) or project_of_copy(copy) == caller.root]


def places(caller: Caller) -> list[str]:
    """Returns the folders whose rules count for a copy: the project, and the one by which rules name its copies."""
    return [caller.root, os.path.join(caller.root, COPIES, os.path.basename(caller.root))]


def of(event: HookEvent, caller: Caller) -> list[dict[str, Any]]:
    """Returns the call's arguments for each of `places`, or none if the call has nothing to do with a copy."""
    copies = own_copies(caller)
    if not copies:
        return []
    if event.tool in SHELL_TOOLS:
        line = event.argument("command")
        return [{**event.input, "command": _moved_line(line, copies, place)} for place in places(caller)]
    if event.tool not in PATH_ARGUMENTS:
        return []
    key = PATH_ARGUMENTS[event.tool]
    if event.tool == "Glob" and os.path.isabs(event.argument("pattern")):
        key = "pattern"
    path = os.path.expanduser(event.argument(key))
    if not os.path.isabs(path):  # The client reads it from the worker's folder, and its twin from the project.
        return [event.input]
    inside = path_in(copies, path)
    if inside is None:
        return []
    return [{**event.input, key: os.path.normpath(os.path.join(place, inside))} for place in places(caller)]


def path_in(copies: list[str], path: str) -> str | None:
    """Returns where the path really leads, from the top of the copy that holds it, or None if no copy does."""
    for copy in copies:
        if is_inside(path, copy):
            return os.path.relpath(os.path.realpath(path), os.path.realpath(copy))
    return None


def _moved_line(line: str, copies: list[str], place: str) -> str:
    def moved(match: re.Match[str]) -> str:
        quote = match[1]
        return quote + place if quote else shlex.quote(place)

    any_copy = "|".join(map(re.escape, copies))
    return re.sub(rf"""(["']?)(?<![\w/.~-])(?:{any_copy})(?=$|[\s/"';&|)])(?!/\.\.)""", moved, line)
