"""The plugin as a user gets it."""

import json
import re

import pytest
from lab.bills import SYMPTOM
from lab.client import CHECKOUT
from lab.install import install


@pytest.mark.parametrize("manifest", ["plugin.json", "marketplace.json"])
def test_the_client_finds_the_plugin_valid_and_warns_only_that_it_has_no_version(make_team, manifest):
    """The version is left out on purpose, so that each commit is an update."""
    done = make_team("headless").client.command("plugin", "validate", CHECKOUT / ".claude-plugin" / manifest)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"Found (\d+) warning", done.stdout) == ["1"] and "No version specified" in done.stdout


def test_installed_from_its_marketplace_it_puts_a_report_on_the_screen(make_team):
    team = make_team(plugin=None, folder="mes dépenses", config={})
    install(team.client, team.root / "bee team é")
    team.type(f"/team:debug {SYMPTOM}")
    team.choose("May workers read and edit", 1)
    team.choose("Add them to CLAUDE.md", 1)
    team.wait_for_end()
    assert (team.config()["bridge_consent"], team.config()["skill_injection"]) == ("no", "broken")
    assert not (team.project / "CLAUDE.md").exists()
    assert team.shows("Debug Investigation Complete")
    assert team.shows("bills/split.py:3  each = total // people")


MODULE_POLICY = {"pluginConfigs": {"cc-plugin-sec-default@builtin": {"options": {"allowManagedModsOnly": True}}}}


@pytest.mark.parametrize(
    ("options", "told"),
    [
        (["--bare"], "Start it without --bare"),
        (["--managed-settings", '{"allowManagedHooksOnly": true}'], "allowManagedHooksOnly is set in"),
        (["--managed-settings", json.dumps(MODULE_POLICY)], "Driver: lead. allowManagedModsOnly is set in"),
        (["--settings", '{"disableSkillShellExecution": true}'], "disableSkillShellExecution is set in"),
        (
            ["--managed-settings", json.dumps({**MODULE_POLICY, "disableSkillShellExecution": True})],
            "Ask your administrator to remove that setting",
        ),
    ],
    ids=["bare", "hooks", "modules", "shell", "modules and shell"],
)
def test_health_names_what_the_client_has_switched_off(make_team, options, told):
    team = make_team("headless", driver="auto")
    team.client.arguments += options
    team.type("/team:health")
    assert team.shows(told), team.printed
