"""The findings that the user does not want to see again. The file can be committed, so that CI knows them too."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from beeteam.errors import Refusal
from beeteam.store import files, formatters

PATH = ".bee/dismissed.json"
_FORMAT = 1


class Dismissal(NamedTuple):
    """`path` and `quote` are the code that the finding cited, by which it is known again."""

    id: str
    title: str = ""
    path: str = ""
    quote: str = ""
    why: str = ""


def read(root: Path) -> list[Dismissal]:
    try:
        return parse((root / PATH).read_bytes().decode("utf-8", "replace"))
    except FileNotFoundError:
        return []


def parse(text: str) -> list[Dismissal]:
    try:
        stored = json.loads(text.removeprefix("\ufeff").strip() or '{"dismissed": []}')
        if stored.get("format", _FORMAT) > _FORMAT:
            raise Refusal(f"{PATH} was written by a newer bee-team. Update the plugin to read it.")
        return [
            Dismissal(str(entry["id"]), *(str(entry.get(name) or "") for name in Dismissal._fields[1:]))
            for entry in stored["dismissed"]
        ]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise Refusal(
            f'{PATH} cannot be read ({error}). Mend it or delete it. It should hold {{"dismissed": [{{"id": …}}]}}.'
        ) from None


def add(root: Path, dismissal: Dismissal) -> None:
    with files.Lock(root):
        _write(root, [*(entry for entry in read(root) if entry.id != dismissal.id), dismissal])


def remove(root: Path, name: str) -> None:
    with files.Lock(root):
        entries = read(root)
        if all(entry.id != name for entry in entries):
            raise Refusal(f'"{name}" is not dismissed. See: {root / PATH}')
        _write(root, [entry for entry in entries if entry.id != name])


def _write(root: Path, entries: list[Dismissal]) -> None:
    stored = {"format": _FORMAT, "dismissed": [entry._asdict() for entry in sorted(entries)]}
    text = formatters.json_text(stored, formatters.indent_of(root))
    files.replace(root / PATH, f"{text}\n".encode("utf-8", "backslashreplace"))
