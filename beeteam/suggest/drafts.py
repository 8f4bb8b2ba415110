"""The file that a pattern becomes. Observed text stays text in its path, its YAML and its Markdown."""

from __future__ import annotations

import itertools
import json
import os
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from beeteam.catalog import skills
from beeteam.catalog.fields import tools
from beeteam.catalog.index import Catalog
from beeteam.catalog.problems import Broken
from beeteam.catalog.syntax.frontmatter import Document
from beeteam.claude.team_folders import client_home
from beeteam.names import SHELL_TOOLS, WRITING_TOOLS
from beeteam.suggest.patterns import Pattern
from beeteam.suggest.sessions import PastSession
from beeteam.suggest.specificity import is_routine
from beeteam.text import one_line, printable

_PATHS = {"skill": ".claude/skills/{}/SKILL.md", "agent": ".claude/agents/{}.md", "team": ".claude/teams/{}.json"}
_LONGEST_NAME = 48  # the client takes 64, and a name may get an ending
_LONGEST_DESCRIPTION = 1024  # the client's limit
_MOST_KNOWLEDGE = 4000  # characters of one skill
_READING = ("Read", "Grep", "Glob")
# The other tools steer a session, and are of no use to an agent.
_WORKING = (*WRITING_TOOLS, *SHELL_TOOLS, "LSP", "WebFetch", "WebSearch")
# The client's own agents. Its read-only ones also have a shell, which only their prompt keeps from writing.
_CLIENT_AGENTS = {
    **dict.fromkeys(("Explore", "Plan", "claude-code-guide"), (*_READING, "WebFetch", "WebSearch")),
    **dict.fromkeys(("general-purpose", "claude"), (tools.ALL,)),
    "statusline-setup": ("Read", "Edit"),
}
# Words of a command that do not tell one workflow from another.
_FILLERS = re.compile(
    r"\b(?:p?np[mx]|yarn|bunx?|uvx?|poetry|bundle|python|bash|node|make|just|gh|git|run|exec|m|bin|scripts?|tools)\b"
    r"|\.\w+$"
)
# For each form of skill: when it applies, and what its list is.
_FORMS = {
    "sequence": ("running {} in that order", "Run these in order. If one fails, find out why before you go on."),
    "commands": ("running {}", "These commands go together here. After one, see whether the others are due."),
    "files": ("working on {}", "These files are worked on together. After changing one, check the others."),
    "workflow": ("the work involves {}", "This work usually takes all of these."),
}


@dataclass(frozen=True)
class Draft:
    """The file that accepting a proposal would write."""

    kind: str
    name: str
    text: str
    members: Sequence[str] = ()  # what was observed, as the text has it
    ordered: bool = False

    @property
    def path(self) -> str:
        """Returns the file's path, relative to the project."""
        return _PATHS[self.kind].format(self.name)


def draft_all(root: Path, patterns: Iterable[Pattern], sessions: Sequence[PastSession]) -> list[Draft]:
    """Returns a draft for each pattern, under a name that no file, catalog entry or other draft has."""
    catalog = Catalog(root)
    drafts: dict[tuple[str, str], Draft] = {}
    for pattern in patterns:
        kind = pattern.kind
        name = next(name for name in free_names(catalog, kind, _stem(pattern)) if (kind, name) not in drafts)
        if kind == "skill":
            text = _skill(name, pattern)
        elif kind == "agent":
            text = _agent(name, pattern, root, sessions)
        else:
            text = _team(name, pattern, catalog)
        drafts[kind, name] = Draft(kind, name, text, list(map(plain, pattern.members)), pattern.form == "sequence")
    return list(drafts.values())


def free_names(catalog: Catalog, kind: str, stem: str) -> Iterator[str]:
    """Yields `stem`, `stem-2` and so on, but for the names that are in use."""
    return (name for name in _numbered(stem) if not _in_use(catalog, kind, name))


def plain(observed: str) -> str:
    """Returns observed text as one short, harmless line.

    The client ends frontmatter at any three dashes, and runs what a skill has in !`…`.
    """
    line = one_line(observed.encode("utf-8", "replace").decode(), 200)
    return re.sub("-{3,}", "--", line.replace("`", "'"))


def _code(observed: str) -> str:
    line = plain(observed)
    return f"` {line} `" if line.endswith("!") else f"`{line}`"


def _joined(words: Iterable[str], form: Callable[[str], str] = plain) -> str:
    *first, last = map(form, words)
    return f"{', '.join(first)} and {last}" if first else last


def _slug(words: Iterable[str]) -> str:
    letters = unicodedata.normalize("NFKD", " ".join(words)).encode("ascii", "ignore").decode().lower()
    return "-".join(dict.fromkeys(re.findall("[a-z0-9]+", letters)))[:_LONGEST_NAME].rstrip("-")


def _stem(pattern: Pattern) -> str:
    """A skill is named for its first and last steps: `npm test` … `bash scripts/deploy.sh` gives test-to-deploy."""
    if pattern.kind != "skill":
        return f"{_slug(pattern.members[:3]) or 'project'}-{pattern.kind}"
    steps = [step for step in pattern.members if not is_routine(step)] or pattern.members
    first, last = (_slug([_FILLERS.sub(" ", step)]).split("-")[:2] for step in (steps[0], steps[-1]))
    link = "to" if pattern.form == "sequence" else "and"
    has_two_ends = any(first) and set(last) - {"", *first}
    if has_two_ends:
        return _slug([*first, link, *last])
    return _slug([*first, *last, "workflow"])


def _numbered(stem: str) -> Iterable[str]:
    return itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))


def _in_use(catalog: Catalog, kind: str, name: str) -> bool:
    path = catalog.root / _PATHS[kind].format(name)
    if kind == "skill":
        return os.path.lexists(path.parent) or _find_skill(catalog.root, name) is not None
    if kind == "agent":
        return os.path.lexists(path) or name in catalog.role_names()
    return os.path.lexists(path) or name in catalog.recipe_names()


def _find_skill(root: Path, name: str) -> Document | None:
    try:
        return skills.find_skill(root, name)
    except Broken:
        return None


def markdown(name: str, description: str, paragraphs: list[str], **more: object) -> str:
    """Returns a file with this frontmatter, and the paragraphs as its body."""
    fields = {"name": name, "description": one_line(description, _LONGEST_DESCRIPTION), **more}
    head = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=sys.maxsize)
    return f"---\n{head}---\n\n" + "\n\n".join(paragraphs) + "\n"


def _skill(name: str, pattern: Pattern) -> str:
    when, method = _FORMS[pattern.form]
    if pattern.form == "sequence":
        steps = [f"{place}. {_code(member)}" for place, member in enumerate(pattern.members, 1)]
    else:
        steps = [f"- {_code(member)}" for member in pattern.members]
    paragraphs = [f"# {name}", "## Triggers", f"Use when {when.format(_joined(pattern.members, _code))}."]
    paragraphs += ["## Method", method, "\n".join(steps)]
    if pattern.form != "files":
        paragraphs.append("Options and most arguments were not recorded: take them from the task and the project.")
    files = [file for file in pattern.files if file not in pattern.members]
    if files:
        paragraphs += ["## Files usually involved", "\n".join(f"- {_code(file)}" for file in files)]
    paragraphs += _cautions(pattern)
    return markdown(name, f"Use when {when.format(_joined(pattern.members))}.", paragraphs)


def _cautions(pattern: Pattern) -> list[str]:
    if not pattern.corrections:
        return []
    return [
        "## Take care",
        f"In this work, the user has rejected or interrupted {_joined(pattern.corrections, _code)}.",
    ]


def _agent(name: str, pattern: Pattern, root: Path, sessions: Sequence[PastSession]) -> str:
    paragraphs = [
        f"You join the expertise of {_joined(pattern.members, _code)}. Apply them together, and say so where they "
        "disagree. End with what you did, what you found and the evidence for it."
    ]
    paragraphs += _cautions(pattern)
    for skill in pattern.members:
        paragraphs += [f"## {_code(skill)}", *_expertise(_find_skill(root, skill))]
    return markdown(
        name,
        f"Use when a task needs {_joined(pattern.members)} together.",
        paragraphs,
        tools=", ".join(_tools(set(pattern.members), sessions)),
        model="inherit",
        skills=[plain(skill) for skill in pattern.members],
    )


def _expertise(skill: Document | None) -> list[str]:
    if skill is None:
        return ["Follow this skill as the client loads it."]
    description = skill.fields.get("description")
    paragraphs = [plain(description)] if isinstance(description, str) else []
    body = printable(skill.body)
    # As a quotation, the skill's headings and unclosed fences end where it does.
    if len(body) > _MOST_KNOWLEDGE:
        paragraphs += [_quoted(body[:_MOST_KNOWLEDGE].rsplit("\n", 1)[0]), "The skill itself has the rest."]
    elif body:
        paragraphs.append(_quoted(body))
    return paragraphs


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def _tools(cluster: set[str], sessions: Sequence[PastSession]) -> list[str]:
    """Returns the tools that read, and those that at least half of the cluster's sessions used."""
    together = [session for session in sessions if len(cluster.intersection(session.skills)) > 1]
    uses: Counter[str] = Counter()
    for session in together:
        uses.update({tools.known(name) or "" for name in session.tools})
    usual = sorted(tool for tool, times in uses.items() if 2 * times >= len(together))
    served = [tool for tool in usual if re.fullmatch(r"mcp__\w+(?:-\w+)*", tool)]
    return [*_READING, *(tool for tool in _WORKING if tool in usual), *served]


def _is_users_agent(catalog: Catalog, agent: str) -> bool:
    """Returns whether the role of that name is the file that the client ran. A namesake may have more tools."""
    entry = catalog.role(agent)
    if entry is None or agent != plain(agent) or "@" in agent:  # An @ would be read as the start of a team's name.
        return False
    folders = (catalog.root / ".claude/agents", client_home() / "agents")
    return entry.role.name == agent and any(map(entry.document.path.is_relative_to, folders))


def _team(name: str, pattern: Pattern, catalog: Catalog) -> str:
    members: dict[str, dict[str, object]] = {}
    for agent in pattern.members:
        known = _is_users_agent(catalog, agent)
        taken = set(members)
        stem = agent
        if not known:
            taken.update(catalog.role_names(), catalog.roles.broken)
            stem = _slug([agent]) or "member"
        key = next(key for key in _numbered(stem) if key not in taken)
        leads = not members and pattern.form != "pipeline"
        members[key] = {
            "agentId": agent if known else key,
            "name": key,
            "agentType": "coordinator" if leads else "worker",
        }
        if not known:
            members[key]["tools"] = list(_CLIENT_AGENTS.get(agent, _READING))
            members[key]["prompt"] = (
                f"Do the part of the task that the agent {_code(agent)} would be given. Change files only if your "
                "part asks for that. Hand off what you did and found, with the evidence."
            )
    team = {
        "name": name,
        "description": f"Use when a task needs {_joined(pattern.members)}.",
        "topology": pattern.form,
        "leadAgentId": next(iter(members.values()))["agentId"],
        "members": list(members.values()),
    }
    return json.dumps(team, indent=2, ensure_ascii=False) + "\n"
