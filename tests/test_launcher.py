"""bin/bee-team, copied beside a stand-in package that reports how it was run."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
import venv
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from launcher.launch import read_requirements

ROOT = Path(__file__).parent.parent

STAND_IN = """
import json, os, sys
import bee_wax
print(json.dumps({
    "args": sys.argv[1:], "stdin": sys.stdin.read(), "cwd": os.getcwd(), "path": sys.path, "env": dict(os.environ),
    "python": sys.executable, "utf8": sys.flags.utf8_mode, "wax": bee_wax.VERSION,
}))
sys.exit(int(os.environ.get("EXIT_WITH", 0)))
"""

# Stands in for uv, which makes an install quick and lets a test hold one half way.
UV = """
import os, pathlib, shutil, sys, time, venv, zipfile
wheels = pathlib.Path(os.environ["PIP_FIND_LINKS"])
if sys.argv[1] == "venv":
    venv.create(sys.argv[-1], symlinks=True)
else:
    (wheels / "installing").touch()
    time.sleep(float(os.environ.get("INSTALL_SECONDS", 0)))
    site = next(pathlib.Path(sys.argv[4]).parent.parent.glob("lib/*/site-packages"))
    # As uv does. Bytecode would pass for a new version of the same size that comes within the second.
    shutil.rmtree(site / "__pycache__", ignore_errors=True)
    zipfile.ZipFile(max(wheels.glob("*.whl"))).extractall(site)
"""


class Machine:
    """A plugin, a project, and a PATH whose python3 has no packages."""

    def __init__(self, folder: Path) -> None:
        self.plugin, self.project, self.home, self.tools, self.wheels = (
            folder / name for name in ("my plugín", "projéct", "home", "tools", "wheels")
        )
        for made in (self.plugin / "beeteam", self.project, self.home, self.tools, self.wheels):
            made.mkdir(parents=True)
        for copied in ("bin", "launcher"):
            shutil.copytree(ROOT / copied, self.plugin / copied)
        (self.plugin / "beeteam/__init__.py").touch()
        (self.plugin / "beeteam/__main__.py").write_text(STAND_IN)
        self.launcher = self.plugin / "bin/bee-team"
        self.data = folder / "my dáta"
        self.require("bee-wax>=2")

        venv.create(folder / "system", symlinks=True)
        self.python = folder / "system/bin/python"
        self.site = next((folder / "system").glob("lib/*/site-packages"))
        self.tool("python3", f'exec {shlex.quote(str(self.python))} "$@"')
        (self.tools / "readlink").symlink_to(shutil.which("readlink"))
        self.env = {
            "PATH": str(self.tools),
            "HOME": str(self.home),
            "CLAUDE_PLUGIN_DATA": str(self.data),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(self.wheels),
        }

    def require(self, requirement: str) -> None:
        (self.plugin / "pyproject.toml").write_text(
            f'[project]\ndependencies = [\n    # "not-this"\n    "{requirement}",\n]\ndev = [\n    "nor-this",\n]\n'
        )

    def tool(self, name: str, script: str) -> None:
        (self.tools / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.tools / name).chmod(0o755)

    def publish(self, version: str) -> Path:
        path = self.wheels / f"bee_wax-{version}-py3-none-any.whl"
        info = f"bee_wax-{version}.dist-info"
        with zipfile.ZipFile(path, "w") as wheel:
            wheel.writestr("bee_wax.py", f"VERSION = {version!r}\n")
            wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: bee-wax\nVersion: {version}\n")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{info}/RECORD", "")
        return path

    def preinstall(self, version: str) -> None:
        shutil.unpack_archive(self.publish(version), self.site, "zip")

    def run(self, *args: str, stdin: str = "", **env: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.launcher, *args],
            input=stdin,
            cwd=self.project,
            env={**self.env, **env},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    def seen(self, *args: str, **options: str) -> dict:
        result = self.run(*args, **options)
        assert result.returncode == 0, result.stderr
        return {**json.loads(result.stdout), "stderr": result.stderr}


@pytest.fixture
def bare(tmp_path):
    return Machine(tmp_path.resolve())


@pytest.fixture
def ready(bare):
    bare.preinstall("2.0")
    return bare


@pytest.fixture
def with_uv(bare):
    bare.publish("2.0")
    bare.tool("uv", f'exec {shlex.join([sys.executable, "-I", "-c", UV])} "$@"')
    return bare


def assert_refuses(machine, remedy):
    plain = machine.run("status")
    assert (plain.returncode, plain.stdout) == (1, "")
    assert remedy in plain.stderr
    assert "Traceback" not in plain.stderr

    slash = machine.run("--data", str(machine.data), "slash", "debug")
    opening, action, closing = slash.stdout.splitlines()
    assert (slash.returncode, opening, closing) == (0, "```bee-next", "```")
    assert remedy in json.loads(action)["say"]


def test_arguments_stdin_and_folder_reach_the_package_unchanged(ready):
    args = ["start", "two words", "", "$(date) `date` *", "--data", "é"]
    seen = ready.seen(*args, stdin="蜂\n", LC_ALL="C", PYTHONIOENCODING="ascii")
    assert (seen["args"], seen["stdin"], seen["cwd"], seen["utf8"]) == (args, "蜂\n", str(ready.project), 1)


@pytest.mark.parametrize("code", [1, 2, 7])
def test_the_exit_code_is_the_packages(ready, code):
    assert ready.run(EXIT_WITH=str(code)).returncode == code


def test_a_python_that_has_the_dependencies_is_used_as_it_is(ready):
    seen = ready.seen()
    assert (seen["python"], seen["stderr"]) == (str(ready.python), "")
    assert not (ready.data / "venv").exists()


def test_it_runs_through_a_chain_of_symlinks(ready):
    (ready.home / "bin").symlink_to(ready.launcher.parent)
    (ready.home / "absolute").symlink_to(ready.home / "bin/bee-team")
    ready.launcher = ready.tools / "bee-team"
    ready.launcher.symlink_to("../home/absolute")
    assert ready.seen("status")["args"] == ["status"]


@pytest.mark.parametrize("kind", ["ready", "with_uv"])
def test_nothing_is_imported_from_the_users_project(request, kind):
    machine = request.getfixturevalue(kind)
    for name in ("bee_wax", "beeteam", "json", "venv", "sitecustomize"):
        (machine.project / f"{name}.py").write_text("raise SystemExit('imported from the project')")
    seen = machine.seen(PYTHONPATH=".")
    assert not {"", ".", str(machine.project)} & set(seen["path"])
    assert seen["env"]["PYTHONPATH"] == "."


def test_an_editable_install_of_the_project_does_not_count_as_a_dependency(with_uv):
    (with_uv.site / "project.pth").write_text(f"{with_uv.site.parent}/project\n")
    with_uv.project = with_uv.site.parent / "project"
    shutil.unpack_archive(with_uv.publish("2.0"), with_uv.project, "zip")
    assert with_uv.seen()["python"] == str(with_uv.data / "venv/bin/python")


def test_children_inherit_no_python_settings(ready):
    assert not [name for name in ready.seen()["env"] if name.startswith("PYTHON")]


def test_the_data_option_wins_and_is_dropped(ready):
    seen = ready.seen("--data", "else where", "status")
    assert (seen["args"], seen["env"]["BEE_DATA"]) == (["status"], str(ready.project / "else where"))


def test_the_data_folder_falls_back_to_the_plugins_then_xdg_then_home(ready):
    def data(**env):
        return Path(ready.seen("--data", "", **env)["env"]["BEE_DATA"])

    xdg = ready.home / "xdg"
    assert data(XDG_DATA_HOME=str(xdg)) == ready.data
    assert data(XDG_DATA_HOME=str(xdg), CLAUDE_PLUGIN_DATA="") == xdg / "bee-team"
    assert data(CLAUDE_PLUGIN_DATA="") == ready.home / ".local/share/bee-team"
    installed = ready.home / ".claude/plugins/data/team-bee-team"
    installed.mkdir(parents=True)
    assert data(CLAUDE_PLUGIN_DATA="") == installed


def test_the_interpreter_is_recorded_only_when_it_differs(ready):
    record = ready.data / "python"
    ready.data.mkdir()
    record.write_text("/gone/python\n")
    ready.seen()
    assert record.read_text() == f"{ready.python}\n"
    os.utime(record, (1, 1))
    ready.seen()
    assert record.stat().st_mtime == 1


def test_a_data_folder_that_cannot_be_written_does_not_stop_the_command(ready):
    ready.data.touch()
    assert ready.seen()["stderr"] == ""


def test_under_the_module_an_install_is_announced_as_an_order(with_uv):
    first, later = (with_uv.run("module").stdout.splitlines() for _ in range(2))
    order = json.loads(first[0])
    assert (order["do"], order["text"].startswith("Installing"), first[1:]) == ("log", True, later)


def test_first_use_installs_with_pip_if_uv_fails_and_says_so_once(bare):
    bare.publish("2.0")
    bare.tool("uv", "exit 1")
    first = bare.seen("start", stdin="the task")
    assert (first["args"], first["stdin"], first["cwd"], first["utf8"]) == (["start"], "the task", str(bare.project), 1)
    assert first["stderr"] == f"bee-team: installing its Python dependencies into {bare.data}/venv\n"
    assert (bare.data / "python").read_text(encoding="utf-8") == f"{bare.data}/venv/bin/python\n"
    assert bare.seen()["stderr"] == ""


@pytest.mark.parametrize(
    ("present", "required", "met"),
    [("1.10.2", ">=2", False), ("2.10", ">=2.5", True), ("2", ">=2.0", True), ("2.1.post1", ">=2.1", True)],
)
def test_a_dependency_must_be_new_enough(with_uv, present, required, met):
    with_uv.preinstall(present)
    with_uv.require(f"bee-wax{required}")
    assert (with_uv.seen()["python"] == str(with_uv.python)) is met


def test_a_changed_dependency_list_refreshes_the_venv(with_uv):
    assert with_uv.seen()["wax"] == "2.0"
    with_uv.publish("3.0")
    with_uv.require("bee-wax>=3")
    assert with_uv.seen()["wax"] == "3.0"


def test_a_venv_whose_interpreter_is_gone_is_made_again(with_uv):
    python = Path(with_uv.seen()["python"])
    python.unlink()
    python.symlink_to(with_uv.home / "gone")
    assert "installing" in with_uv.seen()["stderr"]


def test_launchers_that_start_together_install_once(with_uv):
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: with_uv.seen(INSTALL_SECONDS="0.5"), range(3)))
    assert sum("installing" in run["stderr"] for run in runs) == 1


def test_a_killed_install_is_done_again(with_uv):
    env = {**with_uv.env, "INSTALL_SECONDS": "1"}
    with subprocess.Popen([with_uv.launcher], env=env, stdin=subprocess.DEVNULL) as launcher:
        while launcher.poll() is None and not (with_uv.wheels / "installing").exists():
            time.sleep(0.01)
        launcher.kill()
    assert "installing" in with_uv.seen()["stderr"]


def test_an_unusable_python3_gives_way_to_a_versioned_one(ready):
    (ready.tools / "python3").rename(ready.tools / "python3.9")
    ready.tool("python3", "echo too old >&2; exit 2")
    assert ready.seen()["stderr"] == ""


def test_no_python_is_refused_with_the_remedy(bare):
    (bare.tools / "python3").unlink()
    assert_refuses(bare, "needs Python 3.9 or later")


def test_a_failed_install_is_refused_and_keeps_the_reason(bare):
    bare.tool("uv", "echo no such package >&2; exit 2")
    (bare.site / "venv_is_missing.pth").write_text(
        "import sys; sys.modules['ensurepip'] = sys.modules['venv'] = None\n"
    )
    assert_refuses(bare, str(bare.data / "install.log"))
    by_uv, by_pip = (bare.data / "install.log").read_text().split("\n", 1)
    assert by_uv == "no such package" and "venv" in by_pip


def test_pip_can_add_to_a_venv_that_uv_made(with_uv):
    with_uv.seen()
    (kept := with_uv.data / "venv/kept").touch()
    with_uv.publish("3.0")
    with_uv.require("bee-wax>=3")
    with_uv.tool("uv", "echo No solution found >&2; exit 1")
    assert with_uv.seen()["wax"] == "3.0"
    assert kept.exists()


def test_a_failed_upgrade_leaves_the_last_versions_venv_working(with_uv):
    with_uv.seen()
    (next(with_uv.data.glob("venv/lib/*/site-packages")) / "no_pip.pth").write_text(
        "import sys; sys.modules['ensurepip'] = None\n"
    )
    with_uv.require("bee-wax>=3")
    (with_uv.tools / "uv").write_text("not a program")
    assert_refuses(with_uv, "install.log")
    with_uv.require("bee-wax>=2")
    assert with_uv.seen()["stderr"] == ""


@pytest.mark.parametrize(("variable", "system"), [("Windows_NT", ""), ("", "MINGW64_NT-10.0"), ("", "CYGWIN_NT-10.0")])
def test_native_windows_is_told_to_use_wsl(ready, variable, system):
    ready.env["OS"] = variable
    ready.tool("uname", f"echo {system}")
    assert_refuses(ready, "Use WSL")


def test_a_clone_that_converts_line_endings_can_run(ready):
    shutil.copy(ROOT / ".gitattributes", ready.plugin)
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.invalid", "-c", "core.autocrlf=true"]
    for words in (["init"], ["add", "-A"], ["commit", "-m", "Release"], ["clone", ".", ready.home / "clone"]):
        subprocess.run(["git", *identity, *words], cwd=ready.plugin, check=True, capture_output=True)
    ready.launcher = ready.home / "clone/bin/bee-team"
    assert ready.seen("status")["args"] == ["status"]


def test_an_install_with_nowhere_to_go_is_refused(bare):
    bare.data.touch()
    assert_refuses(bare, "a folder you can write to")
    assert_refuses(bare, shlex.join([str(bare.launcher), "--data", str(bare.data), "health"]))


@pytest.mark.parametrize("missing", ["launcher/launch.py", "pyproject.toml"])
def test_an_incomplete_plugin_is_refused(ready, missing):
    (ready.plugin / missing).unlink()
    assert_refuses(ready, "claude plugin install team@bee-team")


def test_the_real_dependency_list_is_read_as_a_toml_parser_reads_it():
    tomllib = pytest.importorskip("tomllib")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert read_requirements() == project["dependencies"]
