import json
import re
from pathlib import Path

from beeteam import __version__

CHECKOUT = Path(__file__).resolve().parents[1]


def test_the_package_and_the_plugin_have_one_version_and_one_licence():
    project = dict(re.findall(r'^(version|license) = "(.*)"$', (CHECKOUT / "pyproject.toml").read_text(), re.MULTILINE))
    manifest = json.loads((CHECKOUT / ".claude-plugin/plugin.json").read_text())
    assert project["version"] == manifest["version"] == __version__
    assert project["license"] == manifest["license"] == (CHECKOUT / "LICENSE").read_text().split()[0]
