"""Writes the manual's tables of commands, flags, config keys and teams from the code. scripts/write-tables runs it.

A table stands between `<!-- generated: NAME -->` and `<!-- end -->`.
"""

import argparse
import json
import re
from functools import cache
from typing import Literal, get_args, get_origin

import yaml
from pydantic import BaseModel

from beeteam.catalog.recipes import load_recipe
from beeteam.cli import main
from beeteam.engine.starting.request import FLAGS
from beeteam.store import config
from lab.client import CHECKOUT

GENERATED = re.compile(r"(<!-- generated: ([a-z-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
EXPLAINED_ONCE = {"--run", "--json", *FLAGS}  # The page explains these above the table of commands.


def table(heads, rows):
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in [heads, *rows]]
    lines.insert(1, "|---" * len(heads) + "|")
    return "\n".join(lines) + "\n"


def code(*words):
    return "`" + " ".join(word for word in words if word) + "`"


def sentence(help_text):
    """Makes a sentence of a line of help, and sets its options as code."""
    text = re.sub(r"(?<!\S)--[a-z-]*", lambda option: code(option[0]), help_text)
    return text[0].upper() + text[1:] + "."


def frontmatter(path):
    return yaml.safe_load(path.read_text(encoding="utf-8").split("---\n")[1])


@cache
def built_in_teams():
    names = sorted(path.name for path in CHECKOUT.glob("recipes/teams/*"))
    return {name: load_recipe(CHECKOUT, f"team:{name}") for name in names}


def slash_commands():
    rows = []
    for path in sorted(CHECKOUT.glob("commands/*.md")):
        fields = frontmatter(path)
        arguments = re.split(r"(?:\[|\| )--", fields.get("argument-hint", ""))[0].strip()
        rows.append([code(f"/team:{path.stem}", arguments), sentence(fields["description"])])
    return table(["Command", "Does"], rows)


def flags():
    rows = []
    for flag in FLAGS.values():
        does = sentence(flag.help)
        takers = [name for name, team in built_in_teams().items() if flag.applies(team)]
        if len(takers) < len(built_in_teams()):
            does += f" For {', '.join(takers)}."
        rows.append([code(flag.name, flag.value and flag.value.name), does])
    return table(["Flag", "Does"], rows)


def positional(action):
    name = action.metavar or action.dest.upper()
    if action.choices:
        name = "|".join(action.choices)
    if action.nargs in ("?", "*"):
        return f"[{name}]"
    return name


def option(action):
    """An option with its value, and with its help unless the page has that elsewhere."""
    names = ", ".join(action.option_strings)
    if names in EXPLAINED_ONCE:
        return code(names)
    value = action.metavar or "|".join(action.choices or ())
    if action.nargs == "?":
        value = f"[{value}]"
    return f"{code(names, value)}: {action.help}"


def command_rows(parser, before=""):
    """A row for each subcommand that has a line of help, and for those below it."""
    (group,) = parser._subparsers._group_actions
    for listed in group._choices_actions:
        command = group.choices[listed.dest]
        name = before + listed.dest
        if command._subparsers:
            yield from command_rows(command, f"{name} ")
            continue
        actions = [action for action in command._actions if not isinstance(action, argparse._HelpAction)]
        arguments = [positional(action) for action in actions if not action.option_strings]
        options = [action for action in actions if action.option_strings]
        if name in ("start", "run"):
            options = [action for action in options if action.option_strings[0] not in FLAGS]
        yield [code(name, *arguments), sentence(listed.help), "<br>".join(map(option, options))]


def commands():
    return table(["Command", "Does", "Options"], sorted(command_rows(main.build_parser())))


def config_rows(model, prefix=""):
    for name, field in model.model_fields.items():
        default = field.get_default(call_default_factory=True)
        if isinstance(default, config.AgentTeams):
            yield from config_rows(config.AgentTeams)
        elif isinstance(default, BaseModel):
            yield from config_rows(type(default), f"{prefix}{name}.")
        elif get_origin(field.annotation) is Literal:
            others = [code(choice) for choice in get_args(field.annotation) if choice != default]
            yield [code(prefix + name), f"{code(default)} (or {', '.join(others)})", field.description]
        else:
            yield [code(prefix + name), code(json.dumps(default)), field.description]


def config_keys():
    return table(["Key", "Default", "Meaning"], sorted(config_rows(config.Config)))


def teams():
    rows = []
    for name in built_in_teams():
        fields = frontmatter(CHECKOUT / f"recipes/teams/{name}/team.md")
        steps = ", ".join(code(step["id"]) for step in fields.get("steps", []))
        rows.append([code(name), fields["description"], steps or "those of `leader-worker`"])
    return table(["Team", "Does", "Steps"], rows)


TABLES = {"slash-commands": slash_commands, "flags": flags, "commands": commands, "config": config_keys, "teams": teams}


def refreshed(page):
    """Returns the page's text with each generated table as the code now gives it."""
    return GENERATED.sub(lambda found: f"{found[1]}\n{TABLES[found[2]]()}\n{found[3]}", page)


if __name__ == "__main__":
    for path in CHECKOUT.glob("docs/*.md"):
        path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
