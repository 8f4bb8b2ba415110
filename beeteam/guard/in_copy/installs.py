"""Keeps a worker in a copy from installing into what stays the user's.

That is a folder that `copies.share` names, or an environment outside the project. All else is the copy's own.
"""

from __future__ import annotations

import os
import re

from beeteam import shell
from beeteam.guard.identity import Caller
from beeteam.guard.in_copy import copy_bounds
from beeteam.guard.paths import is_inside

_NODE = r"i|install|ci|clean-install|add|rm|remove|un|uninstall|up|update|upgrade|prune|dedupe|link|unlink|rebuild"
_PYTHON = r"install|uninstall|sync|add|remove|update"
_ENVIRONMENTS = (".venv", "venv", "env", "__pypackages__")
_CONDA = ("conda", "mamba", "micromamba")
_CHOOSES_ENVIRONMENT = r"bin/activate\b|\b(PATH|VIRTUAL_ENV)="
# For each package manager: the subcommands that install or remove, and the names of the folders that they change.
_MANAGERS = {
    **dict.fromkeys(("npm", "pnpm", "bun"), (_NODE, ("node_modules",))),
    "yarn": (f"{_NODE}|", ("node_modules", ".yarn")),  # With no subcommand, yarn installs.
    **dict.fromkeys(("pip", "poetry", "pipenv", "pdm", "rye", *_CONDA), (_PYTHON, _ENVIRONMENTS)),
    "uv": (f"{_PYTHON}|venv", _ENVIRONMENTS),
    "pip-sync": (".*", _ENVIRONMENTS),
    "composer": ("i|install|update|require|remove", ("vendor",)),
    "bundle": ("install|update|add|remove|clean|", ("vendor", "bundle")),
    "pod": ("install|update", ("Pods",)),
    "mix": (r"deps\.(get|update|clean)", ("deps",)),
}
_INSTALLS_NOTHING_HERE = r"--(dry-run|help|version|global|package-lock-only|lockfile-only|no-sync)|-[hg]"


def objection(call: shell.Call, caller: Caller, line: str) -> str | None:
    """Returns why the call may not run, or None. `line` is the whole shell line that holds it."""
    return _shared_objection(call, caller) or _outside_objection(call, caller, line)


def _shared_objection(call: shell.Call, caller: Caller) -> str | None:
    names = next(filter(None, map(_changed_folders, call.readings)), ())
    if not names or _has_own_place(call, caller, names):
        return None
    for folder in copy_bounds.shared_folders(caller):
        if os.path.basename(folder) in names or (names is _ENVIRONMENTS and _is_environment(folder)):
            return (
                f"That would change {folder}, which your copy shares with the user's project. The project's "
                "dependencies are already installed there. If one is missing, name it in your handoff."
            )
    if is_inside(call.cwd, caller.rules["base"]) and not any(is_inside(call.cwd, copy) for copy in caller.copies):
        return f"That would install into the user's project. Your copy is {caller.copies[0]}"
    return None


def _outside_objection(call: shell.Call, caller: Caller, line: str) -> str | None:
    if call.words[:1] in (["mvn"], ["mvnw"]) and "install" in call.words and "maven.repo.local" not in line:
        return "That would replace the user's own build in their Maven repository. Use `mvn verify`, with `-pl X -am`."
    environment = _changed_environment(call, line)
    if not environment or any(is_inside(environment, folder) for folder in caller.own_folders):
        return None
    return (
        f"That would change {environment}, which is the user's own environment. If your copy has one, name its "
        "programs by their path, as in `.venv/bin/python -m pip`. Otherwise name what is missing in your handoff."
    )


def _changed_environment(call: shell.Call, line: str) -> str | None:
    """Returns the Python environment that the call would change, if it may be the user's.

    That is the active one, the one on PATH, a conda one, or the one that UV_PROJECT_ENVIRONMENT names.
    """
    outer = next((words for words in call.readings if "=" not in words[0]), [""])
    if outer[0] == "uv" and re.fullmatch(f"{_PYTHON}|run", "".join(shell.after_options(outer)[:1])):
        named = os.environ.get("UV_PROJECT_ENVIRONMENT", "")
        if os.path.isabs(named) and "UV_PROJECT_ENVIRONMENT=" not in line and "--no-sync" not in outer:
            return named
        return _active_environment() if "--active" in outer else None
    if _ENVIRONMENTS not in map(_changed_folders, call.readings) or "venv" in outer[:2]:
        return None
    place = _named_place(call)
    if place:
        folder = os.path.realpath(shell.absolute(place, call.cwd))
        in_use = (_active_environment(), _environment_of("python3"))
        is_users = folder in in_use or os.path.isdir(os.path.join(folder, "conda-meta"))
        return folder if is_users else None
    if outer[0] in _CONDA:
        return _active_environment() or "a conda environment"
    if re.search(_CHOOSES_ENVIRONMENT, line):
        return None
    if outer[0] in ("uv", "poetry", "pipenv", "pdm", "rye") and "--system" not in outer:
        return _active_environment()
    if outer[0].startswith("pip"):
        return _environment_of(call.words[0])
    return _environment_of("python3")


def _active_environment() -> str | None:
    active = os.environ.get("VIRTUAL_ENV")
    if not active and os.environ.get("CONDA_DEFAULT_ENV") != "base":
        active = os.environ.get("CONDA_PREFIX")
    return os.path.realpath(active) if active else None


def _environment_of(program: str) -> str | None:
    """Returns the environment in which PATH finds the program: `/env` for `/env/bin/pip`."""
    folders = (folder for folder in os.get_exec_path() if os.path.isfile(os.path.join(folder, program)))
    return next((os.path.realpath(os.path.dirname(folder)) for folder in folders), None)


def _changed_folders(words: list[str]) -> tuple[str, ...]:
    """Returns the names of the dependency folders that the command changes, if it installs or removes."""
    program = words[0].rstrip("0123456789.")  # pip3.12 is pip
    if program not in _MANAGERS or any(re.fullmatch(_INSTALLS_NOTHING_HERE, word) for word in words):
        return ()
    rest = shell.after_options([program, *words[1:]])
    if rest[:1] == ["pip"]:
        rest = shell.after_options([program, *rest[1:]])
    elif rest[:1] == ["workspace"]:
        rest = rest[2:]
    subcommands, names = _MANAGERS[program]
    subcommand = "".join(rest[:1])
    if words[1:] == ["-v"] or not re.fullmatch(subcommands, subcommand):
        return ()
    return names


def _has_own_place(call: shell.Call, caller: Caller, names: tuple[str, ...]) -> bool:
    """Returns whether the command installs into a place that is neither shared nor the project's."""
    if names is not _ENVIRONMENTS:
        return "$" not in call.cwd and not any(is_inside(call.cwd, top) for top in (caller.root, *caller.copies))
    # A Python installer changes the active environment wherever it runs, unless it is pointed at another.
    place = _named_place(call)
    return bool(place) and "$" not in place and not copy_bounds.objection(caller, shell.absolute(place, call.cwd))


def _named_place(call: shell.Call) -> str:
    """Returns the folder or the environment that a Python installer is pointed at, or ""."""
    words = call.readings[0]
    pairs = list(zip(["", *words], words))
    options = ["-t", "--target", "--prefix", "venv"]
    if words[0] in _CONDA:
        options.append("-p")
    places = [word for before, word in pairs if before in options and not word.startswith("-")]
    # An environment's python is a link to the system's, so it is the folder that counts.
    places += [word.partition("/bin/")[0] for before, word in pairs if before in ("", "--python") and "/bin/" in word]
    return next(iter(places), "")


def _is_environment(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in ("pyvenv.cfg", "conda-meta"))
