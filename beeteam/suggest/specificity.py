"""Which commands and files say something about a project, and how much."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePosixPath


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


EVERYDAY_PROGRAMS = _words("""
    awk basename bash bee-team cat cd chmod clear cp curl cut date df diff dirname do done du echo elif else env exit
    export false fd fi file find for git grep head if jq kill less ln ls man mkdir more mv node open printf ps pwd
    python python3 read rg rm rmdir sed set sh sleep sort source stat tail tee test then touch tr tree true uniq
    unset wc which while whoami xargs
""")
EVERYDAY_GIT = _words("add blame branch checkout commit diff fetch grep log ls-files pull push remote rev-parse")
EVERYDAY_GIT |= _words("restore show stash status switch")
EVERYDAY_FILES = _words("""
    __init__.py agents.md cargo.lock cargo.toml changelog.md claude.md go.mod go.sum package-lock.json package.json
    pnpm-lock.yaml pyproject.toml readme.md requirements.txt tsconfig.json yarn.lock
""")
EVERYDAY_FOLDERS = _words(". .bee .claude .git .planning app lib node_modules src tmp")
HAS_SUBCOMMANDS = _words("""
    alembic aws az bun bundle cargo composer deno docker docker-compose dotnet flutter fly gcloud gh git go gradle
    gradlew helm just kubectl make mix mvn npm npx pip pnpm poetry prisma rails rake ruff terraform uv yarn
""")
COMMAND_GROUPS = _words("compose issue pr prisma release run")
INTERPRETERS = _words("bash node python python3 ruby sh")

_QUOTED = re.compile(r"""\\.|'[^']*'?|"(?:\\.|[^"\\])*"?|`[^`]*`?|\$\([^)]*\)?""", re.DOTALL)
_PROGRAM = re.compile(r"[a-z][a-z0-9_.+-]{0,39}")
_SUBCOMMAND = re.compile(r"[a-z][a-z:_-]{0,23}(?:\d[a-z]?)?")
_SCRIPT = re.compile(r"[\w./-]{1,60}\.(?:py|sh|js|mjs|ts|rb)")


@lru_cache(maxsize=4096)
def commands(line: str) -> tuple[str, ...]:
    """The commands of a line that are not everyday ones, without their arguments, which could be secrets."""
    bare = _QUOTED.sub("?", line).partition("<<")[0]
    named = (_name(part.split()) for part in re.split(r"&&|[;|\n]", bare))
    return tuple(name for name in named if name and not _everyday(name))


def _name(words: list[str]) -> str:
    while words and ("=" in words[0] or words[0] in ("env", "sudo", "time")):
        words = words[1:]
    program, first, second = [*words, "", "", ""][:3]
    if _SCRIPT.fullmatch(program):
        return program
    program = program.rpartition("/")[2]
    if not _PROGRAM.fullmatch(program):
        return ""
    if program in INTERPRETERS and _SCRIPT.fullmatch(first):
        return f"{program} {first}"
    if program.startswith("python") and first == "-m" and _PROGRAM.fullmatch(second):
        return f"{program} -m {second}"
    if program not in HAS_SUBCOMMANDS or not _SUBCOMMAND.fullmatch(first):
        return program
    if first in COMMAND_GROUPS and _SUBCOMMAND.fullmatch(second):
        return f"{program} {first} {second}"
    return f"{program} {first}"


def _everyday(command: str) -> bool:
    program, _, rest = command.partition(" ")
    return command in EVERYDAY_PROGRAMS or (program == "git" and rest in EVERYDAY_GIT)


def file_patterns(paths: Iterable[str]) -> set[str]:
    """A pattern like `db/migrations/*.sql` for each path that is not an everyday one."""
    return set(filter(None, map(_file_pattern, paths)))


@lru_cache(maxsize=4096)
def _file_pattern(text: str) -> str:
    path = PurePosixPath(text.replace("\\", "/"))
    if not path.name or path.name.lower() in EVERYDAY_FILES or path.name.startswith("."):
        return ""
    if EVERYDAY_FOLDERS.issuperset(path.parent.parts):
        # `src/*.py` is the whole project, but `src/*.proto` or a Dockerfile is one kind of work.
        ending = "".join(path.suffixes[-2:])
        if re.fullmatch(r"\.(?:[cm]?[jt]sx?|c|cpp|cs|go|h|java|json|log|md|php|py|rb|rs|txt)", ending):
            return ""
    return str(path.with_name("*" + "".join(path.suffixes[-2:]))) if path.suffix else str(path)


def weight(member: str) -> float:
    """How specific a command or file pattern is: `npm run migrate` says more than `npm`."""
    return 1 + min(len(re.findall(r"[ /]", member)), 2) / 2
