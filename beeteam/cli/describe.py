"""What `bee-team describe` shows of a recipe or a role."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from beeteam.catalog.index import Catalog
from beeteam.catalog.lookup import look_up
from beeteam.catalog.reading import Recipe
from beeteam.catalog.recipes import examine
from beeteam.catalog.roles import RoleEntry, read_role
from beeteam.cli.selection import project_root
from beeteam.engine.supervision.budget import history
from beeteam.run import estimate
from beeteam.run.stored import dump
from beeteam.text import count, one_line, table

_INFORMATIONAL = {"description", "when_to_use", "size", "repos", "mode", "createdAt"}
_SETTINGS = ("on_demand", "plan_approval", "workspace", "read_only", "needs_branch", "about", "title", "quick")
_STEP_SWITCHES = {
    "copy": "in a copy",
    "blind": "without earlier handoffs",
    "per_bug": "for each bug",
    "split": "split if the change is large",
    "merges": "merges findings",
    "once": "only once",
}


def of_recipe(catalog: Catalog, recipe: Recipe) -> dict[str, Any]:
    """Returns a recipe's description, in the form that --json prints."""
    examined = examine(catalog, recipe)
    resolved = examined.require_resolved()
    assert examined.draft and recipe.file
    size = estimate.size(resolved, "", {})
    stored = dump(resolved)
    conflicts = catalog.recipes.conflicts.get(recipe.name, [])
    return {
        "name": resolved.name,
        "source": str(recipe.source.path),
        **recipe.file.model_dump(include=_INFORMATIONAL),
        "topology": examined.draft.topology,
        "coordinator_hint": examined.draft.hint or "(built-in)",
        **{key: stored[key] for key in (*_SETTINGS, "contract", "gates", "steps")},
        "roles": list(stored["roles"].values()),
        "estimate": {
            "workers": size,
            "tokens": estimate.tokens(size, resolved.plan_approval),
            "history": history(catalog.root, resolved.name),
        },
        "warnings": [problem.message for problem in [*conflicts, *examined.problems]],
    }


def recipe_text(description: Mapping[str, Any]) -> str:
    """Returns a recipe's description as text: its settings, a table of its steps, and its estimate."""
    shown_apart = ("contract", "gates", "steps", "roles", "estimate", "warnings")
    lines = _facts({key: value for key, value in description.items() if key not in shown_apart})
    roles = [role["name"] for role in description["roles"]]
    lines += _facts({"roles": roles, "gates": list(description["gates"])})
    steps: list[tuple[str, ...]] = [(step["id"], _doer(step), _notes(step)) for step in description["steps"]]
    lines += ["steps:", table(steps, "  ")]
    cost = description["estimate"]
    cost_line = f"estimate: {cost['tokens']:,} tokens for {count(cost['workers'], 'worker')}"
    if cost["history"]:
        cost_line += f" ({cost['history']})"
    return "\n".join([*lines, cost_line, *_warnings(description)])


def _doer(step: Mapping[str, Any]) -> str:
    if step["run"]:
        return f"(engine: {step['run']})"
    return one_line(step["role"]) or "(as assigned)"


def _notes(step: Mapping[str, Any]) -> str:
    """Returns the words that say when and how a step runs."""
    notes = []
    if step["after"]:
        notes.append(f"after {', '.join(step['after'])}")
    else:
        notes.append("at the start")
    if step["each"] and step["over"]:
        notes.append(f"one for each finding of {step['each']}")
    elif step["each"]:
        notes.append(f"one for each of {step['each']}")
    if step["claim"]:
        notes.append("claimed by peers")
    if step["when"]:
        notes.append(f"if {_condition(step['when'])}")
    notes += [words for field, words in _STEP_SWITCHES.items() if step[field]]
    notes += map(_repeat, step["repeat"])
    if step["gates"]:
        notes.append(f"gates: {one_line(', '.join(step['gates']))}")
    if step["report"]:
        notes.append("writes the report")
    return "; ".join(notes)


def _condition(when: Mapping[str, Any], *, nested: bool = False) -> str:
    if "not" in when:
        return f"not ({_condition(when['not'])})"
    parts = when.get("any") or when.get("all")
    if parts:
        conjunction = " or " if "any" in when else " and "
        joined = conjunction.join(_condition(part, nested=True) for part in parts)
        return f"({joined})" if nested else joined
    if "outcome" in when:
        return " and ".join(f"{step} is {'/'.join(words)}" for step, words in when["outcome"].items())
    if "flag" in when:
        late = ", even a late one" if when.get("late") else ""
        return f"a handoff flags {one_line(when['flag'])}{late}"
    confirmed = ", confirmed by a worker" if "confirm" in when else ""
    return f"the task mentions {one_line('/'.join(when['mentions']), 30)}{confirmed}"


def _repeat(repeat: Mapping[str, Any]) -> str:
    text = f"again up to {count(repeat['times'], 'time')}"
    if repeat["for"]:
        text += f" for {repeat['for']}"
    else:
        text += f" after {', '.join(repeat['after'])}"
    if repeat["when"]:
        text += f" if {_condition(repeat['when'])}"
    return text


def of_role(entry: RoleEntry) -> dict[str, Any]:
    """Returns a role's description, in the form that --json prints."""
    warnings = [problem.message for problem in entry.warnings]
    return {**dump(entry.role), "source": str(entry.document.path), "warnings": warnings}


def role_text(description: Mapping[str, Any]) -> str:
    """Returns a role's description as text, without its prompt."""
    facts = {key: value for key, value in description.items() if key not in ("prompt", "permission", "warnings")}
    facts["maxTurns"] = facts.pop("max_turns")
    if facts["tools"] is None:
        facts["tools"] = "all"
    elif not facts["tools"]:
        facts["tools"] = "none"
    return "\n".join([*_facts({**facts, **description["permission"]}), *_warnings(description)])


def _facts(facts: Mapping[str, Any]) -> list[str]:
    """Returns a line for each fact that has a value."""
    return [f"{key.replace('_', ' ')}: {_value_text(value)}" for key, value in facts.items() if value]


def _value_text(value: object) -> str:
    if value is True:
        return "yes"
    if isinstance(value, list):
        return one_line(", ".join(value))
    return one_line(str(value))


def _warnings(description: Mapping[str, Any]) -> list[str]:
    return [f"warning: {one_line(warning)}" for warning in description["warnings"]]


def describe(options: Namespace) -> None:
    """Prints the recipe or the role that the name stands for."""
    catalog = Catalog(project_root())
    chosen = look_up(catalog, options.name)
    if isinstance(chosen, Recipe):
        description = of_recipe(catalog, chosen)
        as_text = recipe_text
    else:
        description = of_role(read_role(chosen))
        as_text = role_text
    print(json.dumps(description, indent=2) if options.json else as_text(description))
