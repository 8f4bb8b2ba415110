"""Validates one agent file, as bee-team reads it and as Claude Code needs it."""

from __future__ import annotations

import shlex
from pathlib import Path

from beeteam.catalog import sources
from beeteam.catalog.problems import Broken, Problem
from beeteam.catalog.roles import RoleEntry, read_role
from beeteam.catalog.syntax.frontmatter import as_list, canonical


def validate(path: Path) -> list[Problem]:
    """Returns every error and warning about the agent file."""
    try:
        entry = read_role(path)
    except Broken as broken:
        return broken.problems
    problems = [*entry.warnings, *advice(entry)]
    fields = canonical(entry.document.fields, ("name", "description", "tools"))
    # Claude Code never reads bee-team's own folders, and a role there works without these two.
    for_client = not {sources.ORCHESTRATOR, *sources.OWN_FOLDERS} & set(path.parts)
    for field, example in (("name", path.stem), ("description", "When to use this agent.")):
        if not as_list(fields.get(field)):
            cause = f'the field "{field}" is missing, and Claude Code loads no agent without it.'
            line = entry.document.line_of(field)
            remedy = f"Add the line: {field}: {example}"
            problems.append(Problem("schema", path, line, cause, remedy, error=for_client))
    if for_client and "tools" in fields and not as_list(fields["tools"]):
        cause = "tools is empty. That means none in a team, but Claude Code gives the agent all tools."
        remedy = "Name the fewest that it needs, as in: tools: Read"
        problems.append(Problem("schema", path, entry.document.line_of("tools"), cause, remedy, error=False))
    return problems


def advice(entry: RoleEntry) -> list[Problem]:
    """Returns the warnings that only `validate` gives, since the role works in a run all the same."""
    document = entry.document
    warnings = []
    tools = canonical(document.fields, ("tools",)).get("tools")
    if isinstance(tools, list) and as_list(tools):
        cause = "tools is an array, and the documented form is one string with commas."
        remedy = f"Rewrite it with: bee-team migrate {shlex.quote(str(document.path))}"
        warnings.append(Problem("schema", document.path, document.line_of("tools"), cause, remedy, error=False))
    if entry.role.color:
        cause = "color shows only in the pane of a run, since Claude Code picks a teammate's own color."
        warnings.append(Problem("schema", document.path, document.line_of("color"), cause, "It can stay.", error=False))
    return warnings
