"""Knows the shell commands that only read or only move files, and the paths that they reach."""

from __future__ import annotations

import re

from beeteam import shell
from beeteam.guard import permission_rules

_PATHLESS = ("echo", "pwd", "true", "which", "tr")
_GIT_READERS = ("status", "diff", "log", "show", "blame", "grep", "ls-files", "rev-parse")
_GIT_ACTING = r"--(ou|ext|textc|open|no-index|contents|path)|-\w*O"
_FILE_COMMANDS = ("mkdir", "touch", "rm", "rmdir", "mv", "cp")
# A variable, braces or a pattern that may match `..`: where such a word leads is not known.
_UNKNOWN_PATH = r"\$[\w{@*]|\{.*(,|\.\.).*\}|(^|/)\.[*?[]"


def read_paths(call: shell.Call) -> list[str] | None:
    """Returns the absolute paths that the call reads, or None if it may do more than read."""
    words = call.command.words
    if not words or _hides_a_path(words):
        return None
    if words[0] in _PATHLESS:
        return []
    if words[0] == "cd" and len(words) == 2 and words[1] != "-":
        return [shell.absolute(words[1], call.cwd)]
    if words[0] == "sed" and not (words[1:2] == ["-n"] and _prints_lines(words[2:])):
        return None
    if words[0] not in permission_rules.READERS or permission_rules.acts(words):
        return None
    return [shell.absolute(path, call.cwd) for path in permission_rules.paths_read(words) or ["."]]


def git_paths(call: shell.Call) -> list[str] | None:
    """Returns the folder and the paths of a git command that only shows something, or None for any other call."""
    words = call.command.words
    rest = words[1:]
    if rest[:1] == ["-C"]:
        rest = rest[2:]
    if rest[:1] == ["--no-pager"]:
        rest = rest[1:]
    if words[:1] != ["git"] or not rest or rest[0] not in _GIT_READERS or _hides_a_path(words):
        return None
    if any(re.match(_GIT_ACTING, word) for word in rest):
        return None
    return [call.cwd, *_operands(rest, call.cwd)]


def changed_paths(call: shell.Call) -> list[str] | None:
    """Returns the absolute paths of a command that the client lets pass while it accepts edits, or else None."""
    words = call.command.words
    if not words or _hides_a_path(words):
        return None
    if words[0] in _FILE_COMMANDS:
        return _operands(words, call.cwd)
    if words[:2] == ["sed", "-i"] and _substitutes(words[2:]):
        return _operands(words[2:], call.cwd)
    return None


def _prints_lines(words: list[str]) -> bool:
    return _is_script(r"[\d,$]+p(;[\d,$]+p)*", words)


def _substitutes(words: list[str]) -> bool:
    return _is_script(r"s/[^/\\\n]*/[^/\\\n]*/g?", words)


def _is_script(pattern: str, words: list[str]) -> bool:
    """Returns whether the words are such a script for sed, and then only files."""
    return bool(words and re.fullmatch(pattern, words[0])) and not any(word.startswith("-") for word in words)


def _operands(words: list[str], cwd: str) -> list[str]:
    return [shell.absolute(word, cwd) for word in words[1:] if not word.startswith("-")]


def _hides_a_path(words: list[str]) -> bool:
    """Returns whether a word leads to an unknown path, or has one joined to an option, as in `-f/etc/hosts`."""
    return any(re.search(_UNKNOWN_PATH, word) or re.match(r"-.*(/|\.\.|~)", word) for word in words)
