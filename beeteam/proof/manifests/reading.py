"""Reads manifests as people save them."""

from __future__ import annotations

import json
from pathlib import Path


def text(path: Path) -> str:
    """Returns the file's text, or "" if there is no such file."""
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def field(path: Path, key: str) -> object:
    """Returns one value of a JSON manifest, or None."""
    manifest = json.loads(text(path) or "{}")
    return manifest.get(key) if isinstance(manifest, dict) else None


def section(path: Path, key: str) -> dict[str, object]:
    """Returns one object of a JSON manifest, which is empty if there is none."""
    value = field(path, key)
    return value if isinstance(value, dict) else {}
