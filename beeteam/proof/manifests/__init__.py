"""Finds the project's own command for a gate."""

from __future__ import annotations

import json
import re
import shlex
from itertools import chain, islice
from pathlib import Path

from beeteam.proof.folders import walk

_GATES = ("tests", "lint", "build")
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_PYTHON = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "Pipfile", "requirements*.txt")
# A command for each gate. The first manifest that the project has decides.
_FIXED = {
    "Cargo.toml": ("cargo test --no-fail-fast", "cargo clippy", "cargo build"),
    "go.mod": ("go test ./...", "go vet ./...", "go build ./..."),
    "mvnw": ("./mvnw -B test", "", "./mvnw -B compile"),
    "pom.xml": ("mvn -B test", "", "mvn -B compile"),
    "gradlew": ("./gradlew test", "", "./gradlew assemble"),
    "build.gradle*": ("gradle test", "", "gradle assemble"),
    "settings.gradle*": ("gradle test", "", "gradle assemble"),
    "mix.exs": ("mix test", "mix format --check-formatted", "mix compile"),
    "*.sln": ("dotnet test", "", "dotnet build"),
    "*.csproj": ("dotnet test", "", "dotnet build"),
    "Package.swift": ("swift test", "", "swift build"),
}
_MANIFESTS = (*_PYTHON, *_FIXED, "package.json", "Gemfile", "composer.json", "*[Mm]akefile")


def nearest_command(root: Path, here: Path, gate: str) -> str:
    """The command of the package in which `here` lies, or else of the project. It is to be run in `root`."""
    root, here = root.resolve(), here.resolve()
    for folder in (folder for folder in (here, *here.parents) if root in folder.parents):
        # A folder such as docs/ or tests/ may have a requirements.txt, and is no package for that.
        is_package = any(name != "requirements*.txt" and any(folder.glob(name)) for name in _MANIFESTS) or any(
            (folder / name).is_dir() for name in ("tests", "test")
        )
        if is_package and (command := command_for(folder, gate, root)):
            return f"cd {shlex.quote(str(folder.relative_to(root)))} && {command}"
    return command_for(root, gate)


def command_for(root: Path, gate: str, top: Path | None = None) -> str:
    """The command for "tests", "lint" or "build", or "" if no readable manifest gives one.

    A package shares the lock file and the virtual environment of the folders above it, up to `top`.
    """
    if gate not in _GATES:
        return ""
    try:
        above = [root, *(folder for folder in root.parents if top and (folder == top or top in folder.parents))]
        found = _node(root, gate, above) or _python(root, gate, above)
        return found or next(filter(None, (find(root, gate) for find in (_fixed, _ruby, _php, _make))), "")
    except (OSError, ValueError, RecursionError):
        return ""


def _node(root: Path, gate: str, above: list[Path]) -> str:
    name = gate.removesuffix("s")
    script = _section(root / "package.json", "scripts").get(name)
    if not isinstance(script, str) or not script.strip() or "no test specified" in script:
        return ""
    tool = next((tool for folder in above for lock, tool in _LOCKS.items() if (folder / lock).exists()), "npm")
    # `bun test` is bun's own runner, not the script.
    return f"{tool} test" if name == "test" and tool != "bun" else f"{tool} run {name}"


def _python(root: Path, gate: str, above: list[Path]) -> str:
    manifests = [path for pattern in _PYTHON for path in root.glob(pattern)]
    if not manifests:
        return ""
    if re.search(r"^\[[\w.-]+\s*$", _text(root / "pyproject.toml"), re.MULTILINE):
        raise ValueError("a table's header is not closed")
    settings = re.sub(r"(?m)(^|\s)#.*", "", "\n".join(map(_text, manifests)))
    python = "uv run python" if any((folder / "uv.lock").exists() for folder in above) else "python3"
    venvs = (f"{'../' * up}.venv/bin/python" for up in range(len(above)))
    python = next((venv for venv in venvs if (root / venv).exists()), python)
    if gate == "lint":
        if re.search(r"\bruff\b", settings) or any(root.glob("*ruff.toml")):
            return _linter(root, python, "ruff check .")
        return _linter(root, python, "flake8") if "flake8" in settings or (root / ".flake8").exists() else ""
    if gate == "build":
        return ""
    folder = next((name for name in ("tests", "test") if (root / name).is_dir()), "")
    found = (
        path / name for path, names in walk(root) for name in names if re.fullmatch(r"test.*\.py|.*_test\.py", name)
    )
    tests = chain(root.glob("test*.py"), root.glob(f"{folder}/**/*test*.py")) if folder else found
    sources = list(map(_text, islice(tests, 200)))
    configured = any((root / name).exists() for name in ("pytest.ini", "conftest.py", f"{folder or '.'}/conftest.py"))
    style = re.compile(r"^(?:(?:import|from) pytest\b|(?:async )?def test|class Test\w*:)", re.MULTILINE)
    if configured or re.search(r"\bpytest\b", settings) or any(map(style.search, sources)):
        return f"{python} -m pytest"
    if not sources and (_fixed(root, gate) or _ruby(root, gate) or _php(root, gate) or _make(root, gate)):
        return ""
    return f"{python} -m unittest discover -s {folder or ('.' if sources else 'tests')}"


def _linter(root: Path, python: str, command: str) -> str:
    if "/" in python and (root / python).with_name(command.split()[0]).exists():
        return f"{python.removesuffix('python')}{command}"
    return f"uv run {command}" if python.startswith("uv") else command


def _fixed(root: Path, gate: str) -> str:
    return next((commands[_GATES.index(gate)] for name, commands in _FIXED.items() if any(root.glob(name))), "")


def _ruby(root: Path, gate: str) -> str:
    gems = _text(root / "Gemfile")
    if gems and gate == "tests":
        if "rspec" in gems or (root / ".rspec").exists() or (root / "spec").is_dir():
            return "bundle exec rspec"
        return "bundle exec rake test" if (root / "Rakefile").exists() else ""
    return "bundle exec rubocop" if gate == "lint" and "rubocop" in gems else ""


def _php(root: Path, gate: str) -> str:
    name = gate.removesuffix("s")
    if _section(root / "composer.json", "scripts").get(name):
        return f"composer run-script {name}"
    has_phpunit = "phpunit/phpunit" in _section(root / "composer.json", "require-dev")
    return "vendor/bin/phpunit" if gate == "tests" and has_phpunit else ""


def _make(root: Path, gate: str) -> str:
    rules = _text(root / "GNUmakefile") or _text(root / "makefile") or _text(root / "Makefile")
    targets = " ".join(re.findall(r"^(\w[\w ./-]*):(?!:*=)", rules, re.MULTILINE)).split()
    wanted = {"tests": ("test", "tests", "check"), "lint": ("lint",), "build": ("build", "all")}[gate]
    return next((f"make {target}" for target in wanted if target in targets), "")


def _section(path: Path, key: str) -> dict[str, object]:
    manifest = json.loads(_text(path) or "{}")
    section = manifest.get(key) if isinstance(manifest, dict) else None
    return section if isinstance(section, dict) else {}


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def package_scripts(folder: Path) -> dict[str, str]:
    """The scripts of the folder's package.json, if it can be read."""
    try:
        return {name: str(line) for name, line in _section(folder / "package.json", "scripts").items()}
    except (OSError, ValueError, RecursionError):
        return {}
