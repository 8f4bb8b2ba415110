"""Finds the project's own command for a gate."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from beeteam.copies import stacks
from beeteam.copies.stacks.cmake import CMake, build_folders
from beeteam.copies.stacks.stack import matching
from beeteam.proof.manifests import node, python
from beeteam.proof.manifests.reading import section, text

_GATES = ("tests", "lint", "build")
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
_FIXED_BY_LANGUAGE = {
    "Rust": ("Cargo.toml",),
    "Go": ("go.mod",),
    "JVM": ("mvnw", "pom.xml", "gradlew", "build.gradle*", "settings.gradle*"),
    "Elixir": ("mix.exs",),
    ".NET": ("*.sln", "*.csproj"),
    "Swift": ("Package.swift",),
}
_MANIFESTS = (*python.MANIFESTS, *_FIXED, "package.json", "Gemfile", "composer.json", "*[Mm]akefile")
_ALL_MANIFESTS = (*_MANIFESTS, *stacks.MANIFESTS, "Makefile", "makefile", "GNUmakefile")


def nearest_command(root: Path, here: Path, gate: str) -> str:
    """Returns the command of the package in which `here` lies, or else of the project. It is run in `root`."""
    root = root.resolve()
    here = here.resolve()
    for folder in (here, *here.parents):
        if root not in folder.parents or not _is_package(folder):
            continue
        command = command_for(folder, gate, root)
        if command:
            return from_root(root, folder, command)
    return command_for(root, gate)


def from_root(root: Path, folder: Path, command: str) -> str:
    """Returns the line that runs a command of that folder from `root`."""
    if folder == root:
        return command
    return f"cd {shlex.quote(str(folder.relative_to(root)))} && {command}"


def _is_package(folder: Path) -> bool:
    # A folder such as docs/ or tests/ may have a requirements.txt, and is no package for that.
    has_manifest = any(any(folder.glob(name)) for name in _MANIFESTS if name != "requirements*.txt")
    return has_manifest or (folder / "tests").is_dir() or (folder / "test").is_dir()


def command_for(root: Path, gate: str, top: Path | None = None) -> str:
    """Returns the command for "tests", "lint" or "build", or "" if no readable manifest gives one.

    A package shares the lock file and the virtual environment of the folders above it, up to `top`.
    """
    if gate not in _GATES:
        return ""
    try:
        above = _up_to(root, top or root)
        of_node = node.command(root, gate, above)
        if of_node:
            return of_node
        other = next(filter(None, (find(root, gate) for find in (_fixed, _ruby, _php, _make, _cmake))), "")
        return python.command(root, gate, above, is_other_stack=bool(other)) or other
    except (OSError, ValueError, RecursionError):
        return ""


def suites_by_language(folder: Path, top: Path) -> dict[str, str]:
    """Returns the test command of each language for which the folder has a readable manifest that gives one."""
    above = _up_to(folder, top)
    try:
        suites = {
            "JavaScript": node.command(folder, "tests", above),
            "Python": python.command(folder, "tests", above, is_other_stack=True),
            "Ruby": _ruby(folder, "tests"),
            "PHP": _php(folder, "tests"),
            **{language: _fixed(folder, "tests", names) for language, names in _FIXED_BY_LANGUAGE.items()},
        }
    except (OSError, ValueError, RecursionError):
        return {}
    return {language: command for language, command in suites.items() if command}


def _up_to(folder: Path, top: Path) -> list[Path]:
    return [folder, *(parent for parent in folder.parents if parent.is_relative_to(top))]


def is_manifest(path: str) -> bool:
    """Returns whether the file says what a project depends on, or how it is built and tested."""
    return bool(matching([path], _ALL_MANIFESTS))


def interpreter(root: Path) -> str | None:
    """Returns the words that start the project's own Python in `root`, unless that is simply the one on PATH."""
    words = python.interpreter(root, [root])
    if words == python.ON_PATH:
        return None
    return words


def _fixed(root: Path, gate: str, names: Iterable[str] = _FIXED) -> str:
    for name in names:
        if any(root.glob(name)):
            return _FIXED[name][_GATES.index(gate)]
    return ""


def _ruby(root: Path, gate: str) -> str:
    gems = text(root / "Gemfile")
    if gems and gate == "tests":
        if "rspec" in gems or (root / ".rspec").exists() or (root / "spec").is_dir():
            return "bundle exec rspec"
        if (root / "Rakefile").exists():
            return "bundle exec rake test"
    if gate == "lint" and "rubocop" in gems:
        return "bundle exec rubocop"
    return ""


def _php(root: Path, gate: str) -> str:
    name = gate.removesuffix("s")
    if section(root / "composer.json", "scripts").get(name):
        return f"composer run-script {name}"
    if gate == "tests" and "phpunit/phpunit" in section(root / "composer.json", "require-dev"):
        return "vendor/bin/phpunit"
    return ""


def _make(root: Path, gate: str) -> str:
    rules = text(root / "GNUmakefile") or text(root / "makefile") or text(root / "Makefile")
    if rules.startswith("# CMAKE generated file"):  # It names the user's own folder.
        return ""
    targets = " ".join(re.findall(r"^(\w[\w ./-]*):(?!:*=)", rules, re.MULTILINE)).split()
    wanted = {"tests": ("test", "tests", "check"), "lint": ("lint",), "build": ("build", "all")}[gate]
    return next((f"make {target}" for target in wanted if target in targets), "")


def _cmake(root: Path, gate: str) -> str:
    lists = text(root / "CMakeLists.txt")
    if gate == "lint" or not re.search(r"(?im)^\s*project\s*\(", lists):
        return ""
    configured = (build_folders(path)[0] for path in sorted(root.iterdir()) if CMake().is_build_cache(path))
    folder = shlex.quote(str(next(configured, root / "build").relative_to(root)))
    build = f"cmake -S . -B {folder} && cmake --build {folder}"
    if gate == "build":
        return build
    if re.search(r"(?im)^\s*(enable_testing\s*\(|include\s*\(\s*CTest\b)", lists):
        return f"{build} && ctest --test-dir {folder} --output-on-failure"
    return ""


def package_scripts(folder: Path) -> dict[str, str]:
    """Returns the scripts of the folder's package.json, or none if it cannot be read."""
    try:
        return {name: str(line) for name, line in section(folder / "package.json", "scripts").items()}
    except (OSError, ValueError, RecursionError):
        return {}
