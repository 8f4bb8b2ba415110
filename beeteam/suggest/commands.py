"""Reduces a shell line to what identifies its commands: program, script, subcommand and target.

Whatever is in doubt is dropped, since it could be a secret. A name that is reduced again stays as it is.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from beeteam import shell
from beeteam.suggest import programs

_LONGEST_LINE = 20_000
_MOST_WORDS = 3  # after a program's name
_MOST_RUNNERS = 3  # around one program, as in `uv run python -m pytest`
_HIDDEN = "\0"  # Stands for quoted or substituted text, and fits no name.
_PROGRAM = re.compile(r"[a-z][a-z0-9_.+:-]{0,31}")
_PART = r"(?:[a-z]{1,16}(?:[A-Z][a-z]{2,15}){0,3}|[a-z]{1,2}\d{1,2}[a-z]?)"
_PLAIN = re.compile(rf"(?=.{{1,40}}$){_PART}(?:[-_:.]{_PART}){{0,3}}")
# A path's part that mixes letters and digits at length may be a token.
_PATH = re.compile(r"(?=.{1,100}$)(?!.*(?=[A-Za-z]*\d)[A-Za-z\d]{16})[\w.][\w.-]*(?:/[\w.-]+)*")
_SCRIPT_ENDING = re.compile(r"[^:@=\s]+\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|php|pl|go|exs|ps1)")
_INSTALLED = re.compile(r"^[/~$]|(?:^|/)(?:\.?v?env|node_modules|vendor|\.tox)/")
# Wrappers that say nothing of what was done. Others, such as `uv run`, are part of a name.
_OPENERS = re.compile(r"\w+\+?=.*|[!{]|if|then|elif|else|while|until|do|time|timeout|sudo|env|nohup|exec|command", re.S)
_NO_COMMANDS = frozenset({"for", "select", "function", "fi", "done", "cd", "export", "set", "unset", "true", "false"})


def names_in(line: str) -> list[str]:
    """`TOKEN=x npm run build && git commit -m "…"` gives `npm run build` and `git commit`."""
    parsed = shell.Line(line[:_LONGEST_LINE])
    names = []
    for command in parsed.commands[: -1 if len(line) > _LONGEST_LINE else None]:
        if command.substituted:
            continue
        words = [_hide(word) if at in command.quoted else word for at, word in enumerate(command.words)]
        words = next((reading for reading in shell.readings(words) if not _OPENERS.fullmatch(reading[0])), [])
        if words[:1] == ["case"]:  # Its patterns stand where commands do.
            break
        # What follows a pipe mostly filters, but `kubectl apply -f -` does the work.
        if not words or (command.piped and words[0] not in programs.WITH_SUBCOMMANDS):
            continue
        if words[0] in programs.SHELLS and len(words) > 2 and re.fullmatch("-[a-z]*c", words[1]):
            names += names_in(command.words[2 - len(words)])
        elif name := _name(words, _MOST_RUNNERS):
            names.append(" ".join(name))
    return names


def _hide(word: str) -> str:
    """Of a quoted word, only a script's path or an assigned variable's name is kept."""
    if _SCRIPT_ENDING.fullmatch(word):
        return word
    assignment = re.match(r"\w+\+?=", word)
    return (assignment[0] if assignment else "") + _HIDDEN


def _name(words: list[str], runners: int) -> list[str]:
    if not words or not (called := _program(words[0])):
        return []
    program = re.sub(r"^python[\d.]*$", "python", called.rpartition("/")[2])
    name, rest = [called if "/" in called else program], words[1:]
    if program == "python" and "-m" in rest[:2]:
        module = rest[rest.index("-m") + 1 :]
        return [*name, "-m", module[0], *_subcommands(module[0], module[1:])] if _is_plain(module) else name
    if program in programs.RUN_WITH and (after := _past_options(rest)) and after[0] in programs.RUN_WITH[program]:
        name, rest = [*name, after[0]], after[1:]
    elif program in programs.INTERPRETERS:
        return [*name, *_script_and_subcommands(program, rest)]
    elif program not in programs.RUNNERS:
        return [*name, *_subcommands(program, rest)]
    inner = _past_options(rest)
    if inner and _SCRIPT_ENDING.fullmatch(inner[0]):
        return [*name, *_script_and_subcommands(program, inner)]
    if inner and (scoped := re.match(r"@[a-z-]{1,32}/[a-z-]{1,32}(?=@|$)", inner[0])):
        return [*name, scoped[0], *_subcommands("", inner[1:])]
    inner[:1] = [re.sub(r"@(?:latest|next|[\d.]+)$", "", word) for word in inner[:1]]
    return [*name, *_name(inner, runners - 1)] if runners and (_is_plain(inner) or _is_program_file(inner)) else name


def _is_plain(words: list[str]) -> bool:
    return bool(words and _PLAIN.fullmatch(words[0]))


def _is_program_file(words: list[str]) -> bool:
    return bool(words and re.fullmatch(r"python[\d.]+|\./.+", words[0]))


def _program(word: str) -> str:
    """A program of the project keeps its path. One that is installed is known by its name."""
    if "/" in word and not _INSTALLED.search(word):
        return f"./{path}" if (path := _path(word)) else ""
    name = word.rpartition("/")[2]
    return name if _PROGRAM.fullmatch(name) and name not in _NO_COMMANDS and not re.search("[@=]|:/", word) else ""


def _path(word: str) -> str:
    """Of a file outside the project, only its name."""
    path = word.rpartition("/")[2] if word.startswith(("/", "~", "$")) else word.removeprefix("./")
    return path if _PATH.fullmatch(path) else ""


def _script_and_subcommands(interpreter: str, words: list[str]) -> list[str]:
    options = list(takewhile(lambda word: word.startswith("-"), words))
    inline = ("-c", "-s") if interpreter in programs.SHELLS else ("-", "-c", "-e", "-p", "-r", "--eval", "--print")
    word, *rest = words[len(options) :] or [""]
    is_script = _SCRIPT_ENDING.fullmatch(word) or (not options and ("/" in word or word in programs.WITH_SUBCOMMANDS))
    script = _path(word) if is_script and not set(options) & set(inline) else ""
    return [script, *_subcommands(script.rpartition("/")[2], rest)] if script else []


def _subcommands(program: str, words: list[str]) -> Iterator[str]:
    """Where the program is known to take a subcommand, any plain word. Elsewhere, only the well-known ones."""
    name = program
    for _ in range(_MOST_WORDS):
        expected = name in programs.WITH_SUBCOMMANDS or programs.GROUPS.fullmatch(name)
        word, *words = (_past_options(words) if expected else words) or [""]
        usual = word in programs.VERBS or word in programs.TARGETS
        if not (_PLAIN.fullmatch(word) if expected else usual and not programs.COMPLETE.fullmatch(name)):
            return
        yield word
        name += f" {word}"


def _past_options(words: list[str]) -> list[str]:
    """An option that is not known is taken to have a value, unless that would be the line's last verb."""
    at = 0
    while at < len(words) and re.match(r"[-+]|\w+=", words[at]):
        following, *later = words[at + 1 :] or [""]
        alone = "=" in words[at] or programs.SWITCHES.fullmatch(words[at]) or following.startswith("-")
        at += 1 if alone or (following in programs.VERBS and programs.VERBS.isdisjoint(later)) else 2
    return words[at:]
