"""Each way to install, away from the checkout and with no network, runs a debug team."""

import json
import shutil
import subprocess
import sys
import tarfile

import pytest
from lab.bills import SYMPTOM
from lab.client import CHECKOUT
from lab.install import copy_plugin, install

from beeteam import __version__
from beeteam.store import approvals

WHEELHOUSE = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": (CHECKOUT / ".clients/wheelhouse").as_uri()}


@pytest.fixture
def team(make_team):
    return make_team("headless", plugin=None, env=WHEELHOUSE)


def call(team, *command, cwd=None):
    done = subprocess.run(
        command, cwd=cwd or team.project, env=team.client.env, input="", encoding="utf-8", capture_output=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(team, *arguments):
    call(team, sys.executable, "-m", "pip", *arguments)


def empty_venv(team, name):
    call(team, sys.executable, "-m", "venv", "--without-pip", team.root / name)
    return team.root / name / "bin"


def with_a_bare_python_first_on_path(team):
    team.client.env["PATH"] = f"{empty_venv(team, 'bare')}:{team.client.env['PATH'].partition(':')[2]}"


def git_url(team):
    source = copy_plugin(team.root / "source")
    author = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com")
    for arguments in (("init",), ("add", "."), (*author, "commit", "-m", "Release")):
        call(team, "git", *arguments, cwd=source)
    return source.as_uri()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def assert_found_the_bug(team):
    assert "each = total // people" in team.report()
    assert not team.faults()


def assert_pip_installs_a_working_team(team, requirement):
    scripts = empty_venv(team, "my tools é")
    pip(team, "--python", scripts / "python", "install", "--no-compile", requirement)
    shutil.rmtree(team.root / "source")
    with_a_bare_python_first_on_path(team)
    command = [scripts / "bee-team", "run", "debug", SYMPTOM, "--claude", team.client.claude]
    done = subprocess.run(
        [*command, "--", "--permission-mode", "default"],
        cwd=team.project,
        env=team.client.env,
        input="",
        encoding="utf-8",
        capture_output=True,
        timeout=180,
    )
    assert "each = total // people" in done.stdout, done.stdout + done.stderr
    assert done.returncode in (0, 1)
    assert_found_the_bug(team)
    assert not list(team.client.home.rglob("install.log")), "the dependencies were installed a second time"
    return scripts


def test_the_plugin_from_a_git_url(team):
    listing = {"name": "team", "source": {"source": "url", "url": git_url(team)}}
    manifest = team.root / "market/.claude-plugin/marketplace.json"
    manifest.parent.mkdir(parents=True)
    manifest.write_text(json.dumps({"name": "bee-team", "owner": {"name": "Ada"}, "plugins": [listing]}))
    call(team, team.client.claude, "plugin", "marketplace", "add", team.root / "market")
    call(team, team.client.claude, "plugin", "install", "team@bee-team")
    shutil.rmtree(team.root / "source")
    team.debug()
    assert_found_the_bug(team)


def test_a_wheel_built_from_the_sdist(team):
    source = copy_plugin(team.root / "source")
    (source / ".gitignore").unlink()
    for folder in (".venv", ".clients"):
        (source / folder).mkdir()
        (source / folder / "stowaway").touch()
    builder = empty_venv(team, "builder") / "python"
    pip(team, "--python", builder, "install", "--no-compile", "hatchling")
    call(team, builder, "-m", "hatchling", "build", "-t", "sdist", "-d", team.root, cwd=source)
    with tarfile.open(sdist := next(team.root.glob("*.tar.gz"))) as archive:
        assert not [name for name in archive.getnames() if "stowaway" in name]
    call(team, "tar", "-xf", sdist, cwd=team.root)
    call(team, builder, "-m", "hatchling", "build", "-t", "wheel", "-d", team.root, cwd=str(sdist)[: -len(".tar.gz")])

    scripts = assert_pip_installs_a_working_team(team, next(team.root.glob("*.whl")))

    (plugin,) = team.client.home.rglob(f"plugins/{__version__}-*")
    for folder in ("agents", "benchmarks/cases", "commands", "hooks", "recipes", "schemas", "skills"):
        assert names_in(plugin / folder) == names_in(sdist.with_name(sdist.name[: -len(".tar.gz")]) / folder)
    call(team, scripts / "bee-team", "new", "mine")
    call(team, scripts / "bee-team", "validate", "--all")
    call(team, scripts / "python", "-c", "from beeteam.health import link; link.link()")
    assert (team.client.home / ".local/bin/bee-team").resolve() == scripts / "bee-team"


def names_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if "__pycache__" not in path.parts}


def test_pip_install_from_a_git_url(team):
    assert_pip_installs_a_working_team(team, f"git+{git_url(team)}")


def test_an_upgrade_keeps_runs_config_and_approvals_and_refreshes_the_venv(team, monkeypatch):
    source, data = team.root / "source", team.client.home / ".claude/plugins/data/team-bee-team"
    with_a_bare_python_first_on_path(team)
    install(team.client, source)
    team.configure(max_team_size=3)
    team.debug()
    first, report = team.runs()[0], team.report()
    monkeypatch.setenv("BEE_DATA", str(data))
    approvals.approve(team.project, "make lint")
    assert list(data.glob("venv/lib/*/site-packages/pydantic"))
    assert not list(data.glob("venv/lib/*/site-packages/pluggy"))

    for name in ("pyproject.toml", ".claude-plugin/plugin.json", "beeteam/__init__.py"):
        edit(source / name, f'"{__version__}"', '"99.0.0"')
    edit(source / "pyproject.toml", "\ndependencies = [\n", '\ndependencies = [\n    "pluggy>=1.0",\n')
    call(team, team.client.claude, "plugin", "marketplace", "update", "bee-team")
    assert "99.0.0" in call(team, team.client.claude, "plugin", "update", "team@bee-team")
    team.debug()

    assert_found_the_bug(team)
    assert list(data.glob("venv/lib/*/site-packages/pluggy"))
    assert len(team.runs()) == 2
    assert (first / "report.md").read_text(encoding="utf-8") == report
    assert team.config()["max_team_size"] == 3
    assert approvals.approved(team.project, "make lint")
