"""Reads the linters of a pre-commit config. pre-commit itself is not run, since it downloads what it lacks."""

from __future__ import annotations

import dataclasses
import re
import shlex
from pathlib import Path
from typing import Any

import yaml

from beeteam.proof.linting import tools
from beeteam.proof.linting.linter import Linter
from beeteam.proof.linting.tools import TOOLS, Tool
from beeteam.proof.manifests.reading import text

_INSTALLED = ("system", "script", "unsupported", "unsupported_script")  # the languages that need no environment
_AT_COMMIT = {"commit", "pre-commit"}
_FIXING = ("--fix", "--exit-non-zero-on-fix", "--unsafe-fixes", "--show-fixes")
_SUFFIXES = {"python": "py", "javascript": "[cm]?js", "rust": "rs", "ruby": "rb", "shell": "(ba)?sh", "markdown": "md"}
_ANY_TYPE = ("file", "text")


def linters(folder: Path) -> list[Linter]:
    """Returns those that the folder's config runs at a commit. A config that cannot be read names none."""
    try:
        config = yaml.safe_load(text(folder / ".pre-commit-config.yaml")) or {}
        hooks = [(repo["repo"], hook) for repo in config.get("repos", []) for hook in repo.get("hooks", [])]
        at_commit = []
        for repository, hook in hooks:
            stages = hook.get("stages") or config.get("default_stages") or _AT_COMMIT
            if _AT_COMMIT.intersection(stages):
                of_hook = _of_hook(hook, is_local=repository == "local")
                at_commit += [_limited(linter, hook, config) for linter in of_hook]
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError, re.error):
        return []
    return at_commit


def _of_hook(hook: dict[str, Any], *, is_local: bool) -> list[Linter]:
    arguments = [str(word) for word in hook.get("args", []) if word not in _FIXING]
    if not is_local:
        if hook["id"] == "mypy" and "args" not in hook:
            arguments = ["--ignore-missing-imports"]  # as the published hook has it
        return [_known(tool, arguments) for tool in TOOLS if hook["id"] in tool.hooks]
    command = " ".join([hook["entry"].strip(), *map(shlex.quote, arguments)])
    is_known = any(tool.spelling.search(command) for tool in TOOLS)
    if hook.get("language") not in _INSTALLED and not is_known:
        return []
    if hook.get("language", "").endswith("script") and not command.startswith(("/", ".")):
        command = f"./{command}"
    linter = Linter(command, takes="files", wants=_types(hook), formats=tools.formats(hook["id"], command))
    return [*(dataclasses.replace(linter, line=line) for line in tools.formatters_in(command)), linter]


def _known(tool: Tool, arguments: list[str]) -> Linter:
    if tool.linter.takes == "nothing":  # Its hook's arguments would not go with our own flags.
        arguments = []
    command = " ".join([tool.linter.command, *map(shlex.quote, arguments)])
    return dataclasses.replace(tool.linter, command=command, line=tools.line_of(tool, command))


def _types(hook: dict[str, Any]) -> str:
    kinds = [kind for kind in (*hook.get("types", []), *hook.get("types_or", [])) if kind not in _ANY_TYPE]
    if not kinds:
        return ""
    suffixes = [_SUFFIXES.get(kind, re.escape(kind)) for kind in kinds]
    return rf"\.({'|'.join(suffixes)})$"


def _limited(linter: Linter, hook: dict[str, Any], config: dict[str, Any]) -> Linter:
    """Applies `files`, `exclude` and `pass_filenames`, of the hook and of the whole config."""
    wanted = [_scoped(source["files"]) for source in (config, hook) if source.get("files")]
    excluded = [_scoped(source["exclude"]) for source in (config, hook) if source.get("exclude")]
    skips = "|".join([linter.skips, *excluded, *(f"^(?!.*{pattern})" for pattern in wanted)])
    takes = linter.takes if hook.get("pass_filenames", True) else "nothing"
    return dataclasses.replace(linter, skips=re.compile(skips).pattern, takes=takes)


def _scoped(pattern: str) -> str:
    """Makes the pattern a group, so that a leading `(?x)` holds for it alone."""
    flags = re.match(r"\s*\(\?([imsx]+)\)", pattern)
    if not flags:
        return f"(?:{pattern})"
    end = "\n" if "x" in flags[1] else ""  # It ends a comment.
    return f"(?{flags[1]}:{pattern[flags.end() :]}{end})"
