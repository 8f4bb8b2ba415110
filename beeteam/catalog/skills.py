"""The plugin's skills, and the sections of them that every worker must know."""

from __future__ import annotations

import os
import re
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

from beeteam.catalog import sources
from beeteam.catalog.syntax import frontmatter
from beeteam.catalog.syntax.frontmatter import Document, NotFrontmatter

PLUGIN_ROOT = sources.PLUGIN_ROOT
SECTIONS = {
    "core": ("Workflow Rules", "Firm Rules"),
    "review": ("Severity Levels", "Categories", "Output Format", "Evidence Requirement (Drop Policy)"),
    "audit": ("Severity Definitions", "Finding Format"),
}


def excerpt(skill: str) -> str:
    """Returns the skill's sections under a subheading that names its file."""
    source = f"skills/{skill}/SKILL.md"
    body = frontmatter.read(PLUGIN_ROOT / source).body
    lines = body.split("\n")
    tokens = MarkdownIt().parse(body)
    starts: dict[str, int] = {}
    for token, inline in zip(tokens, tokens[1:]):
        if token.type == "heading_open" and token.map:
            if token.tag == "h2":
                starts[inline.content] = token.map[0]
            lines[token.map[0]] = "##" + lines[token.map[0]]
    ends = dict(zip(starts, [*list(starts.values())[1:], len(lines)]))
    sections = ("\n".join(lines[starts[title] : ends[title]]).strip() for title in SECTIONS[skill])
    return "\n\n".join([f"### From {source}", *sections])


def all_excerpts() -> str:
    """Returns what a brief carries inline, and what the bridge puts in CLAUDE.md."""
    return "\n\n".join(excerpt(skill) for skill in SECTIONS)


def probe_line() -> str:
    """Returns the answer to the probe's question."""
    return next(token.content.strip() for token in MarkdownIt().parse(excerpt("core")) if token.type == "fence")


def built_in(name: str) -> bool:
    """Returns whether the name is that of one of the plugin's skills."""
    return name.removeprefix("team:") in _plugin_skills()


def find_skill(root: Path, name: str) -> Document | None:
    """Returns the first skill of that name, in the order of precedence. Raises Broken if its file is broken."""
    if built_in(name):
        return _plugin_skills()[name.removeprefix("team:")]
    if not re.fullmatch(r"\w[\w .-]*", name):
        return None
    mission = sources.mission_repo(root)
    folders = (*sources.OWN_FOLDERS, ".claude")
    # Each folder, with the one that no link may lead out of. The user's own links may lead anywhere.
    places: list[tuple[Path, Path | None]] = []
    if mission:
        places.append((mission / sources.ORCHESTRATOR, mission))
    places += [(Path.home() / folder, None) for folder in folders]
    places += [(root / folder, root) for folder in folders]
    for folder, fence in places:
        path = folder / "skills" / name / "SKILL.md"
        if os.path.isfile(path) and (fence is None or sources.real(path).is_relative_to(sources.real(fence))):
            try:
                return frontmatter.read(path)
            except NotFrontmatter:
                return Document(path, {}, frontmatter.decoded(frontmatter.read_bytes(path)).strip())
    return None


@cache
def _plugin_skills() -> dict[str, Document]:
    """Returns the plugin's skills, by folder and by the name in their frontmatter."""
    skills = {skill: frontmatter.read(PLUGIN_ROOT / "skills" / skill / "SKILL.md") for skill in SECTIONS}
    return {**{skill.fields["name"]: skill for skill in skills.values()}, **skills}
