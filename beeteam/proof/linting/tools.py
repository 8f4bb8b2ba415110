"""The linters that are known by name: how a project names each, and how it is run."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from beeteam.proof.linting.linter import Linter

PYTHON = r"\.pyi?$"
SCRIPT = r"\.([cm]?[jt]sx?|vue|svelte)$"
_WEB = r"\.([cm]?[jt]sx?|vue|svelte|s?css|less)$"
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.cfg", "tox.ini", "*requirements*.txt", "Pipfile")


@dataclass(frozen=True)
class Tool:
    linter: Linter
    named_in: Mapping[str, str]  # file pattern: what its text must hold
    hooks: tuple[str, ...]  # its ids in a pre-commit config
    flags: str = ""
    # For a formatter: the flags with which it only checks, and the one with which it writes.
    checking: tuple[str, ...] = ()
    writing: str = ""

    @property
    def spelling(self) -> re.Pattern[str]:
        """Matches its command within a shell line."""
        return re.compile(rf"(?<![\w.-]){re.escape(self.linter.command)}(?![\w.:/-])")


def _python(name: str, *own_files: str) -> dict[str, str]:
    """A manifest names a tool with a section of settings, or as a dependency."""
    named = rf"(?m)^\[(tool\.)?{name}[].]|(^\s*|[\"']){name}(\[\w+\])?\s*([\"'<>=~;]|$)"
    return {**dict.fromkeys(_PYTHON_MANIFESTS, named), **dict.fromkeys(own_files, "")}


def _node(package: str, *own_files: str) -> dict[str, str]:
    return {"package.json": rf'"{package}"\s*:', **dict.fromkeys(own_files, "")}


_RUFF = _python("ruff", "ruff.toml", ".ruff.toml")
_BIOME = _node("@biomejs/biome", "biome.json", "biome.jsonc")
_HAS_OWN_FILES = r'(?s)\A(?!.*"files"\s*:\s*\[\s*\])'  # With none, tsc checks nothing and passes.
_BIOME_FLAGS = "--no-errors-on-unmatched --files-ignore-unknown=true"
# Of the formatters for one language, the first that a manifest names is the project's.
TOOLS = (
    Tool(
        Linter("black", takes="files", wants=PYTHON, formats=True),
        _python("black"),
        ("black", "black-jupyter"),
        "--quiet",
        checking=("--check", "--diff"),
    ),
    Tool(
        Linter("ruff format", takes="files", wants=PYTHON, formats=True),
        _RUFF,
        ("ruff-format",),
        "--force-exclude",
        checking=("--check", "--diff"),
    ),
    Tool(
        Linter("ruff check", takes="files", wants=PYTHON),
        _RUFF,
        ("ruff", "ruff-check"),
        "--force-exclude --no-fix --output-format=concise",
    ),
    Tool(Linter("flake8", takes="files", wants=PYTHON), _python("flake8", ".flake8"), ("flake8",)),
    Tool(Linter("mypy", takes="packages", wants=PYTHON), _python("mypy", "mypy.ini", ".mypy.ini"), ("mypy",)),
    Tool(
        Linter("prettier", takes="files", wants=_WEB, formats=True),
        _node("prettier", ".prettierrc*", "prettier.config.*"),
        ("prettier",),
        "--ignore-unknown",
        checking=("--check", "-c", "--list-different", "-l"),
        writing="--write",
    ),
    Tool(
        Linter("biome format", takes="files", wants=_WEB, formats=True),
        _BIOME,
        ("biome-format", "biome-check", "biome-ci"),
        _BIOME_FLAGS,
        writing="--write",
    ),
    Tool(
        Linter("biome lint", takes="files", wants=_WEB),
        _BIOME,
        ("biome-lint", "biome-check", "biome-ci"),
        f"{_BIOME_FLAGS} --max-diagnostics=none",
    ),
    Tool(Linter("eslint", takes="files", wants=SCRIPT), _node("eslint", ".eslintrc*", "eslint.config.*"), ("eslint",)),
    Tool(Linter("tsc", wants=SCRIPT), {"tsconfig.json": _HAS_OWN_FILES}, ("tsc",), "--noEmit --pretty false"),
    Tool(
        Linter("gofmt", takes="files", wants=r"\.go$", formats=True),
        {"go.mod": ""},
        ("go-fmt", "gofmt"),
        checking=("-l", "-d"),
        writing="-w",
    ),
    Tool(Linter("go vet", wants=r"\.go$"), {"go.mod": ""}, ("go-vet", "go-vet-mod"), "./..."),
    Tool(
        Linter("cargo fmt", wants=r"\.rs$", formats=True),
        {"Cargo.toml": ""},
        ("fmt", "cargo-fmt", "rustfmt"),
        checking=("--check",),
    ),
    Tool(
        Linter("cargo clippy", wants=r"\.rs$", warns=True),
        {"Cargo.toml": ""},
        ("clippy", "cargo-clippy"),
        "--quiet --all-targets --message-format=short",
    ),
)


def line_of(tool: Tool, command: str) -> str:
    """Returns the command with the flags that make the tool write or report as is needed here."""
    return " ".join(filter(None, [_writing(tool, command), tool.flags]))


def formats(name: str, line: str) -> bool:
    """Says whether a gate, a script or a hook is a formatter, by its name or by a tool that its line runs."""
    has_formatter = any(tool.linter.formats and tool.spelling.search(line) for tool in TOOLS)
    return has_formatter or bool(re.search("format|fmt", name, re.IGNORECASE))


def formatters_in(line: str) -> list[str]:
    """Returns each command of a shell line that has a known formatter only check, made to write instead."""
    if re.search(r"(^|[;&\s(])cd\s|\$\(|[`|<>]", line):  # Its parts might not mean the same by themselves.
        return []
    commands = [command.strip() for command in re.split(r"&&|;|\n", line)]
    writers = []
    for tool in TOOLS:
        if not tool.linter.formats:
            continue
        for command in filter(tool.spelling.search, commands):
            writing = _writing(tool, command)
            if writing != command:
                writers.append(writing)
    return writers


def _writing(tool: Tool, command: str) -> str:
    named = tool.spelling.search(command)
    assert named
    words = [word for word in command[named.end() :].split(" ") if word not in tool.checking]
    if tool.writing and tool.writing not in words:
        words.insert(0, f" {tool.writing}")
    return command[: named.end()] + " ".join(words).replace("  ", " ")
