"""The published JSON Schemas of recipes, roles and JSON teams."""

from __future__ import annotations

from typing import Any

from beeteam.catalog.models import RecipeFile, TeamFile
from beeteam.catalog.roles import RoleFile


def schemas() -> dict[str, dict[str, Any]]:
    """Returns the three schemas by name, widened to the short forms that the readers also accept."""
    recipe, role, team = (model.model_json_schema() for model in (RecipeFile, RoleFile, TeamFile))
    gates = recipe["properties"]["gates"]
    gates["additionalProperties"] = {"anyOf": [{"type": "string"}, gates["additionalProperties"]]}
    repeat = recipe["$defs"]["StepFile"]["properties"]["repeat"]
    repeat["anyOf"] = [repeat["items"], {"type": repeat.pop("type"), "items": repeat.pop("items")}]
    recipe["properties"]["lead"]["type"] = ["string", "null"]
    team["$defs"]["MemberFile"]["anyOf"] = [{"required": ["agentId"]}, {"required": ["name"]}]
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {"recipe": {**dialect, **recipe}, "role": {**dialect, **role}, "team": {**dialect, **team}}
