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
    rules: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    malformed: list[str] = field(default_factory=list)

    @property
    def allowed(self) -> list[str] | None:
        """As a role's tools, where None stands for all."""
        return None if ALL in self.rules else self.rules


def parse(value: str | list[str]) -> Parsed:
    rules, unknown, malformed = [], [], []
    # YAML cuts [Bash(a, b)] at the comma, so a list is joined before it is split.
    text = value if isinstance(value, str) else ", ".join(value)
    for word in _split(text, ", \t\n"):
        rule = _RULE.fullmatch(word)
        if not rule:
            malformed.append(word)
        elif name := known(rule[1]):
            patterns = _split(rule[2] or "", ",")
            rules += [name] if not patterns or ALL in patterns else [f"{name}({pattern})" for pattern in patterns]
        else:
            unknown.append(rule[1])
    return Parsed(*(list(dict.fromkeys(words)) for words in (rules, unknown, malformed)))


def known(name: str) -> str | None:
    """The client's spelling of the tool's name."""
    return "mcp__" + name[5:] if name.lower().startswith("mcp__") else _NAMES.get(name.lower())


@lru_cache(maxsize=256)
def unknown_tool(name: str) -> tuple[str, str]:
    """The cause and the remedy of a warning. Removing the name is no remedy: with none left, an agent has all tools."""
    close = closest(name, _NAMES, cutoff=0.7)
    remedy = f'Did you mean "{_NAMES[close]}"?' if close else "Name a tool of Claude Code, or mcp__server__tool."
    return f'the tool "{one_line(name, 60)}" is not known, and is dropped.', remedy


def name_of(rule: str) -> str:
    return rule.partition("(")[0]


def without(rules: list[str] | None, disallowed: list[str]) -> list[str] | None:
    """The rules less those of the tools that are disallowed as a whole. `mcp__wiki` stands for all of that server's."""
    if ALL in disallowed:
        return []
    if rules is None:
        return None
    names = set(disallowed)
    starts = tuple(name[:-1] if name[-1] == ALL else name + "__" for name in names if name.startswith("mcp__"))
    return [rule for rule in rules if name_of(rule) not in names and not rule.startswith(starts)]


def _split(text: str, separators: str) -> list[str]:
    """Splits outside brackets and quotes. A pattern stays with its tool even after a space: `Bash (git log:*)`."""
    parts: list[list[str]] = [[]]
    depth, spaced = 0, False
    for token in _TOKEN.findall(text):
        if depth == 0 and token in separators:
            spaced = token != "," and (spaced or bool(parts[-1]))
            if parts[-1]:
                parts.append([])
            continue
        if token == "(" and spaced:
            parts.pop()
        spaced = False
        depth = max(0, depth + (token in ("(", "{")) - (token in (")", "}")))
        parts[-1].append(token)
    return [word for part in parts if (word := "".join(part).strip())]
