"""Check that a worker's transcript shows a command or tool printing what the worker says it printed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from beeteam.evidence.matching import Text, between_elisions, plain, unwrapped

_ANSI = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\([0-B])")
_SILENCE = re.compile(r"(?:\((?:\S+ (?:completed|ran) with(?: no|out) |no )(?:output|content)\.?\))?", re.IGNORECASE)
_QUOTED = r"""'[^']*'?|"(?:\\.|[^"\\])*"?|\\."""
_SHELL = re.compile(
    rf"""(?P<comment>\#[^\n]*)
    | (?P<redirect>\d?>&[\d-]|[\d&]?>>?|<<<|<<-?|<(?!\())
    | (?P<operator>&&|\|[|&]?|[$<]?\(|[;&)\n])
    | (?P<word>(?:{_QUOTED}|`[^`]*`?|\$(?!\()|[^\s;&|()<>$])+)""",
    re.VERBOSE | re.DOTALL,
)
_PRELUDE = re.compile(r"\w+=.*|env|time|timeout|if|then|else|do|[{!]", re.DOTALL)


@dataclass(frozen=True)
class Call:
    """One tool call from a worker's transcript."""

    tool: str
    command: str  # Bash's command, else ""
    output: str
    path: str = ""  # the file that it read


@dataclass
class _Command:
    words: list[str] = field(default_factory=list)
    # Variables, output redirections and here-documents: an author may leave them out, but not invent them.
    extras: set[str] = field(default_factory=set)


def why_unobserved(calls: Sequence[Call], *, command: str | None, tool: str | None, output: str) -> str:
    """Why no single call ran that command (or was that tool) and printed that output; "" when one did."""
    command, tool = unwrapped(command or "").strip().removeprefix("$ "), (tool or "").strip()
    if not command and not tool:
        return "it names no command or tool"
    calls = [call for call in calls if not tool or call.tool == tool]
    if command:
        claimed = _pipelines(command)
        calls = [call for call in calls if _ran(claimed, _pipelines(call.command))]
    if not calls:
        return f"no worker's transcript shows this {'command' if command else 'tool'}"
    return "" if any(_printed(output, call.output) for call in calls) else "it ran, but did not print this"


def _printed(claimed: str, output: str) -> bool:
    claimed, output = _ANSI.sub("", claimed), _ANSI.sub("", output)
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
    return any(
        all(one.words == other.words and one.extras <= other.extras for one, other in zip(wanted, pipeline[start:]))
        for start in range(len(pipeline) - len(wanted) + 1)
    )


def _pipelines(line: str) -> list[list[_Command]]:
    """The commands that a shell would run. Comments, quoted text and here-documents are never among them."""
    line = plain(line).replace("\r\n", "\n").replace("\\\n", " ")
    pipelines = [[_Command()]]
    documents: list[tuple[_Command, str]] = []
    at, depth, redirect, previous = 0, 0, "", ""
    while token := _SHELL.search(line, at):
        at, kind, text, command = token.end(), token.lastgroup, token[0], pipelines[-1][-1]
        if kind == "comment":
            continue
        if depth or text in ("$(", "<("):  # a substitution is part of an argument
            depth += (kind == "operator" and text.endswith("(")) - (text == ")")
            command.words.append(text)
        elif kind == "redirect":
            redirect = "" if ">&" in text else text
        elif kind == "word":
            word = " ".join(re.sub(_QUOTED, _unquoted, text, flags=re.DOTALL).split())
            if redirect in ("<<", "<<-"):
                documents.append((command, word))
            elif ">" in redirect or (not command.words and (previous == "timeout" or _PRELUDE.fullmatch(text))):
                command.extras.add(redirect + word)
            else:
                command.words.append(redirect + word)
            redirect = ""
        elif text in ("|", "|&"):
            pipelines[-1].append(_Command())
        elif command.words or command.extras:
            pipelines.append([_Command()])
        while text == "\n" and documents:
            reader, marker = documents.pop(0)
            end = re.compile(rf"^[ \t]*{re.escape(marker)}$", re.MULTILINE).search(line, at)
            reader.extras.add(" ".join(line[at : end.start() if end else None].split()))
            at = end.end() if end else len(line)
        previous = text
    return [commands for pipeline in pipelines if (commands := [command for command in pipeline if command.words])]


def _unquoted(quoted: re.Match[str]) -> str:
    mark, rest = quoted[0][0], quoted[0][1:]
    return rest if mark == "\\" else rest.removesuffix(mark)
