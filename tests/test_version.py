import json
import re
from pathlib import Path

from beeteam import __version__

CHECKOUT = Path(__file__).resolve().parents[1]


def test_only_the_package_has_a_version_and_there_is_one_licence():
    project = dict(re.findall(r'^(version|license) = "(.*)"$', (CHECKOUT / "pyproject.toml").read_text(), re.MULTILINE))
    manifest = json.loads((CHECKOUT / ".claude-plugin/plugin.json").read_text())
    assert project["version"] == __version__
    assert "version" not in manifest, "with a version there, the client installs no commit that leaves it the same"
    assert project["license"] == manifest["license"] == (CHECKOUT / "LICENSE").read_text().split()[0]
