"""Keeps what we write in `.bee` from failing the project's format check."""

from __future__ import annotations

import json
import re
from pathlib import Path

from beeteam.store import files

# These two enter folders that only a nested .gitignore names. Each obeys the settings nearest to a file.
_PRETTIER = b'{ "requirePragma": true, "parser": "markdown" }\n'  # Its JSON parser would ask for no pragma.
_BIOME = b'{ "root": false, "files": { "includes": ["!**"] } }\n'
_WIDTH = 80
_INDENT = re.compile(r'^[ \t]+(?=")', re.MULTILINE)
_LIST_OF_TEXTS = re.compile(r'^(.*\[)\n((?:[ \t]*".*",?\n)+)[ \t]*(\],?)$', re.MULTILINE)


def keep_out(root: Path, folder: Path) -> None:
    """Has git and the project's formatters pass over a folder."""
    settings = {".gitignore": b"*\n", ".prettierrc": _PRETTIER}
    if _uses_biome(root):
        settings["biome.json"] = _BIOME
    for name, content in settings.items():
        if not (folder / name).exists():
            files.replace(folder / name, content)


def indent_of(root: Path, text: str = "") -> str:
    """Returns the indentation of a JSON text, or if it has none, that which the project's formatter gives JSON."""
    manifest = root / "package.json"
    indent = _INDENT.search(text)
    if not indent and manifest.is_file():
        indent = _INDENT.search(manifest.read_text("utf-8", "replace"))
    if indent:
        return indent[0]
    return "\t" if _uses_biome(root) else "  "


def json_text(value: object, indent: str, depth: int = 0) -> str:
    """Returns the value as formatters lay it out at that depth, which is with each short list on one line."""

    def joined(spread_list: re.Match[str]) -> str:
        line = spread_list[1] + " ".join(item.strip() for item in spread_list[2].split("\n") if item) + spread_list[3]
        return line if len(line.expandtabs(2)) <= _WIDTH else spread_list[0]

    spread = json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", "\n" + indent * depth)
    return _LIST_OF_TEXTS.sub(joined, spread)


def _uses_biome(root: Path) -> bool:
    """A package of a workspace has the settings of a folder above it."""
    return any((folder / name).exists() for folder in (root, *root.parents) for name in ("biome.json", "biome.jsonc"))
