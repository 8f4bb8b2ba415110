"""Finds the interpreter of a Python project, and its commands."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
from itertools import chain, islice
from pathlib import Path

from beeteam.copies.stacks import poetry
from beeteam.copies.stacks.venv import is_environment, site_folders
from beeteam.proof.folders import walk
from beeteam.proof.manifests.reading import text

MANIFESTS = (
    *("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "tox.toml", "pytest.ini", "Pipfile"),
    *("manage.py", "environment.y*ml", "requirements*.txt"),
)
ON_PATH = "python3"
_PYTEST_STYLE = re.compile(r"^(?:(?:import|from) pytest\b|(?:async )?def test|class Test\w*:)", re.MULTILINE)
_DJANGO_SETTINGS = "DJANGO_SETTINGS_MODULE"
_MOST_READ = 200  # test files


def interpreter(root: Path, above: list[Path]) -> str:
    """Returns the words that start the project's Python in `root`. `above` is that folder and those it shares with."""
    for folder in above:
        if (folder / ".venv/bin/python").exists():
            return os.path.relpath(folder / ".venv/bin/python", root)
    if any((folder / "uv.lock").exists() for folder in above):
        return "uv run python"
    environments = [path for folder in above for path in sorted(folder.iterdir()) if is_environment(path)]
    if _active_environment() in [path.resolve() for path in environments]:
        return ON_PATH
    if "pytest" in _settings(root):
        environments = list(filter(_has_pytest, environments))
    if environments:
        return shlex.quote(os.path.relpath(environments[0] / "bin/python", root))
    if poetry.is_poetry_project(root) and poetry.environment(root) not in (None, _active_environment()):
        return "poetry run python"
    return ON_PATH


def command(root: Path, gate: str, above: list[Path], *, is_other_stack: bool) -> str:
    """Returns the command for the gate, or "". `is_other_stack` says that another manifest gives one too."""
    if gate == "build" or not (_manifests(root) or _django_script(root)):
        return ""
    if re.search(r"^\[[\w.-]+\s*$", text(root / "pyproject.toml"), re.MULTILINE):
        raise ValueError("a table's header is not closed")
    python = interpreter(root, above)
    if gate == "lint":
        return _linter(root, python)
    if python == ON_PATH and _needs_tox(root):
        return f"tox -e {_tox_environment(root)}"
    return _tests(root, python, is_other_stack=is_other_stack)


def _tests(root: Path, python: str, *, is_other_stack: bool) -> str:
    folder = next((name for name in ("tests", "test") if (root / name).is_dir()), "")
    sources = _test_sources(root, folder)
    has_conftest = (root / "conftest.py").exists() or (root / folder / "conftest.py").exists()
    is_pytest_style = any(map(_PYTEST_STYLE.search, sources))
    script = _django_script(root)
    if script and not has_conftest and _DJANGO_SETTINGS not in _settings(root):
        return _django_tests(root, script, python, is_pytest_style=is_pytest_style)
    if has_conftest or is_pytest_style or (root / "pytest.ini").exists() or re.search(r"\bpytest\b", _settings(root)):
        return f"{python} -m pytest"
    if script:
        return _django_tests(root, script, python, is_pytest_style=False)
    if sources:
        return f"{python} -m unittest discover -s {folder or '.'}"
    if is_other_stack:
        return ""
    return f"{python} -m unittest discover -s {folder or 'tests'}"


def _test_sources(root: Path, folder: str) -> list[str]:
    if folder:
        return list(map(text, islice(chain(root.glob("test*.py"), root.glob(f"{folder}/**/*test*.py")), _MOST_READ)))
    files = (path / name for path, names in walk(root) for name in names)
    tests = (file for file in files if re.fullmatch(r"test.*\.py|.*_test\.py", file.name))
    return list(map(text, islice(tests, _MOST_READ)))


def _django_script(root: Path) -> Path | None:
    scripts = [root / "manage.py"]
    if _manifests(root):
        scripts += sorted(root.glob("[!.]*/manage.py"))
    real = (script for script in scripts if script.parent.name not in ("example", "examples", "demo", "sandbox"))
    return next((script for script in real if "django" in text(script).lower()), None)


def _django_tests(root: Path, script: Path, python: str, *, is_pytest_style: bool) -> str:
    """Returns the command for a project in which only manage.py names the settings."""
    if is_pytest_style:
        module = re.search(rf"""{_DJANGO_SETTINGS}["']\s*,\s*["']([\w.]+)""", text(script))
        if module and re.search(r"pytest[-_]django", _settings(root)):
            return f"{python} -m pytest --ds={module[1]}"
        return f"{python} -m pytest"
    if script.parent == root:
        return f"{python} manage.py test"
    return f"{python} {shlex.join([str(script.relative_to(root)), 'test', script.parent.name])}"


def _needs_tox(root: Path) -> bool:
    """Whether tox has the test dependencies, and no environment of the user's does."""
    is_configured = (root / "tox.toml").exists() or re.search(r"^\[(testenv|tool\.tox)\b", _settings(root), re.M)
    if not is_configured or not shutil.which("tox") or _active_environment():
        return False
    if (root / ".tox").is_dir() or "pytest" not in _settings(root):
        return True
    return subprocess.run([ON_PATH, "-I", "-c", "import pytest"], capture_output=True).returncode != 0


def _tox_environment(root: Path) -> str:
    """Returns the environment to test in. One that the user has made comes first, since it needs no download."""
    made = (path.name for path in root.glob(".tox/py*") if re.fullmatch(r"py[\d.]*", path.name))
    return max(made, key=lambda name: (len(name), name), default="py")


def _linter(root: Path, python: str) -> str:
    if re.search(r"\bruff\b", _settings(root)) or any(root.glob("*ruff.toml")):
        line = "ruff check ."
    elif "flake8" in _settings(root) or (root / ".flake8").exists():
        line = "flake8"
    else:
        return ""
    beside_python = python.removesuffix("python")
    if python.endswith(" run python") or (root / f"{beside_python}{line.split()[0]}").is_file():
        return f"{beside_python}{line}"
    return line


def _manifests(root: Path) -> list[Path]:
    return [path for pattern in MANIFESTS if pattern != "manage.py" for path in root.glob(pattern)]


def _settings(root: Path) -> str:
    """Returns the text of all manifests, without comments."""
    return re.sub(r"(?m)(^|\s)#.*", "", "\n".join(map(text, _manifests(root))))


def _active_environment() -> Path | None:
    active = os.environ.get("VIRTUAL_ENV")
    if not active and os.environ.get("CONDA_DEFAULT_ENV") != "base":
        active = os.environ.get("CONDA_PREFIX")
    return Path(active).resolve() if active else None


def _has_pytest(environment: Path) -> bool:
    return any((site / "pytest").exists() for site in site_folders(environment))
