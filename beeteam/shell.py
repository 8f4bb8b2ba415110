"""The one shell lexer, and the one table of commands that run other commands.

Guards import it on a tool call, so it uses only `os` and `re`. Nothing is expanded: a variable stays as it is written,
and a command substitution leaves a `$` in its word.
"""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "{")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_REDIRECTION = r"&>>?|[0-9]*(?:<<<|<<-?|<>|>>|>\||[<>]&?)"
_MAX_DEPTH = 20

# A wrapper runs the command that follows it. The value matches the subcommand that makes it do so, if it needs one.
_WRAPPERS = {
    **dict.fromkeys(("env", "sudo", "doas", "timeout", "xargs", "nice", "ionice", "nohup", "setsid", "time"), ""),
    **dict.fromkeys(("command", "builtin", "exec", "stdbuf", "watch", "caffeinate", "xvfb-run", "cross-env"), ""),
    **dict.fromkeys(("npx", "pnpx", "bunx", "uvx", "corepack"), ""),
    **dict.fromkeys(("poetry", "pipenv", "pipx", "pdm", "hatch", "rye", "pixi", "conda", "mamba", "micromamba"), "run"),
    **dict.fromkeys(("bundle", "asdf", "pyenv", "rbenv"), "exec"),
    "uv": "run|tool",
    "npm": "exec|x",
    "pnpm": "exec|dlx",
    "yarn": "exec|dlx|run",
    "bun": "x|run",
}
# These also run a program with no subcommand before it, as in `yarn prettier`, unless the word is one of their own.
_BARE_WRAPPERS = ("pnpm", "yarn")
_OWN_SUBCOMMANDS = ("add", "install", "ln", "ls", "patch", "rm", "run", "unlink")
_UV_VALUED = (
    r"-[pw]|--(with|with-editable|with-requirements|from|python|project|directory|package|extra|group|only-group"
    r"|no-group|env-file|index|index-url|extra-index-url|config-file|cache-dir|color)"
)
_NPM_VALUED = r"-[pwC]|--(package|prefix|workspace|registry|cache|loglevel)"
# For each program, the options before its subcommand or its wrapped command that take the next word as their value.
_VALUED = {
    "git": r"-[Cc]|--(git-dir|work-tree|namespace|config-env)",
    "kubectl": r"-[nsv]|--(namespace|context|kubeconfig|cluster|user|server|token|as|as-group|as-uid|cache-dir|v"
    r"|request-timeout|certificate-authority|client-certificate|client-key|tls-server-name|username|password)",
    "env": r"-[iv0]*[uCP]|--(unset|chdir)",
    "sudo": r"-[A-Za-z]*[ugphCDRTU]|--(user|group|prompt|host|chdir)",
    "doas": r"-u",
    "timeout": r"-[sk]|--(signal|kill-after)",
    "xargs": r"-[0rt]*[InPLdasE]|--(max-args|max-procs|delimiter|arg-file)",
    "nice": r"-n|--adjustment",
    "ionice": r"-[cn]",
    "time": r"-[fo]",
    "exec": r"-a",
    "stdbuf": r"-[ioe]",
    "watch": r"-n|--interval",
    "caffeinate": r"-[tw]",
    "xvfb-run": r"-[nsef]",
    **dict.fromkeys(("uv", "uvx"), _UV_VALUED),
    **dict.fromkeys(("npm", "npx", "pnpx", "bunx"), _NPM_VALUED),
    "pnpm": r"-[CF]|--(dir|filter|package)",
    **dict.fromkeys(("yarn", "bun"), r"-p|--(cwd|filter|package)"),
    "poetry": r"-[CP]|--(directory|project)",
    "pipx": r"--(spec|python)",
    "pdm": r"-p|--(project|venv)",
    **dict.fromkeys(("hatch", "pixi"), r"-e|--(env|environment|manifest-path)"),
    **dict.fromkeys(("conda", "mamba", "micromamba"), r"-[np]|--(name|prefix|cwd)"),
}
_CHANGES_FOLDER = ("-C", "--chdir", "--directory", "--dir", "--cwd")


class Command:
    """One simple command: its words without their quotes, and what it is redirected from and to."""

    def __init__(self, subshells: tuple[int, ...], substituted: bool, piped: bool) -> None:
        self.subshells = subshells  # where in the text each subshell around it starts, the outermost first
        self.substituted = substituted  # it stands inside `$(…)` or backticks
        self.piped = piped  # it reads the output of the command before it
        self.words: list[str] = []
        self.quoted: set[int] = set()  # the indexes of the words that had quotes, escapes or a `$`
        self.reads: list[str] = []
        self.writes: list[str] = []
        self.input = ""  # the text of its here-documents and here-strings


class Line:
    """A shell line as its simple commands, those inside substitutions included."""

    def __init__(self, text: str) -> None:
        self.text = text.replace("\0", "")
        self.commands: list[Command] = []
        self.opaque = False  # it substitutes a command, or is not well formed
        self.literal = True  # it holds only words, and the shell would expand none of them
        self._at = 0
        self._subshells: tuple[int, ...] = ()
        self._substituted = False
        self._documents: list[tuple[Command, str, bool]] = []  # here-documents to come: reader, last line, expands
        try:
            self._read_commands("")
        except RecursionError:
            self.opaque = True
        self.commands = [command for command in self.commands if command.words or command.reads or command.writes]

    def _take(self, pattern: str) -> str:
        """Moves past what the pattern matches here, and returns that text, or "" if it does not match."""
        match = re.compile(pattern, re.DOTALL).match(self.text, self._at)
        if not match:
            return ""
        self._at = match.end()
        return match[0]

    def _skip(self, text: str) -> bool:
        """Moves past the text if it comes next, and returns whether it did."""
        if not self.text.startswith(text, self._at):
            return False
        self._at += len(text)
        return True

    def _start(self, piped: bool = False) -> Command:
        self.commands.append(Command(self._subshells, self._substituted, piped))
        return self.commands[-1]

    def _read_commands(self, closer: str) -> None:
        command = self._start()
        while self._at < len(self.text):
            if closer and self._skip(closer):
                return
            if self._take(r"[ \t]+|\\\n"):
                continue
            if self._take(r"#[^\n]*"):
                self.literal = False
            elif self._take(r"[<>]\(|\((?=\()"):  # a process substitution, or arithmetic
                self._substitute(")")
            elif operator := self._take(_REDIRECTION):
                self._read_redirection(command, operator.lstrip("0123456789"), closer)
            elif separator := self._take(r"&&|\|\||\|&?|[;&\n()]"):
                command = self._end_command(command, separator)
            else:
                start = self._at
                word = self._read_word(closer)
                if "$" in word or self.text[start : self._at] != word:
                    command.quoted.add(len(command.words))
                command.words.append(word)
        if closer:  # The text ended before it.
            self.opaque = True

    def _end_command(self, command: Command, separator: str) -> Command:
        """Reads the subshell or the here-documents that the separator opens, and returns the next command."""
        self.literal = False
        if separator == "(":
            if command.words:
                self.opaque = True
            self._read_subshell(")", self._substituted)
        elif separator == "\n":
            self._read_documents()
        continues_pipe = separator == "\n" and command.piped and not command.words
        return self._start(piped=separator in ("|", "|&") or continues_pipe)

    def _read_subshell(self, closer: str, substituted: bool) -> None:
        outer_subshells = self._subshells
        was_substituted = self._substituted
        self._subshells = (*outer_subshells, self._at)
        self._substituted = substituted
        self._read_commands(closer)
        self._subshells = outer_subshells
        self._substituted = was_substituted

    def _substitute(self, closer: str) -> None:
        self.opaque = True
        self._read_subshell(closer, substituted=True)

    def _read_redirection(self, command: Command, operator: str, closer: str) -> None:
        self.literal = False
        self._take(r"[ \t]+")
        start = self._at
        target = self._read_word(closer)
        names_descriptor = operator.endswith("&") and re.fullmatch(r"[0-9]+|-", target)
        if operator in ("<<", "<<-"):
            self._documents.append((command, target, self.text[start : self._at] == target))
        elif operator == "<<<":
            command.input += f"{target}\n"
        elif target not in ("", "/dev/null") and not names_descriptor:
            if ">" in operator:
                command.writes.append(target)
            else:
                command.reads.append(target)

    def _read_documents(self) -> None:
        documents = self._documents
        self._documents = []
        for command, last, expands in documents:
            start = end = self._at
            while self._at < len(self.text) and not self._take(rf"\t*{re.escape(last)}(?:\n|\Z)"):
                if expands:
                    self._read_expanding("\n")
                else:
                    self._take(r"[^\n]*\n?")
                end = self._at
            command.input += self.text[start:end]

    def _read_word(self, closer: str) -> str:
        word = ""
        while not (closer == "`" and self.text.startswith("`", self._at)):
            if plain := self._take(r"[^ \t\n;&|()<>'\"`$\\]+"):
                if self.literal and re.search(r"[*?[{]|(?:^|[=:])~|^=\w", plain):  # a glob, braces or a home folder
                    self.literal = False
                word += plain
                if word.endswith("=") and self._skip("("):  # an array
                    self._substitute(")")
            elif self._at >= len(self.text) or self.text[self._at] in " \t\n;&|()<>":
                break
            elif quoted := self._take(r"'[^']*'|\$'(?:[^'\\]|\\.)*'"):
                if quoted.startswith("$"):
                    self.literal = False
                word += quoted.removeprefix("$")[1:-1]
            elif escaped := self._take(r"\\.?"):
                if escaped == "\\":  # The text ends in a backslash.
                    self.opaque = True
                word += escaped[1:].strip("\n")
            elif self._skip('"'):
                word += self._read_expanding('"')
            elif unclosed := self._take("'.*"):
                self.opaque = True
                word += unclosed[1:]
            else:
                word += self._read_expansion()
        return word

    def _read_expanding(self, end: str) -> str:
        """Reads up to `end`, through text in which only `$`, backticks and backslashes are special."""
        text = ""
        while not self._skip(end):
            if self._at >= len(self.text):
                self.opaque = True
                break
            escaped = self._take(r'\\[$`"\\]')
            if escaped:
                text += escaped[1:]
            else:
                text += self._take(rf"[^{end}$`\\]+|\\") or self._read_expansion()
        return text

    def _read_expansion(self) -> str:
        self.literal = False
        opener = self._take(r"\$[({]?|`")
        if opener == "${":
            return "${" + self._read_expanding("}") + "}"
        if opener == "$(":
            self._substitute(")")
        elif opener != "$":
            self._substitute("`")
        return "$"


def simple_words(line: str) -> list[str] | None:
    """Returns the words of a line that is exactly one simple command, or None if a shell would do more with it.

    That rules out `;`, `&`, pipes, redirections, comments, substitutions, variables, globs, braces, `~` and newlines.
    """
    if re.search(r"[\0-\x08\n-\x1f]", line):
        return None
    parsed = Line(line)
    if parsed.opaque or not parsed.literal or len(parsed.commands) != 1 or parsed.commands[0].words[0] in _KEYWORDS:
        return None
    return parsed.commands[0].words


def after_options(words: list[str]) -> list[str]:
    """Returns what follows a program and its leading options: `git -C a push` gives `push`."""
    at = 1
    while at < len(words) and words[at].startswith("-"):
        takes_value = re.fullmatch(_VALUED.get(words[0], ""), words[at])
        at += 2 if takes_value else 1
    return words[at:]


def readings(words: list[str]) -> list[list[str]]:
    """Returns the command as it is written, then with one wrapper less each time. The last one does the work.

    `A=1 uv run /bin/rm x` gives itself, `uv run /bin/rm x`, `/bin/rm x` and `rm x`.
    """
    unwrapped: list[list[str]] = []
    while words and len(unwrapped) < _MAX_DEPTH:
        unwrapped.append(words)
        words = _wrapped(words)
    return unwrapped


def _wrapped(words: list[str]) -> list[str]:
    """Returns the command that this one runs, or no words if it is no wrapper."""
    program = words[0]
    if program in _KEYWORDS or re.match(r"\w+\+?=", program):
        return words[1:]
    name = os.path.basename(program).partition("@")[0]  # `npx prettier@3` runs prettier
    if name and name != program:
        return [name, *words[1:]]
    if program.startswith("python") and "-m" in words:
        at = words.index("-m")
        runs_module = all(word.startswith("-") for word in words[1:at])
        return words[at + 1 :] if runs_module else []
    if program not in _WRAPPERS or (program == "command" and words[1:2] in (["-v"], ["-V"])):
        return []
    rest = after_options(words)
    if program == "timeout":  # The duration comes first.
        return rest[1:]
    if not _WRAPPERS[program]:
        return rest
    if rest[:1] == ["tool"]:
        if rest[1:2] != ["run"]:
            return []
        rest = rest[1:]
    if rest and re.fullmatch(_WRAPPERS[program], rest[0]):
        return after_options([program, *rest[1:]])
    if program in _BARE_WRAPPERS and rest and rest[0] not in _OWN_SUBCOMMANDS:
        return rest
    return []


class Call:
    """A command that a line would run, and the folder in which it would run."""

    def __init__(self, command: Command, words: list[str], cwd: str) -> None:
        self.command = command
        self.readings = readings(words)
        self.words = self.readings[-1] if words else []
        self.shell_cwd = cwd  # Redirections start here, while an option such as `git -C` moves the program alone.
        for reading in self.readings:
            cwd = _folder_option(reading, cwd)
        self.cwd = cwd


def _folder_option(words: list[str], cwd: str) -> str:
    if words[0] not in _VALUED or words[0] == "sudo":
        return cwd
    options = words[1 : len(words) - len(_wrapped(words) or after_options(words))]
    for option, following in zip(options, [*options[1:], ""]):
        name, _, value = option.partition("=")
        if name in _CHANGES_FOLDER:
            cwd = absolute(value or following, cwd)
    return cwd


def absolute(path: str, cwd: str) -> str:
    """Returns the path as seen from `cwd`, with `~` expanded."""
    return os.path.join(cwd, os.path.expanduser(path))


def calls(line: str, cwd: str, nested: bool = True, depth: int = 0) -> Iterator[Call]:
    """Yields every command of the line, following `cd`. With `nested`, also those in `sh -c`, `eval` and `find`."""
    folders: dict[tuple[int, ...], str] = {(): cwd}
    for command in Line(line).commands:
        inside = command.subshells
        while inside not in folders:
            inside = inside[:-1]
        call = Call(command, command.words, folders[inside])
        if call.words[:1] in (["cd"], ["pushd"]):
            target = call.words[-1] if call.words[1:] else "~"
            folders[command.subshells] = cwd if target == "-" else absolute(target, call.cwd)
        elif call.words[:1] == ["popd"]:
            folders[command.subshells] = cwd
        yield call
        if nested and depth < _MAX_DEPTH:
            actions = [Call(command, action, call.cwd) for action in _find_actions(call.words)]
            yield from actions
            for runner in (call, *actions):
                for script in _scripts(runner):
                    yield from calls(script, runner.cwd, depth=depth + 1)


def _find_actions(words: list[str]) -> list[list[str]]:
    if words[:1] != ["find"]:
        return []
    actions = re.findall(r"\0-(?:exec|ok)(?:dir)?\0(.*?)(?=\0[;+](?:\0|$)|$)", "\0".join(words), re.DOTALL)
    return [action.split("\0") for action in actions]


def _scripts(call: Call) -> list[str]:
    """Returns the shell text that the command is given to run."""
    program, *rest = call.words or [""]
    if program == "eval":
        return [" ".join(rest)]
    if program in _SHELLS:
        scripts = [script for option, script in zip(rest, rest[1:]) if re.fullmatch(r"-[a-z]*c[a-z]*", option)]
        return scripts or [call.command.input]
    # As in `watch 'make test'`, `npx -c 'make test'` and `env -S 'make test'`.
    wrapped = [inner for outer, inner in zip(call.readings, call.readings[1:]) if outer[0] in _WRAPPERS]
    return [words[0] for words in wrapped if " " in words[0]]
