"""What a project calls itself."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from pathlib import Path


def project_name(project: Path) -> str:
    """The name in the first manifest that has one, else the folder's."""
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
        if header := re.match(r"\s*\[+\s*([^\]]*?)\s*\]", line):
            table = header[1]
        elif table in ("project", "tool.poetry", "package") and (
            key := re.match(r"""\s*name\s*=\s*(["'])(.*?)\1""", line)
        ):
            return key[2]
    return ""


def _from_go(text: str) -> str:
    module = re.search(r'^module\s+"?([^\s"]+)', text, re.MULTILINE)
    return re.sub(r"/v\d+$", "", module[1]).rpartition("/")[2] if module else ""


MANIFESTS: dict[str, Callable[[str], str]] = {
    "package.json": _from_json,
    "pyproject.toml": _from_toml,
    "Cargo.toml": _from_toml,
    "go.mod": _from_go,
    "composer.json": _from_json,
}
