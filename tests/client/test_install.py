"""The plugin as a user gets it."""

import pytest
from lab.client import CHECKOUT
from lab.install import install


@pytest.mark.parametrize("manifest", ["plugin.json", "marketplace.json"])
def test_the_client_finds_the_plugin_valid(make_team, manifest):
    done = make_team("headless").client.command(
        "plugin", "validate", "--strict", CHECKOUT / ".claude-plugin" / manifest
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_installed_from_its_marketplace_it_puts_a_report_on_the_screen(make_team):
    team = make_team(plugin=None, folder="mes dépenses")
    install(team.client, team.root / "bee team é")
    team.debug()
    assert team.shows("Debug Investigation Complete")
    assert team.shows("bills/split.py:3  each = total // people")
