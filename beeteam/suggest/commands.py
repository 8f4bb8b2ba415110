"""Reduces a shell line to the names of its commands. Whatever is in doubt is dropped, since it could be a secret."""

from __future__ import annotations

import re

from beeteam import shell

_LONGEST_LINE = 20_000
_HIDDEN = "\0"  # Stands for quoted or substituted text, and fits no name.
_PROGRAM = re.compile(r"[a-z][a-z0-9_.+-]{0,31}")
_PLAIN = re.compile(r"(?=.{1,32}$)(?:e2e|i18n|[a-z]{1,16})(?:[-_:.](?:e2e|i18n|[a-z]{1,16})){0,3}")
# Wrappers that say nothing of what was done. Others, such as `uv run`, are part of a name.
_OPENERS = re.compile(r"\w+\+?=.*|[!{]|if|then|elif|else|while|until|do|time|timeout|sudo|env|nohup|exec|command", re.S)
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
    parsed = shell.Line(line[:_LONGEST_LINE])
    names = []
    for command in parsed.commands[: -1 if len(line) > _LONGEST_LINE else None]:
        if command.substituted or command.piped:  # What follows a pipe mostly filters.
            continue
        words = [_hide(word) if at in command.quoted else word for at, word in enumerate(command.words)]
        words = next((reading for reading in shell.readings(words) if not _OPENERS.fullmatch(reading[0])), [])
        if words[:1] == ["case"]:  # Its patterns stand where commands do.
            break
        if words and (name := _name(words)):
            names.append(name)
    return names


def _hide(word: str) -> str:
    """Keeps only the variable's name, if the word is an assignment."""
    assignment = re.match(r"\w+\+?=", word)
    return (assignment[0] if assignment else "") + _HIDDEN


def _name(words: list[str]) -> str:
    program, rest = words[0].rpartition("/")[2], words[1:]
    if program in _NO_COMMANDS or not _PROGRAM.fullmatch(program) or re.search("[:@=]", words[0]):
        return ""
    if re.fullmatch(r"python[\d.]*", program):
        module = rest[1] if len(rest) > 1 and rest[0] == "-m" else ""
        return f"python -m {module}" if _PLAIN.fullmatch(module) else "python"
    if program == "git":
        rest = shell.after_options([program, *rest])
    name = program
    for takes_more, word in zip((_WITH_SUBCOMMANDS, _WITH_TWO), rest):
        if not takes_more.fullmatch(name) or not _PLAIN.fullmatch(word):
            break
        name += f" {word}"
    return name
