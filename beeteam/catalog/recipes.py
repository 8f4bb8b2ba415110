"""Turns a recipe and its roles into a plan."""

from __future__ import annotations

from beeteam.catalog import frontmatter, skills
from beeteam.errors import Refusal
from beeteam.run.plan import Plan, Role, Step

BUILT_IN = skills.PLUGIN_ROOT / "recipes"


def load_plan(name: str) -> Plan:
    paths = {path.parent.name: path for path in sorted(BUILT_IN.glob("teams/*/team.md"))}
    path = paths.get(name.removeprefix("team:"))
    if path is None:
        raise Refusal(f'There is no recipe "{name}". There is: {", ".join(paths)}.')
    recipe = frontmatter.read(path)
    fields = recipe.fields
    roles = {role: _role(role) for role in fields["roles"]}
    return Plan(
        name=fields["name"],
        steps=[Step(**step) for step in fields["steps"]],
        roles=roles,
        contract=recipe.body,
        skills={skill: skills.excerpt(skill) for skill in skills.SECTIONS},
        **{key: fields[key] for key in ("title", "task_name", "needs_branch") if key in fields},
    )


def _role(name: str) -> Role:
    role = frontmatter.read(BUILT_IN / "roles" / f"{name}.md")
    tools = [tool.strip() for tool in role.fields["tools"].split(",")]
    return Role(**{**role.fields, "tools": tools, "prompt": role.body})
