"""Reduces a shell line to the names of its commands. Whatever is in doubt is dropped, since it could be a secret."""

from __future__ import annotations

import re

_LONGEST_LINE = 20_000
_HIDDEN = "\0"  # Stands for quoted or substituted text, and fits no name.
_PIECE = re.compile(
    r"""\\.|\$'(?:\\.|[^'\\])*'|\$[({]|<<<|<<-?[ \t]*(?P<tag>[^\s;&|<>()]+)|[<>]&|&>|[^\\'"`$(){}<>&#\n]+|.""",
    re.DOTALL,
)
_CLOSER = {'"': '"', "`": "`", "$(": ")", "${": "}", "(": ")"}
_PROGRAM = re.compile(r"[a-z][a-z0-9_.+-]{0,31}")
_PLAIN = re.compile(r"(?=.{1,32}$)(?:e2e|i18n|[a-z]{1,16})(?:[-_:.](?:e2e|i18n|[a-z]{1,16})){0,3}")
_ASSIGNMENT = re.compile(r"\w+\+?=")
_OPENERS = frozenset(
    {"!", "{", "if", "then", "elif", "else", "while", "until", "do", "time", "sudo", "env", "nohup", "exec", "command"}
)
_NO_COMMANDS = frozenset({"for", "select", "function", "fi", "done", "cd", "export", "set", "unset", "true", "false"})
# Programs whose first word is a subcommand or a script, and the pairs that take one more.
_WITH_SUBCOMMANDS = re.compile(
    r"git|gh|glab|p?npm|npx|yarn|bunx?|deno|cargo|rustup|go|make|just|task|rake|mix|gradlew?|mvnw?|dotnet|swift|flutter"
    r"|dart|pip3?|pipx|pipenv|uvx?|poetry|pdm|hatch|conda|ruff|alembic|pre-commit|bundle|rails|composer|docker|podman"
    r"|docker-compose|kubectl|helm|terraform|tofu|pulumi|aws|gcloud|az|brew|apt|apt-get|systemctl|bazel|prisma"
)
_WITH_TWO = re.compile(
    r"(p?npm|yarn|bun|uv|poetry|pdm|hatch|pipenv) run|(pnpm|bundle) exec|deno task|(docker|podman) compose|go mod"
    r"|uv pip|(gh|glab) (pr|mr|issue|run|release|repo|workflow)|git (stash|worktree|submodule|bisect)"
)


def names_in(line: str) -> list[str]:
    """`TOKEN=x npm run build && git commit -m "…"` gives `npm run build` and `git commit`."""
    if len(line) > _LONGEST_LINE:
        line = line[:_LONGEST_LINE] + _HIDDEN
    names = []
    for pipeline in re.split(r"&&|\|\||[;&\n]", _bare(line)):
        words = pipeline.partition("|")[0].split()  # What follows a pipe mostly filters.
        while words and (words[0] in _OPENERS or _ASSIGNMENT.match(words[0])):
            del words[0]
        if words[:1] == ["case"]:  # Its patterns stand where commands do.
            break
        if words[:1] == ["timeout"]:
            del words[:2]
        if words and (name := _name(words)):
            names.append(name)
    return names


def _name(words: list[str]) -> str:
    program, rest = words[0].rpartition("/")[2], words[1:]
    if program in _NO_COMMANDS or not _PROGRAM.fullmatch(program) or re.search("[:@=]", words[0]):
        return ""
    if re.fullmatch(r"python[\d.]*", program):
        module = rest[1] if len(rest) > 1 and rest[0] == "-m" else ""
        return f"python -m {module}" if _PLAIN.fullmatch(module) else "python"
    while program == "git" and rest[:1] in (["-C"], ["-c"], ["--no-pager"]):
        del rest[: 1 if rest[0] == "--no-pager" else 2]
    name = program
    for takes_more, word in zip((_WITH_SUBCOMMANDS, _WITH_TWO), rest):
        if not takes_more.fullmatch(name) or not _PLAIN.fullmatch(word):
            break
        name += f" {word}"
    return name


def _bare(line: str) -> str:
    """The line without its quotes, substitutions, comments and here-documents. It ends where one is left open."""
    kept: list[str] = []
    closers: list[str] = []
    tags: list[str] = []
    at = 0
    while match := _PIECE.match(line, at):
        piece, at = match[0], match.end()
        quoted = closers[-1:] == ['"']
        if closers and piece == closers[-1]:
            closers.pop()
            continue
        if quoted and piece not in ("`", "$(", "${"):
            at = match.start() + 2 if match["tag"] or piece.startswith("$'") else at
            continue
        shown = piece
        if piece == "(" and not closers and "".join(kept[-1:]).rstrip(" ")[-1:] in ";&\n" and line[at : at + 1] != "(":
            shown = ";"  # A subshell.
        elif piece == ")":
            shown = " ) "
        elif piece in _CLOSER:
            kept.append(_HIDDEN)
            closers.append(_CLOSER[piece])
        elif piece == "'":
            shown, at = _HIDDEN, line.find("'", at) + 1 or len(line)
        elif piece == "#" and line[at - 2 : at - 1] in " \t\n;&|(":
            shown, at = "", (line + "\n").index("\n", at)
        elif match["tag"]:
            shown = f" {_HIDDEN} "
            tags.append(re.sub(r"""['"\\]""", "", match["tag"]))
        elif piece == "\n":
            while tags:
                end = re.compile(rf"^{re.escape(tags.pop(0))}$", re.MULTILINE).search(line, at)
                at = end.end() if end else len(line)
        elif piece == "\\\n":
            shown = " "
        elif piece.startswith(("\\", "$'")) or piece in ("<&", ">&", "&>"):
            shown = _HIDDEN
        if not closers:
            kept.append(shown)
    return "".join(kept)
