"""Which commands and files say something about a project, and how much."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePosixPath

from beeteam.suggest.commands import names_in
from beeteam.suggest.programs import INTERPRETERS, words

EVERYDAY_PROGRAMS = words("""
    awk basename bee-team cat cd chmod clear cp curl cut date df diff dirname do done du echo elif else env exit export
    false fd fi file find for grep head if jq kill less ln ls lsof man mkdir more mv open printf ps pwd read rg rm rmdir
    sed set sleep sort source stat tail tee test then touch tr tree true uniq unset wc which while whoami xargs
""")
EVERYDAY_GIT = words("blame branch diff grep log ls-files remote restore rev-parse show stash status")
ROUTINE_STEPS = {"curl", *(f"git {verb}" for verb in words("add checkout commit fetch pull push switch"))}
EVERYDAY_FILES = words("""
    __init__.py agents.md cargo.lock cargo.toml changelog.md claude.md go.mod go.sum package-lock.json package.json
    pnpm-lock.yaml pyproject.toml readme.md requirements.txt tsconfig.json yarn.lock
""")
EVERYDAY_FOLDERS = words(". .bee .claude .git .planning app lib node_modules src tmp")


@lru_cache(maxsize=4096)
def steps_in(line: str) -> tuple[str, ...]:
    """Returns the commands that can be a step of a workflow. Another tool's log may hold whole lines."""
    return tuple(name for name in names_in(line) if is_routine(name) or not _is_everyday(name))


def is_routine(step: str) -> bool:
    """Returns whether this belongs to so many workflows that it makes none by itself."""
    return step in ROUTINE_STEPS


def _is_everyday(command: str) -> bool:
    program, subcommand, *_ = [*command.split(), ""]
    if program == "git":
        return not subcommand or subcommand in EVERYDAY_GIT
    if program in INTERPRETERS:
        return not subcommand
    return program in EVERYDAY_PROGRAMS


def file_patterns(paths: Iterable[str]) -> set[str]:
    """Returns a pattern like `db/migrations/*.sql` for each path that is not an everyday one."""
    return set(filter(None, map(_file_pattern, paths)))


@lru_cache(maxsize=4096)
def _file_pattern(text: str) -> str:
    path = PurePosixPath(text.replace("\\", "/"))
    if not path.name or path.name.lower() in EVERYDAY_FILES or path.name.startswith("."):
        return ""
    ending = "".join(path.suffixes[-2:])
    # `src/*.py` is the whole project, but `src/*.proto` or a Dockerfile is one kind of work.
    is_usual_ending = re.fullmatch(r"\.(?:[cm]?[jt]sx?|c|cpp|cs|go|h|java|json|log|md|php|py|rb|rs|txt)", ending)
    if is_usual_ending and EVERYDAY_FOLDERS.issuperset(path.parent.parts):
        return ""
    if path.suffix:
        return str(path.with_name(f"*{ending}"))
    return str(path)


def weight(member: str) -> float:
    """Returns how specific a command or file pattern is: `npm run migrate` says more than `npm`."""
    return 1 + min(len(re.findall(r"[ /]", member)), 2) / 2
