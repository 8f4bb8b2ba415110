"""Matches a tool call against rules in Claude Code's permission syntax. A guard imports it, so it stays light.

Doubt counts against the call: `covers` takes it as it is written, and `first_hit` also looks behind what wraps it.
"""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_PATH_ARGUMENT = {
    **dict.fromkeys(("Read", "Edit", "MultiEdit", "Write"), "file_path"),
    **dict.fromkeys(("Grep", "Glob"), "path"),
    "NotebookEdit": "notebook_path",
}
_SCOPE_HOLDS_FOR = {"Edit": ("Write", "MultiEdit", "NotebookEdit"), "Read": ("Grep", "Glob")}
_SEARCHES = {"grep": "Grep", "rg": "Grep", "find": "Glob", "ls": "Glob"}
_FILTERS = ("head", "tail", "sort", "wc")
# The options with which a search or a filter runs a program, or opens a file of its own.
_ACTING = {
    "find": r"-(exec|execdir|ok|okdir|delete|fls|fprint.*|files0-from)$",
    "rg": r"--(pre|hostname-bin)(=|$)",
    "sort": r"-[a-zA-Z]*[oT]|--(o|co|fil|te)",
    "wc": r"--f",
}
_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "{")
_WRAPPERS = ("env", "sudo", "doas", "timeout", "xargs", "nice", "nohup", "time", "command", "exec", "stdbuf", "watch")
_SHELLS = ("sh", "bash", "zsh", "dash")
# For each program, the options before its subcommand or its wrapped command that take the next word as their value.
_VALUED = {
    "git": r"-[Cc]|--(git-dir|work-tree|namespace|config-env)",
    "kubectl": r"-[nsv]|--(namespace|context|kubeconfig|cluster|user|server|token|as|as-group|as-uid|cache-dir|v"
    r"|request-timeout|certificate-authority|client-certificate|client-key|tls-server-name|username|password)",
    "env": r"-[uC]|--(unset|chdir)",
    "sudo": r"-[A-Za-z]*[ugphCDRTU]|--(user|group|prompt|host|chdir)",
    "doas": r"-u",
    "timeout": r"-[sk]|--(signal|kill-after)",
    "xargs": r"-[0rt]*[InPLdasE]|--(max-args|max-procs|delimiter|arg-file)",
    "nice": r"-n",
    "time": r"-[fo]",
    "stdbuf": r"-[ioe]",
    "watch": r"-n",
}
_REDIRECTION = r"&>>?|[0-9]*(?:<<<|<<-?|<>|>>|>\||[<>]&?)"
_MAX_DEPTH = 20


def covers(rules: list[str], tool: str, arguments: dict[str, Any], root: str, cwd: str) -> bool:
    """Whether the whole call is within the rules."""
    parsed = [_parse(rule) for rule in rules]
    if any(not scope and _names(name, tool) for name, scope in parsed):
        return True
    scopes = [scope for name, scope in parsed if scope and _holds_for(name, tool)]
    if tool == "Bash":
        line = _Line(_text(arguments, "command"))
        if line.opaque or not line.parts or any(part.writes for part in line.parts):
            return False
        return line.text.strip() in scopes or all(
            any(_command_fits(scope, part.words) for scope in scopes) or _search_covered(rules, part, root, cwd)
            for part in line.parts
        )
    if tool in _PATH_ARGUMENT:
        path = os.path.realpath(_target(tool, arguments, cwd or root))
        return any(_path_fits(scope, path, root, root) for scope in scopes)
    return any(_argument_fits(scope, tool, arguments) for scope in scopes)


def first_hit(rules: list[str], tool: str, arguments: dict[str, Any], root: str, cwd: str) -> str:
    """The first rule that any part of the call matches, or ""."""
    cwd = cwd or root
    line = _Line(_text(arguments, "command") if rules and tool == "Bash" else "")
    commands = [words for part in line.parts for words in _readings(part.words)]
    files = [(tool, _target(tool, arguments, cwd))] if tool in _PATH_ARGUMENT else []
    files += [("Write", _absolute(path, cwd)) for part in line.parts for path in part.writes]
    read = [path for part in line.parts for path in part.reads] + [path for words in commands for path in _read(words)]
    files += [("Read", _absolute(path, cwd)) for path in read]
    for rule in rules:
        name, scope = _parse(rule)
        if not scope:
            hit = _names(name, tool)
        elif name == tool == "Bash":
            hit = line.text.strip() == scope or any(_command_fits(scope, words) for words in commands)
        elif name in _PATH_ARGUMENT:
            hit = any(
                _path_fits(scope, spelling, root, base)
                for use, path in files
                if _holds_for(name, use)
                for spelling in {os.path.normpath(path), os.path.realpath(path)}
                for base in {root, cwd}
            )
        else:
            hit = _holds_for(name, tool) and _argument_fits(scope, tool, arguments)
        if hit:
            return rule
    return ""


def _parse(rule: str) -> tuple[str, str]:
    """A rule's tool and its scope, which is empty if the rule is for every call."""
    name, _, scope = rule.strip().partition("(")
    scope = scope.removesuffix(")").strip()
    return name.strip(), "" if scope == "*" else scope


def _names(name: str, tool: str) -> bool:
    if name.startswith("mcp__") and tool.startswith(f"{name}__") and name.count("__") == 1:
        return True
    return _wildcard_fits(name, tool) or {name, tool} == {"Agent", "Task"}


def _holds_for(name: str, tool: str) -> bool:
    return _names(name, tool) or tool in _SCOPE_HOLDS_FOR.get(name, ())


def _wildcard_fits(pattern: str, text: str) -> bool:
    if "*" not in pattern:
        return pattern == text
    first, *middle, last = pattern.split("*")
    at = len(first)
    for piece in middle:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return text.startswith(first) and text.endswith(last) and at <= len(text) - len(last)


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


def _absolute(path: str, cwd: str) -> str:
    return os.path.join(cwd, os.path.expanduser(path))


def _target(tool: str, arguments: dict[str, Any], cwd: str) -> str:
    path = _absolute(_text(arguments, _PATH_ARGUMENT[tool]), cwd)
    return os.path.join(path, _text(arguments, "pattern")) if tool == "Glob" else path


def _path_fits(scope: str, path: str, root: str, base: str) -> bool:
    """Whether a gitignore-style pattern matches the path or a folder above it. A relative one starts at `base`."""
    if scope.startswith("//"):
        base, scope = "/", scope[2:]
    elif scope.startswith("~/"):
        base, scope = os.path.expanduser("~"), scope[2:]
    elif scope.startswith("/"):
        base, scope = root, scope[1:]
    elif "/" not in scope.rstrip("/") and scope != ".":
        scope = f"**/{scope}"
    fixed, names = [], scope.split("/")
    while names and not re.search(r"[*?[]", names[0]):
        fixed.append(names.pop(0))
    start = os.path.join(base, *fixed)
    rest = "".join(_name_pattern(name) for name in names if name)
    return any(
        re.match(f"{re.escape(folder.rstrip('/'))}{rest}(?:/|$)", path)
        for folder in {os.path.normpath(start), os.path.realpath(start)}
    )


def _name_pattern(name: str) -> str:
    if name == "**":
        return "(?:/[^/]+)*"
    pattern = "/"
    for piece in re.findall(r"\[[!^]?(?:a-z|A-Z|0-9|[\w.])+\]|\*+|\\?.", name):
        if piece.startswith("*"):
            pattern += "[^/]*"
        elif piece.startswith("[") and len(piece) > 1:
            pattern += re.sub(r"^\[[!^]", "[^/", piece)
        else:
            pattern += "[^/]" if piece == "?" else re.escape(piece[-1])
    return pattern


def _command_fits(scope: str, words: list[str]) -> bool:
    if scope.endswith(":*"):
        scope = scope[:-2] + ("*" if scope.endswith(("/:*", "=:*")) else " *")
    parts = _Line(scope).parts
    if len(parts) != 1:
        return False
    # A NUL parts the words, so that a space inside quotes is no word boundary.
    pattern, command = "\0".join(parts[0].words), "\0".join(words)
    return _wildcard_fits(pattern, command) or _wildcard_fits(pattern.removesuffix("\0*"), command)


def _search_covered(rules: list[str], part: _Part, root: str, cwd: str) -> bool:
    """The current client has no Grep or Glob tool: a role that has them searches through the shell."""
    program, *rest = part.words or [""]
    if program in _ACTING and any(re.match(_ACTING[program], word) for word in rest):
        return False
    if program in _FILTERS:
        return part.piped and not part.reads and all(re.match(r"-.|\+?[0-9][0-9,.]*[a-z]?$|\W$", word) for word in rest)
    if program not in _SEARCHES:
        return False
    tool = _SEARCHES[program]
    # Where a variable or braces lead is not known, so only a rule for every path covers them.
    paths = ["/" if re.search(r"[${]", path) else path for path in _read(part.words) + part.reads]
    if not paths and part.piped and tool == "Grep" and not any(re.match(r"-[a-zA-Z]*[rR]|--rec", w) for w in rest):
        return any(_holds_for(name, tool) if scope else _names(name, tool) for name, scope in map(_parse, rules))
    return all(covers(rules, tool, {"path": path}, root, cwd) for path in paths or ["."])


def _read(words: list[str]) -> list[str]:
    """The paths that a command names, if it is one of the usual readers."""
    program, *rest = words
    if program == "find":
        rest = [word for word in rest if word not in ("-H", "-L", "-P")]
        return rest[: next((at for at, word in enumerate(rest) if word.startswith(("-", "(", "!"))), len(rest))]
    if program not in ("grep", "rg"):
        return [word for word in rest if not word.startswith("-")] if program in ("cat", "ls", *_FILTERS) else []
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


def _readings(words: list[str], depth: int = 0) -> Iterator[list[str]]:
    """The command as it is written, and each command that it comes down to."""
    if not words or depth > _MAX_DEPTH:
        return
    yield words
    program, rest = os.path.basename(words[0]), words[1:]
    inner: list[list[str]] = []
    if program in _KEYWORDS or re.match(r"\w+\+?=", words[0]):
        inner = [rest]
    elif program != words[0]:
        inner = [[program, *rest]]
    elif program in _WRAPPERS:
        inner = [_after_options(program, rest)[1 if program == "timeout" else 0 :]]
    elif program in ("git", "kubectl"):
        yield [program, *_after_options(program, rest)]
    elif program == "eval":
        inner = [part.words for part in _Line(" ".join(rest)).parts]
    elif program in _SHELLS:
        scripts = [script for option, script in zip(rest, rest[1:]) if re.fullmatch(r"-[a-z]*c[a-z]*", option)]
        inner = [part.words for script in scripts for part in _Line(script).parts]
    elif program == "find":
        actions = re.findall(r"\0-(?:exec|ok)(?:dir)?\0(.*?)(?=\0[;+](?:\0|$)|$)", "\0".join(words), re.DOTALL)
        inner = [action.split("\0") for action in actions]
    for command in inner:
        yield from _readings(command, depth + 1)


def _after_options(program: str, words: list[str]) -> list[str]:
    at = 0
    while at < len(words) and words[at].startswith("-"):
        at += 2 if re.fullmatch(_VALUED.get(program, ""), words[at]) else 1
    return words[at:]


class _Part:
    """One simple command: its words without their quotes, and the files that it is redirected from and to."""

    def __init__(self, piped: bool = False) -> None:
        self.piped = piped
        self.words: list[str] = []
        self.reads: list[str] = []
        self.writes: list[str] = []


class _Line:
    """A shell line as its simple commands, those inside substitutions included."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.parts: list[_Part] = []
        self.opaque = False  # it substitutes a command, or is not well formed
        self._at = 0
        self._documents: list[tuple[str, bool]] = []  # of each here-document to come: its last line, and if it expands
        try:
            self._commands("")
        except RecursionError:
            self.opaque = True
        self.parts = [part for part in self.parts if part.words or part.reads or part.writes]

    def _take(self, pattern: str) -> str:
        match = re.compile(pattern, re.DOTALL).match(self.text, self._at)
        self._at = match.end() if match else self._at
        return match[0] if match else ""

    def _start(self, piped: bool = False) -> _Part:
        self.parts.append(_Part(piped))
        return self.parts[-1]

    def _commands(self, closer: str) -> None:
        part = self._start()
        while self._at < len(self.text):
            if closer and self._take(re.escape(closer)):
                return
            if self._take(r"[ \t]+|\\\n|#[^\n]*"):
                continue
            if self._take(r"[<>]\("):
                self._substitute(")")
            elif operator := self._take(_REDIRECTION):
                self._redirect(part, operator.lstrip("0123456789"), closer)
            elif separator := self._take(r"&&|\|\||\|&?|[;&\n()]"):
                if separator == "(":
                    self.opaque = self.opaque or bool(part.words)
                    self._commands(")")
                elif separator == "\n":
                    self._skip_documents()
                part = self._start(separator in ("|", "|&") or (separator == "\n" and part.piped and not part.words))
            else:
                part.words.append(self._word(closer))
        self.opaque = self.opaque or bool(closer)

    def _substitute(self, closer: str) -> None:
        self.opaque = True
        self._commands(closer)

    def _redirect(self, part: _Part, operator: str, closer: str) -> None:
        self._take(r"[ \t]+")
        start = self._at
        target = self._word(closer)
        if operator in ("<<", "<<-"):
            self._documents.append((target, self.text[start : self._at] == target))
        elif target == "/dev/null" or (operator.endswith("&") and re.fullmatch(r"[0-9]+|-", target)):
            return
        elif operator != "<<<":
            (part.writes if ">" in operator else part.reads).append(target)

    def _skip_documents(self) -> None:
        documents, self._documents = self._documents, []
        for last, expands in documents:
            while self._at < len(self.text) and not self._take(rf"\t*{re.escape(last)}(?:\n|\Z)"):
                if expands:
                    self._expanding("\n")
                else:
                    self._take(r"[^\n]*\n?")

    def _word(self, closer: str) -> str:
        word = ""
        while not (closer == "`" and self.text.startswith("`", self._at)):
            if plain := self._take(r"[^ \t\n;&|()<>'\"`$\\]+"):
                word += plain
            elif quoted := self._take(r"'[^']*'|\$'(?:[^'\\]|\\.)*'"):
                word += quoted.removeprefix("$")[1:-1]
            elif escaped := self._take(r"\\.?"):
                word += escaped[1:].strip("\n")
            elif self._take('"'):
                word += self._expanding('"')
            elif self._take("'"):
                self.opaque = True
            elif expansion := self._expansion():
                word += expansion
            else:
                break
        return word

    def _expanding(self, end: str) -> str:
        """Reads up to `end`, through text in which only `$`, backticks and backslashes are special."""
        text = ""
        while not self._take(end):
            if self._at >= len(self.text):
                self.opaque = True
                break
            escaped = self._take(r'\\[$`"\\]')
            text += escaped[1:] or self._take(rf"[^{end}$`\\]+|\\") or self._expansion()
        return text

    def _expansion(self) -> str:
        opener = self._take(r"\$\(?|`")
        if opener in ("$(", "`"):
            self._substitute(")" if opener == "$(" else "`")
        return opener and "$"
