"""Matches a tool call against rules in Claude Code's permission syntax.

Doubt counts against the call: `covers`, for allow rules, takes a command as it is written, while `first_hit`, for deny
rules, also looks behind its wrappers. A path in one of the `copies` of the project counts as that path in `root`.
"""

from __future__ import annotations

import fnmatch
import os
import re

from beeteam import shell
from beeteam.guard.paths import is_inside
from beeteam.names import SHELL_TOOLS, WRITING_TOOLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

PATH_ARGUMENTS = {**WRITING_TOOLS, "Read": "file_path", "Grep": "path", "Glob": "path"}
_SCOPE_HOLDS_FOR = {"Edit": tuple(WRITING_TOOLS), "Read": ("Grep", "Glob")}
_SEARCHES = {"grep": "Grep", "rg": "Grep", "find": "Glob", "ls": "Glob"}
_FILTERS = ("head", "tail", "sort", "wc")
READERS = ("cat", "cut", "diff", "du", "nl", "sed", "stat", *_SEARCHES, *_FILTERS)
_LOOKED_THROUGH = ("timeout", "time", "nice", "nohup")  # the wrappers that the client ignores before an allow rule
# The options with which a search or a filter runs a program, or opens a file of its own.
_ACTING = {
    "find": r"-(exec|execdir|ok|okdir|delete|fls|fprint.*|files0-from)$",
    "rg": r"--(pre|hostname-bin)(=|$)",
    "sort": r"-[a-zA-Z]*[oT]|--(o|co|fil|te)",
    "wc": r"--f",
}


def covers(
    rules: list[str], tool: str, arguments: dict[str, Any], root: str, cwd: str, copies: Sequence[str] = ()
) -> bool:
    """Returns whether the whole call is within the rules."""
    parsed = [_parse(rule) for rule in rules]
    if any(not scope and _names_tool(name, tool) for name, scope in parsed):
        return True
    scopes = [scope for name, scope in parsed if scope and _scope_applies(name, tool)]
    if tool in SHELL_TOOLS:
        return _line_covered(rules, scopes, shell.Line(_text(arguments, "command")), root, cwd or root, copies)
    if tool in PATH_ARGUMENTS:
        path = _in_project(os.path.realpath(target(tool, arguments, cwd or root)), root, copies)
        return any(_path_fits(scope, path, root, root) for scope in scopes)
    return any(_argument_fits(scope, tool, arguments) for scope in scopes)


def _line_covered(
    rules: list[str], scopes: list[str], line: shell.Line, root: str, cwd: str, copies: Sequence[str]
) -> bool:
    if line.opaque or not line.commands or any(command.writes for command in line.commands):
        return False
    if line.text.strip() in scopes:
        return True
    return all(
        any(_command_fits(scope, call.command.words) for scope in scopes)
        or _search_covered(rules, call.command, root, call.shell_cwd, copies)
        or _enters_copy(call, copies)
        for call in shell.calls(line.text, cwd, nested=False)
    )


def first_hit(
    rules: list[str], tool: str, arguments: dict[str, Any], root: str, cwd: str, copies: Sequence[str] = ()
) -> str:
    """Returns the first rule that any part of the call matches, or ""."""
    cwd = cwd or root
    line = ""
    if rules and tool in SHELL_TOOLS:
        line = _text(arguments, "command")
    calls = list(shell.calls(line, cwd))
    commands = [words for call in calls for words in _spellings(call)]
    files = _files_used(calls)
    if tool in PATH_ARGUMENTS:
        files.append((tool, target(tool, arguments, cwd)))
    for rule in rules:
        name, scope = _parse(rule)
        if not scope:
            hit = _names_tool(name, tool)
        elif tool in SHELL_TOOLS and _scope_applies(name, tool):
            hit = line.strip() == scope or any(_command_fits(scope, words) for words in commands)
        elif name in PATH_ARGUMENTS:
            paths = (path for use, path in files if _scope_applies(name, use))
            hit = any(_path_hits(scope, path, root, cwd, copies) for path in paths)
        else:
            hit = _scope_applies(name, tool) and _argument_fits(scope, tool, arguments)
        if hit:
            return rule
    return ""


def _files_used(calls: list[shell.Call]) -> list[tuple[str, str]]:
    """Returns each file that the commands read or write, after the tool that would do the same."""
    files = []
    for call in calls:
        files += [("Write", shell.absolute(path, call.shell_cwd)) for path in call.command.writes]
        files += [("Read", shell.absolute(path, call.shell_cwd)) for path in call.command.reads]
        files += [("Read", shell.absolute(path, call.cwd)) for path in paths_read(call.words)]
    return files


def _path_hits(scope: str, path: str, root: str, cwd: str, copies: Sequence[str]) -> bool:
    """Returns whether the pattern matches the path or where it leads, starting from the project or from `cwd`."""
    spellings = {os.path.normpath(path), os.path.realpath(path)}
    bases = {root, _in_project(cwd, root, copies)}
    for spelling in spellings:
        if any(_path_fits(scope, _in_project(spelling, root, copies), root, base) for base in bases):
            return True
    return False


def allows_command(rules: list[str], words: list[str]) -> bool:
    """Returns whether one of the user's `Bash(…)` rules allows the simple command."""
    scopes = [scope for name, scope in map(_parse, rules) if name == "Bash" and scope]
    for reading in shell.readings(words):
        if any(_command_fits(scope, reading) for scope in scopes):
            return True
        if reading[0] not in _LOOKED_THROUGH:
            break
    return False


def acts(words: list[str]) -> bool:
    """Returns whether a search or a filter is told to run a program, or to open a file of its own."""
    return words[0] in _ACTING and any(re.match(_ACTING[words[0]], word) for word in words[1:])


def _parse(rule: str) -> tuple[str, str]:
    """Returns a rule's tool and its scope, which is empty if the rule is for every call."""
    name, _, scope = rule.strip().partition("(")
    scope = scope.removesuffix(")").strip()
    if scope == "*":
        scope = ""
    return name.strip(), scope


def _names_tool(name: str, tool: str) -> bool:
    if name.startswith("mcp__") and tool.startswith(f"{name}__") and name.count("__") == 1:
        return True
    return _wildcard_fits(name, tool) or (name == "Bash" and tool in SHELL_TOOLS) or {name, tool} == {"Agent", "Task"}


def _scope_applies(name: str, tool: str) -> bool:
    """Returns whether a rule with a scope, written for the tool `name`, applies to this tool."""
    return _names_tool(name, tool) or tool in _SCOPE_HOLDS_FOR.get(name, ())


def _wildcard_fits(pattern: str, text: str) -> bool:
    """Only `*` is special in a rule, so the other characters of a glob are escaped."""
    if "*" not in pattern:
        return pattern == text
    if "*" not in pattern[:-1]:  # the usual rule, which then needs no regular expression to be compiled
        return text.startswith(pattern[:-1])
    return fnmatch.fnmatchcase(text, pattern.replace("[", "[[]").replace("?", "[?]"))


def _text(arguments: dict[str, Any], key: str) -> str:
    value = arguments.get(key)
    return value.replace("\0", "") if isinstance(value, str) else ""


def _argument_fits(scope: str, tool: str, arguments: dict[str, Any]) -> bool:
    if tool == "WebFetch" and scope.startswith("domain:"):
        host = re.match(r"(?:\w+://)?(?:[^/\\?#]*@)?([^/\\?#:]*)", _text(arguments, "url").strip().lower())
        return host is not None and _wildcard_fits(scope.removeprefix("domain:").strip().lower(), host[1].rstrip("."))
    if tool in ("Agent", "Task"):
        kind = _text(arguments, "subagent_type") or "general-purpose"
        return any(_wildcard_fits(name.strip(), kind) for name in scope.split(","))
    return tool == "Skill" and _wildcard_fits(scope, _text(arguments, "skill"))


def target(tool: str, arguments: dict[str, Any], cwd: str) -> str:
    """Returns the absolute path that a file tool's call names."""
    path = shell.absolute(_text(arguments, PATH_ARGUMENTS[tool]), cwd)
    if tool == "Glob":
        return os.path.join(path, _text(arguments, "pattern"))
    return path


def _in_project(path: str, root: str, copies: Sequence[str]) -> str:
    for copy in (*copies, *map(os.path.realpath, copies)):
        if f"{path}/".startswith(f"{copy}/"):
            return root + path[len(copy) :]
    return path


def _path_fits(scope: str, path: str, root: str, base: str) -> bool:
    """Returns whether a gitignore-style pattern matches the path or a folder above it."""
    start, pattern = _anchored(scope, root, base)
    names = pattern.split("/")
    while names and not re.search(r"[*?[]", names[0]):
        start = os.path.join(start, names.pop(0))
    wildcards = [name for name in names if name]
    for spelling in {os.path.normpath(start), os.path.realpath(start)}:
        folder = os.path.join(spelling, "")
        if f"{path}/".startswith(folder) and _names_fit(wildcards, path[len(folder) :].split("/")):
            return True
    return False


def _anchored(scope: str, root: str, base: str) -> tuple[str, str]:
    """Returns the folder at which a pattern starts, and the pattern from there on. A relative one starts at `base`."""
    if scope.startswith("//"):
        return "/", scope.removeprefix("//")
    if scope.startswith("~/"):
        return os.path.expanduser("~"), scope.removeprefix("~/")
    if scope.startswith("/"):
        return root, scope.removeprefix("/")
    if "/" not in scope.rstrip("/") and scope != ".":
        return base, f"**/{scope}"
    return base, scope


def _names_fit(patterns: list[str], names: list[str]) -> bool:
    """Returns whether the patterns match the first names of a path, one for one. `**` stands for any number."""
    if not patterns:
        return True
    if patterns[0] == "**":
        return any(_names_fit(patterns[1:], names[skipped:]) for skipped in range(len(names) + 1))
    pattern = re.sub(r"\\(.)", r"[\1]", patterns[0].replace("[^", "[!"))  # gitignore's escapes, as fnmatch spells them
    return any(names[:1]) and fnmatch.fnmatchcase(names[0], pattern) and _names_fit(patterns[1:], names[1:])


def _command_fits(scope: str, words: list[str]) -> bool:
    if scope.endswith(("/:*", "=:*")):
        scope = scope.removesuffix(":*") + "*"
    elif scope.endswith(":*"):
        scope = scope.removesuffix(":*") + " *"
    commands = shell.Line(scope).commands
    if len(commands) != 1:
        return False
    # A NUL parts the words, so that a space inside quotes is no word boundary.
    pattern = "\0".join(commands[0].words)
    command = "\0".join(words)
    return _wildcard_fits(pattern, command) or _wildcard_fits(pattern.removesuffix("\0*"), command)


def _enters_copy(call: shell.Call, copies: Sequence[str]) -> bool:
    """Returns whether the call is a `cd` into a copy, which a worker needs whatever its role's commands are."""
    words = call.command.words
    if len(words) != 2 or words[0] != "cd":
        return False
    return any(is_inside(shell.absolute(words[1], call.cwd), copy) for copy in copies)


def _search_covered(rules: list[str], command: shell.Command, root: str, cwd: str, copies: Sequence[str]) -> bool:
    """Returns whether rules for Grep or Glob cover the command. Newer clients search only through the shell."""
    program, *rest = command.words or [""]
    if acts([program, *rest]):
        return False
    if program in _FILTERS:
        return (
            command.piped
            and not command.reads
            and all(re.match(r"-.|\+?[0-9][0-9,.]*[a-z]?$|\W$", word) for word in rest)
        )
    if program not in _SEARCHES:
        return False
    tool = _SEARCHES[program]
    # Where a variable or braces lead is not known, so only a rule for every path covers them.
    paths = ["/" if re.search(r"[${]", path) else path for path in paths_read(command.words) + command.reads]
    filters_a_pipe = not paths and command.piped and tool == "Grep"
    if filters_a_pipe and not any(re.match(r"-[a-zA-Z]*[rR]|--rec", word) for word in rest):
        for name, scope in map(_parse, rules):
            if _names_tool(name, tool) or (scope and _scope_applies(name, tool)):
                return True
        return False
    return all(covers(rules, tool, {"path": path}, root, cwd, copies) for path in paths or ["."])


def paths_read(words: list[str]) -> list[str]:
    """Returns the paths that a command names, if it is one of the usual readers."""
    program, *rest = words or [""]
    if program == "find":
        return _paths_of_find(rest)
    if program in ("grep", "rg"):
        return _paths_of_grep(program, rest)
    if program in READERS:
        return [word for word in rest if not word.startswith("-")]
    return []


def _paths_of_find(rest: list[str]) -> list[str]:
    paths = []
    for word in rest:
        if word in ("-H", "-L", "-P"):
            continue
        if word.startswith(("-", "(", "!")):  # The expression starts here.
            break
        paths.append(word)
    return paths


def _paths_of_grep(program: str, rest: list[str]) -> list[str]:
    letters = "ABCmgtTj" if program == "rg" else "ABCm"
    valued = rf"-[a-zA-Z]*[e{letters}]|--(regexp|include|exclude|exclude-dir|glob|type|context|max-count|max-depth)"
    operands: list[str] = []
    has_pattern = False
    remaining = iter(rest)
    for word in remaining:
        if word == "--":
            operands += remaining
        elif not word.startswith("-"):
            operands.append(word)
        else:
            has_pattern = has_pattern or bool(re.match(r"-[a-zA-Z]*[ef]$|-e|--(regexp|files?)(=|$)", word))
            if re.fullmatch(valued, word) and not re.match(rf"-[e{letters}].", word):
                next(remaining, "")
    return operands if has_pattern else operands[1:]


def _spellings(call: shell.Call) -> Iterator[list[str]]:
    """Yields the call as a rule may name it: with or without its wrappers, and the options before a subcommand."""
    for words in call.readings:
        yield words
        if words[0] in ("git", "kubectl", "npm", "pnpm", "yarn", "uv", "poetry"):
            yield [words[0], *shell.after_options(words)]
