"""Each way to install, away from the checkout and with no network, runs a debug team."""

import json
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from lab.bills import SYMPTOM
from lab.client import CHECKOUT
from lab.install import copy_plugin
from lab.model import use

from beeteam import __version__
from beeteam.store import approvals

FIRST_RELEASE = "667cb3d"
WHEELHOUSE = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": (CHECKOUT / ".clients/wheelhouse").as_uri()}


@pytest.fixture
def team(make_team):
    return make_team("headless", driver=None, plugin=None, env=WHEELHOUSE)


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


def commit(team, source):
    """Returns the repository's URL."""
    author = ("-c", "user.name=t", "-c", "user.email=t@example.invalid")
    for arguments in (("init",), ("add", "."), (*author, "commit", "-m", "Release")):
        call(team, "git", *arguments, cwd=source)
    return source.as_uri()


def git_url(team):
    return commit(team, copy_plugin(team.root / "source"))


def install_from_git(team, url):
    listing = {"name": "team", "source": {"source": "url", "url": url}}
    manifest = team.root / "market/.claude-plugin/marketplace.json"
    manifest.parent.mkdir(parents=True)
    manifest.write_text(json.dumps({"name": "bee-team", "owner": {"name": "t"}, "plugins": [listing]}))
    call(team, team.client.claude, "plugin", "marketplace", "add", team.root / "market")
    call(team, team.client.claude, "plugin", "install", "team@bee-team")


def update(team):
    call(team, team.client.claude, "plugin", "marketplace", "update", "bee-team")
    call(team, team.client.claude, "plugin", "update", "team@bee-team")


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


def test_the_plugin_from_a_git_url_follows_each_commit_whatever_git_does_to_line_endings(team):
    call(team, "git", "config", "--global", "core.autocrlf", "true")
    install_from_git(team, git_url(team))
    with (team.root / "source/recipes/teams/debug/team.md").open("a") as recipe:
        recipe.write("Mind the second commit.\n")
    commit(team, team.root / "source")
    update(team)
    shutil.rmtree(team.root / "source")
    team.debug()
    assert_found_the_bug(team)
    assert "Mind the second commit." in team.worker("investigate").brief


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
    data = ("benchmarks/cases", "benchmarks/real", "docs", "examples", "recipes", "schemas")
    for folder in ("agents", "commands", "hooks", "skills", *data):
        assert names_in(plugin / folder) == names_in(sdist.with_name(sdist.name[: -len(".tar.gz")]) / folder)
    call(team, scripts / "bee-team", "bench", "list")
    call(team, scripts / "bee-team", "new", "mine")
    call(team, scripts / "bee-team", "validate", "--all")
    call(team, scripts / "python", "-c", "from beeteam.health import link; link.link()")
    assert (team.client.home / ".local/bin/bee-team").resolve() == scripts / "bee-team"


def names_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if "__pycache__" not in path.parts}


def test_pip_install_from_a_git_url(team):
    assert_pip_installs_a_working_team(team, f"git+{git_url(team)}")


def test_an_upgrade_from_the_first_release_finishes_its_open_run(make_team, monkeypatch):
    release = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=CHECKOUT, capture_output=True)
    if release.returncode:
        pytest.skip(f"this clone does not have commit {FIRST_RELEASE}")
    team = make_team("flag-off", driver=None, plugin=None, env=WHEELHOUSE)
    source, data = team.root / "source", team.client.home / ".claude/plugins/data/team-bee-team"
    source.mkdir()
    subprocess.run(["tar", "-x"], cwd=source, input=release.stdout, check=True)
    with_a_bare_python_first_on_path(team)
    install_from_git(team, commit(team, source))
    team.configure(max_team_size=3)
    held = team.hold("investigate")
    team.type(f"/team:debug {SYMPTOM}")
    team.wait(lambda: "investigate" in team.script.steps_run)
    team.client.close()
    held.set()
    monkeypatch.setenv("BEE_DATA", str(data))
    approvals.approve(team.project, "make lint")

    call(team, "git", "rm", "-rq", ".", cwd=source)
    shutil.copytree(copy_plugin(team.root / "today"), source, symlinks=True, dirs_exist_ok=True)
    commit(team, source)
    update(team)

    # Until a command has run, the hooks have only the first release's packages.
    team.kind, team.expects_crashes = "headless", True
    calls = iter([[use("Read", file_path=str(team.project / "bills/split.py"))]])
    team.lead.drift = lambda *_: next(calls, None)
    team.type("Read the split.")
    assert "each = total // people" in team.lead.heard
    assert not list(data.glob("venv/lib/*/site-packages/jsonschema"))

    team.type("/team:resume")
    assert "each = total // people" in team.report() and len(team.runs()) == 1, team.account()
    assert all(list(data.glob(f"venv/lib/*/site-packages/{name}")) for name in ("jsonschema", "junitparser"))
    assert team.config()["max_team_size"] == 3
    assert approvals.approved(team.project, "make lint")
    team.type("/team:health")
    assert team.shows("Hook crashes in the last 7 days: none"), team.printed


def test_the_plugins_commands_in_the_manual_work_when_pasted(team):
    manual = (CHECKOUT / "docs/install.md").read_text(encoding="utf-8")
    installing, upgrading, removing, _ = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)
    team.client.env["PATH"] = f"{Path(team.client.claude).parent}:{team.client.env['PATH']}"
    call(team, "git", "clone", git_url(team), clone := team.root / "my clone")
    call(team, "sh", "-ec", installing, cwd=clone)
    (team.root / "source/commands/new.md").write_text("Greetings from the second commit.")
    commit(team, team.root / "source")
    call(team, "sh", "-ec", upgrading, cwd=clone)
    team.type("/team:new")
    assert "Greetings from the second commit." in team.lead.heard
    call(team, "sh", "-ec", removing, cwd=clone)
    assert "team@bee-team" not in call(team, team.client.claude, "plugin", "list")
