"""What a project calls itself."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from pathlib import Path


def project_name(project: Path) -> str:
    """Returns the name in the first manifest that has one, else the folder's."""
    for manifest, read in MANIFESTS.items():
        try:
            name = _one_line(read((project / manifest).read_text(encoding="utf-8-sig")))
        except (OSError, ValueError):
            continue
        if name:
            return name
    return _one_line(project.resolve().name)


def _one_line(name: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in name).split())


def _from_json(text: str) -> str:
    manifest = json.loads(text)
    name = manifest.get("name") if isinstance(manifest, dict) else None
    return name if isinstance(name, str) else ""


def _from_toml(text: str) -> str:
    # Python 3.9 has no TOML parser, and one key does not justify a dependency.
    table = ""
    for line in text.splitlines():
        header = re.match(r"\s*\[+\s*([^\]]*?)\s*\]", line)
        key = re.match(r"""\s*name\s*=\s*(["'])(.*?)\1""", line)
        if header:
            table = header[1]
        elif key and table in ("project", "tool.poetry", "package"):
            return key[2]
    return ""


def _from_go(text: str) -> str:
    module = re.search(r'^module\s+"?([^\s"]+)', text, re.MULTILINE)
    if not module:
        return ""
    without_version = re.sub(r"/v\d+$", "", module[1])
    return without_version.rpartition("/")[2]


MANIFESTS: dict[str, Callable[[str], str]] = {
    "package.json": _from_json,
    "pyproject.toml": _from_toml,
    "Cargo.toml": _from_toml,
    "go.mod": _from_go,
    "composer.json": _from_json,
}
