"""Verifies that a worker's transcript shows a command or tool printing what the worker says it printed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from beeteam.evidence.matching import Text, between_elisions, plain, unwrapped
from beeteam.shell import Command, Line

_ANSI = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\([0-B])")
_SILENCE = re.compile(r"(?:\((?:\S+ (?:completed|ran) with(?: no|out) |no )(?:output|content)\.?\))?", re.IGNORECASE)
# A here-document that its author has put on one line, as in `python - <<EOF ... EOF`.
_FLATTENED = re.compile(
    r"""(<<-?[ \t]*(['"]?)(\w+)\2)(?:[ \t]|\\n)+(?![ \t|&;>]|\d>)(.+?)(?:(?:[ \t]|\\n)+\3)?[ \t]*\Z"""
)
# What stands in for a script, such as `(calls split with 3 people)` or `# the repro`.
_PLACEHOLDER = re.compile(r"^[ \t]*(?:\.{3}|…)?[ \t]*(?:#.*|\(.*\)|<.*>|\[.*\])[ \t]*(?:\.{3}|…)?[ \t]*$", re.MULTILINE)
_PRELUDE = re.compile(r"\w+=.*|env|time|timeout|if|then|else|do|[{!]", re.DOTALL)


@dataclass(frozen=True)
class Call:
    """One tool call from a worker's transcript."""

    tool: str
    command: str  # Bash's command, else ""
    output: str
    path: str = ""  # the file that it read


@dataclass(frozen=True)
class _Command:
    words: list[str]
    extras: set[str]  # variables and redirections, which an author may leave out but not invent
    input: str  # its here-documents


class Unobserved(Exception):
    """Says why the workers' calls do not bear out an observation."""


def confirm(calls: Sequence[Call], *, command: str | None, tool: str | None, output: str) -> None:
    """Raises Unobserved unless a single call ran that command (or was that tool) and printed that output."""
    command = unwrapped(command or "").strip().removeprefix("$ ")
    tool = (tool or "").strip()
    if not command and not tool:
        raise Unobserved("it names no command or tool")
    calls = [call for call in calls if not tool or call.tool == tool]
    if command:
        ways = [_pipelines(way) for way in {command, _FLATTENED.sub(r"\1\n\4\n\3", command)}]
        calls = [call for call in calls if any(_ran(claimed, _pipelines(call.command)) for claimed in ways)]
    if not calls:
        claimed_kind = "command" if command else "tool"
        raise Unobserved(f"no worker's transcript shows this {claimed_kind}")
    if not any(_printed(output, call.output) for call in calls):
        raise Unobserved("it ran, but did not print this")


def _printed(claimed: str, output: str) -> bool:
    claimed = _ANSI.sub("", claimed)
    output = _ANSI.sub("", output)
    bare = unwrapped(claimed)
    if _SILENCE.fullmatch(plain(bare).strip()) and _SILENCE.fullmatch(plain(output).strip()):
        return True
    text = Text([output])
    excerpts = [row for part in between_elisions(bare) for row in part.split("\n")]
    return text.holds([claimed]) or text.holds(excerpts)


def _ran(claimed: list[list[_Command]], ran: list[list[_Command]]) -> bool:
    remaining = iter(ran)  # shared, so that the pipelines must come in order
    return bool(claimed) and all(any(_within(wanted, pipeline) for pipeline in remaining) for wanted in claimed)


def _within(wanted: list[_Command], pipeline: list[_Command]) -> bool:
    starts = range(len(pipeline) - len(wanted) + 1)
    return any(all(map(_stands_for, wanted, pipeline[start:])) for start in starts)


def _stands_for(claimed: _Command, ran: _Command) -> bool:
    """A script may be shortened, whether it is a here-document or an argument such as that of `python -c`."""

    def same_word(mine: str, theirs: str) -> bool:
        is_elided = between_elisions(mine) != [mine] and len(theirs.split()) > 1
        return mine.split() == theirs.split() or (is_elided and _shortens(mine, theirs))

    return (
        len(claimed.words) == len(ran.words)
        and all(map(same_word, claimed.words, ran.words))
        and claimed.extras <= ran.extras
        and _shortens(claimed.input, ran.input)
    )


def _shortens(short: str, script: str) -> bool:
    parts = between_elisions(_PLACEHOLDER.sub("", short))
    rows = [row for part in parts for row in re.split(r"[;\n]|\\n", part) if row.strip()]
    return not rows or Text([script.replace("\\n", "\n")]).holds(rows)


def _pipelines(line: str) -> list[list[_Command]]:
    """Returns the commands that a shell would run. Comments, quoted text and here-documents are never among them."""
    pipelines: list[list[_Command]] = []
    for command in Line(plain(line).replace("\r\n", "\n")).commands:
        essence = _essence(command)
        if not essence.words:
            continue
        if command.piped and pipelines:
            pipelines[-1].append(essence)
        else:
            pipelines.append([essence])
    return pipelines


def _essence(command: Command) -> _Command:
    words = command.words
    start = 0
    while start < len(words) and _PRELUDE.fullmatch(words[start]):
        if words[start] == "timeout":  # Its duration follows.
            start += 1
        start += 1
    redirections = [*(f"<{path}" for path in command.reads), *(f">{path}" for path in command.writes)]
    return _Command(words[start:], {*words[:start], *redirections}, command.input)
