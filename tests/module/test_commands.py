"""The commands' files, the module and the table of flags agree."""

import re

import pytest
from lab.client import CHECKOUT

from beeteam.claude import client
from beeteam.claude.slash.start import built_in
from beeteam.engine.starting.request import FLAGS

COMMANDS = sorted(path.stem for path in (CHECKOUT / "commands").glob("*.md"))


def test_the_module_answers_every_command():
    listed = re.search(r"/\^team:\(([a-z|]+)\)\$/", (CHECKOUT / "module/register.ts").read_text())
    assert listed[1].split("|") == COMMANDS


@pytest.mark.parametrize("command", [name for name in COMMANDS if (CHECKOUT / "recipes/teams" / name).is_dir()])
def test_a_teams_hint_has_the_flags_that_are_special_to_it_and_no_unknown_one(desk, command):
    hint = re.search("^argument-hint: (.*)", (CHECKOUT / f"commands/{command}.md").read_text(), re.MULTILINE)[1]
    recipe, plain = built_in(desk.project, command), built_in(desk.project, "research")
    special = {name for name, flag in FLAGS.items() if flag.applies(recipe) and not flag.applies(plain)}
    assert special <= set(re.findall("--[a-z-]+", hint)) <= set(FLAGS)


@pytest.mark.parametrize(
    ("configured", "environment", "driver", "why"),
    [
        ("auto", {"BEE_MODULE": "1"}, "module", ""),
        ("lead", {"BEE_MODULE": "1"}, "lead", "agent_teams.driver"),
        ("auto", {"AI_AGENT": "claude-code_2-1-177_agent"}, "lead", "2.1.287"),
        ("module", {"BEE_MODULE_FAULT": "no agent.spawn"}, "lead", "no agent.spawn"),
        ("auto", {}, "lead", "did not load"),
    ],
)
def test_health_can_say_why_the_lead_drives(desk, monkeypatch, configured, environment, driver, why):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    chosen, reason = client.driver_choice(configured)
    assert chosen == driver and why in reason and bool(reason) == bool(why)
