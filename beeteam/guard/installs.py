"""Keeps a worker in a copy from installing into the dependency folders that it shares with the project."""

from __future__ import annotations

import os
import re

from beeteam import shell
from beeteam.guard import copy_bounds
from beeteam.guard.identity import Caller
from beeteam.guard.paths import is_inside

_NODE = r"i|install|ci|clean-install|add|rm|remove|un|uninstall|up|update|upgrade|prune|dedupe|link|unlink|rebuild"
_PYTHON = r"install|uninstall|sync|add|remove|update"
_ENVIRONMENTS = (".venv", "venv", "env", "__pypackages__")
# For each package manager: the subcommands that install or remove, and the names of the folders that they change.
_MANAGERS = {
    **dict.fromkeys(("npm", "pnpm", "bun"), (_NODE, ("node_modules",))),
    "yarn": (f"{_NODE}|", ("node_modules", ".yarn")),  # With no subcommand, yarn installs.
    **dict.fromkeys(
        ("pip", "poetry", "pipenv", "pdm", "rye", "conda", "mamba", "micromamba"), (_PYTHON, _ENVIRONMENTS)
    ),
    "uv": (f"{_PYTHON}|venv", _ENVIRONMENTS),
    "pip-sync": (".*", _ENVIRONMENTS),
    "composer": ("i|install|update|require|remove", ("vendor",)),
    "bundle": ("install|update|add|remove|clean|", ("vendor", "bundle")),
    "pod": ("install|update", ("Pods",)),
    "mix": (r"deps\.(get|update|clean)", ("deps",)),
}
_INSTALLS_NOTHING_HERE = r"--(dry-run|help|version|global|package-lock-only|lockfile-only|no-sync)|-[hg]"


def objection(call: shell.Call, caller: Caller) -> str:
    names = next(filter(None, map(_changed_folders, call.readings)), ())
    if not names or _has_own_place(call, caller, names):
        return ""
    for folder in copy_bounds.shared_folders(caller):
        if os.path.basename(folder) in names or (names is _ENVIRONMENTS and _is_environment(folder)):
            return (
                f"That would change {folder}, which your copy shares with the user's project. The project's "
                "dependencies are already installed there. If one is missing, name it in your handoff."
            )
    if is_inside(call.cwd, caller.rules["base"]) and not any(is_inside(call.cwd, copy) for copy in caller.copies):
        return f"That would install into the user's project. Your copy is {caller.copies[0]}"
    return ""


def _changed_folders(words: list[str]) -> tuple[str, ...]:
    program = words[0].rstrip("0123456789.")  # pip3.12 is pip
    if program not in _MANAGERS or any(re.fullmatch(_INSTALLS_NOTHING_HERE, word) for word in words):
        return ()
    rest = shell.after_options([program, *words[1:]])
    if rest[:1] == ["pip"]:
        rest = shell.after_options([program, *rest[1:]])
    elif rest[:1] == ["workspace"]:
        rest = rest[2:]
    subcommands, names = _MANAGERS[program]
    return names if words[1:] != ["-v"] and re.fullmatch(subcommands, "".join(rest[:1])) else ()


def _has_own_place(call: shell.Call, caller: Caller, names: tuple[str, ...]) -> bool:
    """Whether the command installs into a place that is neither shared nor the project's."""
    words = call.readings[0]
    if names is not _ENVIRONMENTS:
        return "$" not in call.cwd and not any(is_inside(call.cwd, top) for top in (caller.root, *caller.copies))
    # A Python installer changes the active environment wherever it runs, unless it is pointed at another.
    pairs = list(zip(["", *words], words))
    places = [word for before, word in pairs if before in ("-t", "--target", "venv") and not word.startswith("-")]
    # An environment's python is a link to the system's, so it is the folder that counts.
    places += [word.partition("/bin/")[0] for before, word in pairs if before in ("", "--python") and "/bin/" in word]
    return (
        bool(places) and "$" not in places[0] and not copy_bounds.objection(caller, shell.absolute(places[0], call.cwd))
    )


def _is_environment(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in ("pyvenv.cfg", "conda-meta"))
