"""Reads lists of tools into rules in the client's syntax, with one pattern each."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import lru_cache

from beeteam.catalog.spelling import closest
from beeteam.text import one_line

ALL = "*"
KNOWN = (
    "Agent AskUserQuestion Bash BashOutput CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree "
    "ExitPlanMode ExitWorktree Glob Grep KillBash KillShell ListMcpResourcesTool LS LSP Monitor MultiEdit "
    "NotebookEdit NotebookRead PowerShell PushNotification Read ReadMcpResourceTool RemoteTrigger ScheduleWakeup "
    "SendMessage Skill SlashCommand TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete "
    "TodoRead TodoWrite ToolSearch WebFetch WebSearch Workflow Write"
)
_NAMES = {**{name.lower(): name for name in KNOWN.split()}, "task": "Agent", ALL: ALL}
_RULE = re.compile(r"([^()]+)(?:\((.*)\))?", re.DOTALL)
_TOKEN = re.compile(r"""\\.|"[^"]*"|(?<!\w)'[^']*'|.""", re.DOTALL)


@dataclass(frozen=True)
class Parsed:
    """A list of tools, sorted into usable rules, unknown names and rules that cannot be read."""

    rules: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    malformed: list[str] = field(default_factory=list)

    @property
    def allowed(self) -> list[str] | None:
        """Returns the rules as a role's tools, where None stands for all."""
        return None if ALL in self.rules else self.rules


def parse(value: str | list[str]) -> Parsed:
    """Reads a list or a comma string of tools. A rule with several patterns becomes one rule for each."""
    rules = []
    unknown = []
    malformed = []
    # YAML cuts [Bash(a, b)] at the comma, so a list is joined before it is split.
    text = value if isinstance(value, str) else ", ".join(value)
    for word in _split(text, ", \t\n"):
        rule = _RULE.fullmatch(word)
        if not rule:
            malformed.append(word)
            continue
        name = known(rule[1])
        if not name:
            unknown.append(rule[1])
            continue
        patterns = _split(rule[2] or "", ",")
        if not patterns or ALL in patterns:
            rules.append(name)
        else:
            rules += [f"{name}({pattern})" for pattern in patterns]
    return Parsed(_distinct(rules), _distinct(unknown), _distinct(malformed))


def _distinct(words: list[str]) -> list[str]:
    return list(dict.fromkeys(words))


def known(name: str) -> str | None:
    """Returns the client's spelling of the tool's name, or None if the client has no such tool."""
    if name.lower().startswith("mcp__"):
        return "mcp__" + name[len("mcp__") :]
    return _NAMES.get(name.lower())


@lru_cache(maxsize=256)
def unknown_tool(name: str) -> tuple[str, str]:
    """Returns the cause and the remedy of the warning about an unknown tool.

    Removing the name is no remedy: with none left, an agent has all tools.
    """
    close = closest(name, _NAMES, cutoff=0.7)
    remedy = f'Did you mean "{_NAMES[close]}"?' if close else "Name a tool of Claude Code, or mcp__server__tool."
    return f'the tool "{one_line(name, 60)}" is not known, and is dropped.', remedy


def name_of(rule: str) -> str:
    """Returns the tool that a rule is about: Bash for `Bash(git log:*)`."""
    return rule.partition("(")[0]


def without(rules: list[str] | None, disallowed: list[str]) -> list[str] | None:
    """Returns the rules less those of tools that are disallowed whole. `mcp__wiki` means all of that server's."""
    if ALL in disallowed:
        return []
    if rules is None:
        return None
    names = set(disallowed)
    prefixes = tuple(_mcp_prefix(name) for name in names if name.startswith("mcp__"))
    return [rule for rule in rules if name_of(rule) not in names and not rule.startswith(prefixes)]


def _mcp_prefix(name: str) -> str:
    if name.endswith(ALL):
        return name.removesuffix(ALL)
    return name + "__"


def _split(text: str, separators: str) -> list[str]:
    """Splits outside brackets and quotes. A pattern stays with its tool even after a space: `Bash (git log:*)`."""
    parts: list[list[str]] = [[]]
    depth = 0
    spaced = False  # whether only blanks have come since the last word
    for token in _TOKEN.findall(text):
        if depth == 0 and token in separators:
            spaced = token != "," and (spaced or bool(parts[-1]))
            if parts[-1]:
                parts.append([])
            continue
        if token == "(" and spaced:
            parts.pop()
        spaced = False
        if token in ("(", "{"):
            depth += 1
        elif token in (")", "}") and depth:
            depth -= 1
        parts[-1].append(token)
    words = ["".join(part).strip() for part in parts]
    return [word for word in words if word]
