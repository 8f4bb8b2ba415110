"""Reads a Markdown file with YAML frontmatter."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from beeteam.errors import Refusal

_FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?(.*)", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Document:
    path: Path
    fields: dict[str, Any]
    body: str


def read(path: Path) -> Document:
    match = _FRONTMATTER.match(path.read_text(encoding="utf-8-sig"))
    if not match:
        raise Refusal(f"{path}:1: there is no frontmatter between two lines of ---.")
    return Document(path, yaml.safe_load(match[1]), match[2].strip())
