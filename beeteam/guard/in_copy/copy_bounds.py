"""Where a worker that has a copy of the project may write."""

from __future__ import annotations

import os

from beeteam.guard.identity import Caller
from beeteam.guard.paths import is_inside


def shared_folders(caller: Caller) -> list[str]:
    """Returns each shared folder, both in the project and in the worker's copies, where links stand for it."""
    tops = [*caller.copies, caller.rules["base"]]
    folders = []
    for shared in caller.worker_rules.get("shared", []):
        holder = next((top for top in tops if shared.startswith(os.path.join(top, ""))), None)
        if holder:
            inside = os.path.relpath(shared, holder)
            folders += [os.path.join(top, inside) for top in tops]
        else:
            folders.append(shared)
    return folders


def objection(caller: Caller, path: str) -> str | None:
    """Returns why the path is someone else's, or None if it is the worker's own or lies outside the project."""
    for folder in shared_folders(caller):
        if is_inside(path, folder):
            return f"{path} is in a dependency folder that your copy shares with the user's project. Leave it as it is."
    if any(is_inside(path, folder) for folder in caller.own_folders):
        return None
    others = (worker.get(key) for worker in caller.rules["workers"].values() for key in ("workdir", "basedir"))
    if any(folder and is_inside(path, str(folder)) for folder in (caller.root, caller.rules["base"], *others)):
        return f"{path} is not in your copy of the project. Work in {caller.copies[0]}, with absolute paths or `cd`."
    return None
