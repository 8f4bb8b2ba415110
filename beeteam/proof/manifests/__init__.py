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
    """Returns the command of the package in which `here` lies, or else of the project. It is run in `root`."""
    root = root.resolve()
    here = here.resolve()
    for folder in (here, *here.parents):
        if root not in folder.parents or not _is_package(folder):
            continue
        command = command_for(folder, gate, root)
        if command:
            return f"cd {shlex.quote(str(folder.relative_to(root)))} && {command}"
    return command_for(root, gate)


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
        above = [root]
        if top:
            above += [folder for folder in root.parents if folder.is_relative_to(top)]
        of_node = node.command(root, gate, above)
        if of_node:
            return of_node
        other = next(filter(None, (find(root, gate) for find in (_fixed, _ruby, _php, _make, _cmake))), "")
        return python.command(root, gate, above, is_other_stack=bool(other)) or other
    except (OSError, ValueError, RecursionError):
        return ""


def is_manifest(path: str) -> bool:
    """Returns whether the file says what a project depends on, or how it is built and tested."""
    return bool(matching([path], _ALL_MANIFESTS))


def interpreter(root: Path) -> str | None:
    """Returns the words that start the project's own Python in `root`, unless that is simply the one on PATH."""
    words = python.interpreter(root, [root])
    if words == python.ON_PATH:
        return None
    return words


def _fixed(root: Path, gate: str) -> str:
    for name, commands in _FIXED.items():
        if any(root.glob(name)):
            return commands[_GATES.index(gate)]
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
