"""Writes recipes and roles into a scratch project, and asks the catalog about them."""

import json

import yaml

from beeteam.catalog.recipes import load_recipe

PAIR = ["architect", "reviewer"]
BOSS = {"agentId": "boss@crew", "agentType": "coordinator", "prompt": "Plan."}
HAND = {"agentId": "hand@crew", "prompt": "Work."}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def markdown(path, fields, body="The contract."):
    return write(path, f"---\n{yaml.safe_dump(fields, sort_keys=False)}---\n{body}\n")


def recipe(desk, folder=None, name="crew", **fields):
    path = (folder or desk.project / ".bee") / "teams" / name / "team.md"
    return markdown(path, {"name": name, "description": "A crew.", "roles": PAIR, **fields})


def role(desk, name, folder=None, body="Do it well.", **fields):
    path = (folder or desk.project / ".bee/agents") / f"{name}.md"
    return markdown(path, {"name": name, "description": "A role.", "tools": "Read", **fields}, body)


def skill(desk, name, body):
    return markdown(desk.project / ".claude/skills" / name / "SKILL.md", {"name": name}, body)


def json_team(desk, *members, **fields):
    team = {"name": "crew", "members": members or [BOSS, HAND], **fields}
    return write(desk.project / ".claude/teams/crew.json", json.dumps(team, indent="\t"))


def plan(desk, name="crew"):
    return load_recipe(desk.project, name)


def asked(desk, *command):
    return json.loads(desk.cli(*command, "--json").out)


def found(desk, kind, check, name="crew"):
    """The messages of one check, among the errors or the warnings."""
    return "\n".join(one["message"] for one in asked(desk, "validate", name)[kind] if one["check"] == check)
