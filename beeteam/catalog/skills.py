"""The plugin's skills, and the sections of them that every worker must know."""

from __future__ import annotations

from pathlib import Path

from markdown_it import MarkdownIt

from beeteam.catalog import frontmatter

PLUGIN_ROOT = Path(__file__).resolve().parents[2]
SECTIONS = {
    "core": ("Workflow Rules", "Firm Rules"),
    "review": ("Severity Levels", "Categories", "Output Format", "Evidence Requirement (Drop Policy)"),
    "audit": ("Severity Definitions", "Finding Format"),
}


def excerpt(skill: str) -> str:
    """The skill's sections under a subheading that names its file."""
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
    """What a brief carries inline, and what the bridge puts in CLAUDE.md."""
    return "\n\n".join(excerpt(skill) for skill in SECTIONS)


def probe_line() -> str:
    """The answer to the probe's question."""
    return next(token.content.strip() for token in MarkdownIt().parse(excerpt("core")) if token.type == "fence")
