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
    """Returns the name of each command in the line.

    `TOKEN=x npm run build && git commit -m "…"` gives `npm run build` and `git commit`.
    """
    commands = shell.Line(line[:_LONGEST_LINE]).commands
    if len(line) > _LONGEST_LINE:  # The last one was cut off.
        commands = commands[:-1]
    names = []
    for command in commands:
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
            continue
        name = _name(words, _MOST_RUNNERS)
        if name:
            names.append(" ".join(name))
    return names


def _hide(word: str) -> str:
    """Returns what is kept of a quoted word: only a script's path, or an assigned variable's name."""
    if _SCRIPT_ENDING.fullmatch(word):
        return word
    assignment = re.match(r"\w+\+?=", word)
    if assignment:
        return assignment[0] + _HIDDEN
    return _HIDDEN


def _name(words: list[str], runners: int) -> list[str]:
    """Returns the words that identify one command. `runners` is how many more runners may be looked through."""
    called = _program(words[0]) if words else ""
    if not called:
        return []
    program = re.sub(r"^python[\d.]*$", "python", called.rpartition("/")[2])
    name = called if "/" in called else program
    rest = words[1:]
    if program == "python" and "-m" in rest[:2]:
        module = rest[rest.index("-m") + 1 :]
        if not _is_plain(module):
            return [name]
        return [name, "-m", module[0], *_subcommands(module[0], module[1:])]
    if program in programs.RUN_WITH:
        after = _past_options(rest)
        if after and after[0] in programs.RUN_WITH[program]:
            return [name, after[0], *_name_of_inner(program, after[1:], runners)]
    if program in programs.INTERPRETERS:
        return [name, *_script_and_subcommands(program, rest)]
    if program in programs.RUNNERS:
        return [name, *_name_of_inner(program, rest, runners)]
    return [name, *_subcommands(program, rest)]


def _name_of_inner(runner: str, words: list[str], runners: int) -> list[str]:
    """Returns the words that identify the script, package or program that a runner is given."""
    inner = _past_options(words)
    if not inner:
        return []
    if _SCRIPT_ENDING.fullmatch(inner[0]):
        return _script_and_subcommands(runner, inner)
    scoped_package = re.match(r"@[a-z-]{1,32}/[a-z-]{1,32}(?=@|$)", inner[0])
    if scoped_package:
        return [scoped_package[0], *_subcommands("", inner[1:])]
    inner[0] = re.sub(r"@(?:latest|next|[\d.]+)$", "", inner[0])
    if runners and (_is_plain(inner) or _is_program_file(inner)):
        return _name(inner, runners - 1)
    return []


def _is_plain(words: list[str]) -> bool:
    return bool(words and _PLAIN.fullmatch(words[0]))


def _is_program_file(words: list[str]) -> bool:
    return bool(words and re.fullmatch(r"python[\d.]+|\./.+", words[0]))


def _program(word: str) -> str:
    """Returns the path of a program of the project, the name of an installed one, or "" if the word is neither."""
    if "/" in word and not _INSTALLED.search(word):
        path = _path(word)
        return f"./{path}" if path else ""
    name = word.rpartition("/")[2]
    if not _PROGRAM.fullmatch(name) or name in _NO_COMMANDS or re.search("[@=]|:/", word):
        return ""
    return name


def _path(word: str) -> str:
    """Returns a file's path in the project, only the name of one outside it, or "" if it could hold a secret."""
    is_outside = word.startswith(("/", "~", "$"))
    path = word.rpartition("/")[2] if is_outside else word.removeprefix("./")
    return path if _PATH.fullmatch(path) else ""


def _script_and_subcommands(interpreter: str, words: list[str]) -> list[str]:
    options = list(takewhile(lambda word: word.startswith("-"), words))
    inline = {"-", "-c", "-e", "-p", "-r", "--eval", "--print"}
    if interpreter in programs.SHELLS:
        inline = {"-c", "-s"}
    word, *rest = words[len(options) :] or [""]
    is_script = _SCRIPT_ENDING.fullmatch(word) or (not options and ("/" in word or word in programs.WITH_SUBCOMMANDS))
    script = _path(word)
    if not is_script or not script or inline.intersection(options):
        return []
    return [script, *_subcommands(script.rpartition("/")[2], rest)]


def _subcommands(program: str, words: list[str]) -> Iterator[str]:
    """Yields any plain word where the program is known to take a subcommand, and else only well-known ones."""
    name = program
    for _ in range(_MOST_WORDS):
        expected = name in programs.WITH_SUBCOMMANDS or programs.GROUPS.fullmatch(name)
        if expected:
            words = _past_options(words)
        word, *words = words or [""]
        if expected:
            is_safe = bool(_PLAIN.fullmatch(word))
        else:
            is_usual = word in programs.VERBS or word in programs.TARGETS
            is_safe = is_usual and not programs.COMPLETE.fullmatch(name)
        if not is_safe:
            return
        yield word
        name += f" {word}"


def _past_options(words: list[str]) -> list[str]:
    """Returns the words after the options. An unknown one takes a value, unless that is the last verb."""
    at = 0
    while at < len(words) and re.match(r"[-+]|\w+=", words[at]):
        following, *later = words[at + 1 :] or [""]
        alone = "=" in words[at] or programs.SWITCHES.fullmatch(words[at]) or following.startswith("-")
        is_last_verb = following in programs.VERBS and programs.VERBS.isdisjoint(later)
        at += 1 if alone or is_last_verb else 2
    return words[at:]
