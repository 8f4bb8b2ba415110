"""The manual's commands run, its examples are valid, its links lead somewhere, and it leaves nothing out."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
from functools import cache
from itertools import takewhile

import pytest
import yaml
from lab import bills, tables
from lab.client import CHECKOUT
from markdown_it import MarkdownIt
from pydantic import BaseModel

from beeteam.catalog.recipes import load_recipe
from beeteam.claude.slash import arguments
from beeteam.cli import main
from beeteam.engine.starting.request import FLAGS
from beeteam.evidence.handoff import ENGINE_OWNED, Finding, Handoff
from beeteam.report.proof import Proof
from beeteam.run import recipe
from beeteam.run.flow.actions import ACTIONS
from beeteam.store import config

PAGES = [
    "README.md",
    "CHANGELOG.md",
    *sorted(str(path.relative_to(CHECKOUT)) for path in CHECKOUT.glob("docs/**/*.md")),
]
SLASH_COMMANDS = {path.stem for path in CHECKOUT.glob("commands/*.md")}
INTERNAL = {"module", "slash"}


def text(page):
    return (CHECKOUT / page).read_text(encoding="utf-8")


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(text(page))


def blocks(page, *languages):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info in languages]


def inline(page, kind):
    return [child for token in tokens(page) for child in token.children or [] if child.type == kind]


def spans(page):
    return [span.content for span in inline(page, "code_inline")]


def words(page):
    """Every word that the page sets as code."""
    return {word for span in spans(page) for word in re.findall(r"[\w.:/-]+", span)}


def on_every_page(find):
    return [pytest.param(found, id=f"{page}:{n}") for page in PAGES for n, found in enumerate(find(page), 1)]


@cache
def subcommands():
    (action,) = main.build_parser()._subparsers._group_actions
    return action.choices


def options(parser):
    """Its options, and those of its own subcommands."""
    nested = [sub for a in parser._actions if isinstance(a, argparse._SubParsersAction) for sub in a.choices.values()]
    own = {option for action in parser._actions for option in action.option_strings} - {"-h", "--help"}
    return own.union(*map(options, nested))


# Commands


def calls(page):
    """The arguments of each call of bee-team in the page's shell blocks."""
    for block in blocks(page, "sh"):
        for call in re.findall(r"(?:^|\| |\$\()bee-team (.*)", block.replace("\\\n", ""), re.MULTILINE):
            lexer = shlex.shlex(call, posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            yield list(takewhile(lambda word: word[0] not in "();<>|&", lexer))


@pytest.mark.parametrize("call", [call for call in on_every_page(calls) if call.values != (["--version"],)])
def test_a_command_in_a_shell_block_parses(call):
    assert main._parse(call).handler


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_that_a_page_mentions_exist_with_their_options(page):
    assert set(re.findall(r"/team:([a-z]+)", text(page))) <= SLASH_COMMANDS
    for span in spans(page):
        if found := re.match(r"bee-team ([a-z][a-z-]*)(.*)", span.partition(" -- ")[0]):
            assert found[1] in subcommands(), span
            assert set(re.findall(r"--[a-z-]+", found[2])) <= options(subcommands()[found[1]]), span


def typed_lines(page):
    lines = [line for block in blocks(page, "text") for line in block.splitlines()] + spans(page)
    return [line for line in lines if re.match(r"/team:(fix|debug|review|develop|audit|plan) [^\[]*--", line)]


@pytest.mark.parametrize("line", on_every_page(typed_lines))
def test_a_team_takes_the_flags_that_it_is_shown_with(tmp_path, line):
    name, rest = line.partition("  ")[0].removeprefix("/team:").split(" ", 1)
    team = load_recipe(tmp_path, f"team:{name}")
    request = arguments.parse(rest, recipe=team)
    assert "--" not in request.task
    assert {*request.with_steps, *request.without_steps} <= {step.id for step in team.steps}


def paste(desk, page, cwd):
    """Runs the page's shell blocks in one shell, and returns what they print."""
    command = desk.root / "bin/bee-team"
    command.parent.mkdir()
    python = f"PYTHONPATH={shlex.quote(str(CHECKOUT))} exec {shlex.quote(sys.executable)}"
    command.write_text(f'#!/bin/sh\n{python} -m beeteam "$@"\n')
    command.chmod(0o755)
    path = os.pathsep.join([str(command.parent), os.path.dirname(sys.executable), os.environ["PATH"]])
    env = {**os.environ, "PATH": path, "TMPDIR": str(desk.root)}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # Each call would compile the package anew.
    done = subprocess.run(["sh", "-ec", "".join(blocks(page, "sh"))], cwd=cwd, env=env, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_run_by_hand_prints_what_its_guide_shows(desk):
    printed = paste(desk, "docs/json.md", CHECKOUT).splitlines()
    shown = "".join(blocks("docs/json.md", "text")).splitlines()
    assert shown and [line for line in shown if line not in printed] == []


def test_the_guide_to_your_own_team_makes_one_that_runs(desk):
    assert "Try empty, negative" in paste(desk, "docs/recipes.md", desk.project)
    assert json.loads(desk.cli("validate", "edge-cases", "--json").out) == {"errors": [], "warnings": []}
    desk.start("the command line of bills", recipe="edge-cases")
    desk.finish({"hunt": bills.handoff(bills.finding()), "sum-up": bills.handoff(bills.finding())})
    assert (desk.status()["result"], desk.states()["abuse"]) == ("success", "skipped")


# Example files


@pytest.mark.parametrize("example", on_every_page(lambda page: blocks(page, "json")))
def test_a_json_example_is_a_valid_config_team_or_part_of_a_handoff(desk, example):
    given = json.loads(example)
    if "agent_teams" in given:
        config.path(desk.project).write_text(example)
        assert config.load(desk.project).warnings == []
    elif "members" in given:
        path = desk.project / f".claude/teams/{given['name']}.json"
        path.parent.mkdir(parents=True)
        path.write_text(example)
        assert json.loads(desk.cli("validate", given["name"], "--json").out)["errors"] == []
    elif given.keys() & Handoff.model_fields.keys():
        assert given.keys() <= Handoff.model_fields.keys()
        Handoff.model_validate({"status": "done", "summary": "An example.", **given})


@pytest.mark.parametrize("example", on_every_page(lambda page: [b for b in blocks(page, "yaml") if b[:3] == "---"]))
def test_an_example_recipe_validates(desk, example):
    name = yaml.safe_load(example.split("---\n")[1])["name"]
    files = {f".bee/agents/{role}.md": "---\ndescription: Yours.\n---\nWork." for role in ("scout", "tester", "fixer")}
    for path, content in {**files, f".bee/teams/{name}/team.md": example}.items():
        (desk.project / path).parent.mkdir(parents=True, exist_ok=True)
        (desk.project / path).write_text(content)
    assert json.loads(desk.cli("validate", name, "--json").out)["errors"] == []


# Links


def anchors(page):
    """As GitHub makes them from the headings."""
    found = tokens(page)
    titles = [title.content for opening, title in zip(found, found[1:]) if opening.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """Each link into the repository, as its file and its anchor."""
    targets = [link.attrs["href"] for link in inline(page, "link_open")]
    for target in [*targets, *(image.attrs["src"] for image in inline(page, "image"))]:
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield os.path.normpath(os.path.join(os.path.dirname(page), path)) if path else page, anchor


@pytest.mark.parametrize("page", PAGES)
def test_links_and_paths_lead_somewhere(page):
    ours = [span for span in spans(page) if re.fullmatch(r"(beeteam|module|scripts|benchmarks|tests)/[\w./-]+", span)]
    assert [path for path in [*ours, *(path for path, _ in links(page))] if not (CHECKOUT / path).exists()] == []
    assert [(path, anchor) for path, anchor in links(page) if anchor and anchor not in anchors(path)] == []


def test_every_page_is_within_reach_of_the_readme():
    assert set(PAGES) - {path for path, _ in links("README.md")} == {"README.md"}


# Nothing is left out


@pytest.mark.parametrize("page", [page for page in PAGES if tables.GENERATED.search(text(page))])
def test_the_generated_tables_are_current(page):
    assert text(page) == tables.refreshed(text(page)), "Run scripts/write-tables"


def test_the_reference_has_every_slash_command_and_flag():
    assert {*(f"/team:{name}" for name in SLASH_COMMANDS), *FLAGS} - words("docs/commands.md") == set()


@pytest.mark.parametrize("name", sorted(subcommands().keys() - INTERNAL))
def test_the_reference_has_a_command_with_all_its_options(name):
    rows = re.findall(rf"^\| `{name}[ `].*", text("docs/commands.md"), re.MULTILINE)
    assert rows
    documented = set(re.findall(r"--[a-z-]+", " ".join(rows)))
    documented |= set(FLAGS) if name in ("start", "run") else set()
    assert options(subcommands()[name]) - documented == set()


def keys(model, prefix=""):
    for name, field in model.model_fields.items():
        if isinstance(field.default_factory, type) and issubclass(field.default_factory, BaseModel):
            yield from keys(field.default_factory, "" if name == "teams" else f"{name}.")
        else:
            yield prefix + name


def test_the_reference_has_every_config_key():
    expected = {*keys(config.Config), *keys(config.RoleSettings), *keys(config.GateSettings)}
    assert expected - words("docs/config.md") == set()


def test_the_reference_has_every_json_field(desk):
    desk.start()
    status, due, runs = (json.loads(desk.cli(name, "--json").out) for name in ("status", "next", "runs"))
    printed = {*status, *status["steps"]["investigate"], *due, *due["effects"][0], *runs, *runs["runs"][0]}
    written = {*Handoff.model_fields, *(Finding.model_fields.keys() - ENGINE_OWNED)}
    assert {*printed, *written} - words("docs/json.md") == set()


def test_the_reference_has_every_field_of_a_proof():
    assert Proof.model_fields.keys() - words("docs/json.md") == set()


def test_the_reference_has_every_word_of_a_recipe():
    assert {*ACTIONS, *recipe.OUTCOMES, *recipe.RETURNS, *recipe.DEFAULT_REPEATS} <= words("docs/recipes.md")


@pytest.mark.parametrize("name", sorted(path.name for path in CHECKOUT.glob("recipes/teams/*")))
def test_the_reference_has_a_built_in_team_with_all_its_steps(name):
    (row,) = re.findall(rf"^\| `{name}` .*", text("docs/teams.md"), re.MULTILINE)
    steps = yaml.safe_load(text(f"recipes/teams/{name}/team.md").split("---\n")[1]).get("steps", [])
    assert {step["id"] for step in steps} <= set(re.findall(r"`(.+?)`", row))
