"""The commands and the files that the user has approved. Kept outside the repository, which cannot approve itself."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path

from beeteam.store import files

_VERSION = 1


def approved(root: Path, command: str) -> bool:
    """Returns whether the user has approved the command for this project."""
    path, record = _entry(root, command)
    try:
        return bool(files.read_json(path) == record)
    except (OSError, ValueError):
        return False


def approve(root: Path, command: str) -> None:
    """Stores that the user has approved the command for this project."""
    files.write_json(*_entry(root, command))


def approved_replacements(root: Path) -> list[str]:
    """Returns the fingerprints of the project's files that may replace built-in recipes and roles."""
    try:
        return list(files.read_json(_replacements_path(root))["fingerprints"])
    except (OSError, ValueError, LookupError, TypeError):
        return []


def approve_replacements(root: Path, fingerprints: list[str]) -> None:
    """Stores the fingerprints in place of the last ones, so that going back to older content needs approval."""
    record = {"version": _VERSION, "project": str(root.resolve()), "fingerprints": fingerprints}
    files.write_json(_replacements_path(root), record)


def _replacements_path(root: Path) -> str:
    return files.data_path("approvals", f"replacements-{hashlib.sha256(bytes(root.resolve())).hexdigest()}.json")


def _entry(root: Path, command: str) -> tuple[str, dict[str, object]]:
    """Returns the approval's path and record. Each has a file of its own, so that writers need no lock."""
    record = {"version": _VERSION, "project": str(root.resolve()), "command": command}
    name = hashlib.sha256(json.dumps(record).encode()).hexdigest()
    return files.data_path("approvals", f"{name}.json"), record


def prefixes(run_folder: Path) -> list[str]:
    """Returns the first words of the commands that are allowed in one run."""
    try:
        return list((files.read_json(_prefix_file(run_folder)) or {}).get("prefixes", []))
    except (OSError, ValueError):
        return []


def approve_prefixes(run_folder: Path, more: list[str]) -> None:
    """Allows the commands that start with these words too, for the rest of the run."""
    if more:
        files.write_json(_prefix_file(run_folder), {"version": _VERSION, "prefixes": [*prefixes(run_folder), *more]})


def _prefix_file(run_folder: Path) -> str:
    return files.data_path("approvals", f"prefixes-{hashlib.sha256(bytes(run_folder.resolve())).hexdigest()}.json")
