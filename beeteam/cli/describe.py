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


def recipe_text(found: Mapping[str, Any]) -> str:
    parts = ("contract", "gates", "steps", "roles", "estimate", "warnings")
    lines = _facts({key: value for key, value in found.items() if key not in parts})
    lines += _facts({"roles": [role["name"] for role in found["roles"]], "gates": list(found["gates"])})
    steps: list[tuple[str, ...]] = [(step["id"], _doer(step), _place(step)) for step in found["steps"]]
    cost = found["estimate"]
    earlier = f" ({cost['history']})" if cost["history"] else ""
    lines += ["steps:", table(steps, "  ")]
    lines.append(f"estimate: {cost['tokens']:,} tokens for {count(cost['workers'], 'worker')}{earlier}")
    return "\n".join([*lines, *_warnings(found)])


def _doer(step: Mapping[str, Any]) -> str:
    return f"(engine: {step['run']})" if step["run"] else one_line(step["role"]) or "(as assigned)"


def _place(step: Mapping[str, Any]) -> str:
    notes = [
        f"after {', '.join(step['after'])}" if step["after"] else "at the start",
        step["each"] and f"one for each {'finding ' if step['over'] else ''}of {step['each']}",
        step["claim"] and "claimed by peers",
        step["when"] and f"if {_condition(step['when'])}",
        *(words for field, words in _STEP_SWITCHES.items() if step[field]),
        *map(_repeat, step["repeat"]),
        step["gates"] and f"gates: {one_line(', '.join(step['gates']))}",
        step["report"] and "writes the report",
    ]
    return "; ".join(filter(None, notes))


def _condition(when: Mapping[str, Any], *, nested: bool = False) -> str:
    if "not" in when:
        return f"not ({_condition(when['not'])})"
    if parts := when.get("any") or when.get("all"):
        joined = (" or " if "any" in when else " and ").join(_condition(part, nested=True) for part in parts)
        return f"({joined})" if nested else joined
    if "outcome" in when:
        return " and ".join(f"{step} is {'/'.join(words)}" for step, words in when["outcome"].items())
    if "flag" in when:
        return f"a handoff flags {one_line(when['flag'])}{', even a late one' if when.get('late') else ''}"
    confirmed = ", confirmed by a worker" if "confirm" in when else ""
    return f"the task mentions {one_line('/'.join(when['mentions']), 30)}{confirmed}"


def _repeat(repeat: Mapping[str, Any]) -> str:
    cause = f"for {repeat['for']}" if repeat["for"] else f"after {', '.join(repeat['after'])}"
    condition = f" if {_condition(repeat['when'])}" if repeat["when"] else ""
    return f"again up to {count(repeat['times'], 'time')} {cause}{condition}"


def of_role(entry: RoleEntry) -> dict[str, Any]:
    warnings = [problem.message for problem in entry.warnings]
    return {**dump(entry.role), "source": str(entry.document.path), "warnings": warnings}


def role_text(found: Mapping[str, Any]) -> str:
    facts = {key: value for key, value in found.items() if key not in ("prompt", "permission", "warnings")}
    facts["maxTurns"] = facts.pop("max_turns")
    facts["tools"] = "all" if found["tools"] is None else found["tools"] or "none"
    return "\n".join([*_facts({**facts, **found["permission"]}), *_warnings(found)])


def _facts(facts: Mapping[str, Any]) -> list[str]:
    def shown(value: object) -> str:
        return "yes" if value is True else one_line(", ".join(value) if isinstance(value, list) else str(value))

    return [f"{key.replace('_', ' ')}: {shown(value)}" for key, value in facts.items() if value]


def _warnings(found: Mapping[str, Any]) -> list[str]:
    return [f"warning: {one_line(warning)}" for warning in found["warnings"]]


def describe(options: Namespace) -> None:
    catalog = Catalog(project_root())
    chosen = look_up(catalog, options.name)
    if isinstance(chosen, Recipe):
        found, text = of_recipe(catalog, chosen), recipe_text
    else:
        found, text = of_role(read_role(chosen)), role_text
    print(json.dumps(found, indent=2) if options.json else text(found))
