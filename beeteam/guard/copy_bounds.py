"""Where a worker that has a copy of the project may write."""

from __future__ import annotations

import os

from beeteam.guard.identity import Caller
from beeteam.guard.paths import is_inside


def shared_folders(caller: Caller) -> list[str]:
    """Each shared folder in the project and in the worker's copies, where it is a link or a folder of links."""
    tops = [*caller.copies, caller.rules["base"]]
    found = []
    for folder in caller.worker_rules.get("shared", []):
        top = next((top for top in tops if folder.startswith(os.path.join(top, ""))), None)
        found += [os.path.join(each, os.path.relpath(folder, top)) for each in tops] if top else [folder]
    return found


def objection(caller: Caller, path: str) -> str:
    """Why the path belongs to someone else, or "" if it is the worker's own or lies outside the project."""
    for folder in shared_folders(caller):
        if is_inside(path, folder):
            return f"{path} is in a dependency folder that your copy shares with the user's project. Leave it as it is."
    if any(is_inside(path, folder) for folder in caller.own_folders):
        return ""
    others = (worker.get(key) for worker in caller.rules["workers"].values() for key in ("workdir", "basedir"))
    if any(folder and is_inside(path, str(folder)) for folder in (caller.root, caller.rules["base"], *others)):
        return f"{path} is not in your copy of the project. Work in {caller.copies[0]}, with absolute paths or `cd`."
    return ""
