"""Finds the project's own command for a gate."""

from __future__ import annotations

import re
import shlex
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
_MANIFESTS = (*python.MANIFESTS, *_FIXED, "package.json", "Gemfile", "composer.json", "*[Mm]akefile")
_ALL_MANIFESTS = (*_MANIFESTS, *stacks.MANIFESTS, "Makefile", "makefile", "GNUmakefile")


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
        found = node.command(root, gate, above)
        if found:
            return found
        other = next(filter(None, (find(root, gate) for find in (_fixed, _ruby, _php, _make, _cmake))), "")
        return python.command(root, gate, above, is_other_stack=bool(other)) or other
    except (OSError, ValueError, RecursionError):
        return ""


def is_manifest(path: str) -> bool:
    """Returns whether the file says what a project depends on, or how it is built and tested."""
    return bool(matching([path], _ALL_MANIFESTS))


def interpreter(root: Path) -> str | None:
    """Returns the words that start the project's own Python in `root`, unless that is simply the one on PATH."""
    found = python.interpreter(root, [root])
    if found == python.ON_PATH:
        return None
    return found


def _fixed(root: Path, gate: str) -> str:
    return next((commands[_GATES.index(gate)] for name, commands in _FIXED.items() if any(root.glob(name))), "")


def _ruby(root: Path, gate: str) -> str:
    gems = text(root / "Gemfile")
    if gems and gate == "tests":
        if "rspec" in gems or (root / ".rspec").exists() or (root / "spec").is_dir():
            return "bundle exec rspec"
        return "bundle exec rake test" if (root / "Rakefile").exists() else ""
    return "bundle exec rubocop" if gate == "lint" and "rubocop" in gems else ""


def _php(root: Path, gate: str) -> str:
    name = gate.removesuffix("s")
    if section(root / "composer.json", "scripts").get(name):
        return f"composer run-script {name}"
    has_phpunit = "phpunit/phpunit" in section(root / "composer.json", "require-dev")
    return "vendor/bin/phpunit" if gate == "tests" and has_phpunit else ""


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
    """The scripts of the folder's package.json, if it can be read."""
    try:
        return {name: str(line) for name, line in section(folder / "package.json", "scripts").items()}
    except (OSError, ValueError, RecursionError):
        return {}
