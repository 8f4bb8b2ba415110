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
    """A dismissed finding. `path` and `quote` are the code that it cited, by which it is known again."""

    id: str
    title: str = ""
    path: str = ""
    quote: str = ""
    why: str = ""


def read(root: Path) -> list[Dismissal]:
    """Returns the project's dismissals. Raises Refusal if the file is damaged."""
    try:
        return parse((root / PATH).read_bytes().decode("utf-8", "replace"))
    except FileNotFoundError:
        return []


def parse(text: str) -> list[Dismissal]:
    """Returns the dismissals in the file's text. Raises Refusal."""
    try:
        stored = json.loads(text.removeprefix("\ufeff").strip() or '{"dismissed": []}')
        if stored.get("format", _FORMAT) > _FORMAT:
            raise Refusal(f"{PATH} was written by a newer bee-team. Update the plugin to read it.")
        return [_dismissal(entry) for entry in stored["dismissed"]]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise Refusal(
            f'{PATH} cannot be read ({error}). Mend it or delete it. It should hold {{"dismissed": [{{"id": …}}]}}.'
        ) from None


def _dismissal(entry: dict[str, object]) -> Dismissal:
    name = str(entry["id"])
    optional = [str(entry.get(field) or "") for field in Dismissal._fields[1:]]
    return Dismissal(name, *optional)


def add(root: Path, dismissal: Dismissal) -> None:
    """Stores the dismissal, in place of any with the same id."""
    with files.Lock(root):
        _write(root, [*(entry for entry in read(root) if entry.id != dismissal.id), dismissal])


def remove(root: Path, name: str) -> None:
    """Takes back the dismissal with that id. Raises Refusal if there is none."""
    with files.Lock(root):
        entries = read(root)
        if all(entry.id != name for entry in entries):
            raise Refusal(f'"{name}" is not dismissed. See: {root / PATH}')
        _write(root, [entry for entry in entries if entry.id != name])


def _write(root: Path, entries: list[Dismissal]) -> None:
    stored = {"format": _FORMAT, "dismissed": [entry._asdict() for entry in sorted(entries)]}
    text = formatters.json_text(stored, formatters.indent_of(root))
    files.replace(root / PATH, f"{text}\n".encode("utf-8", "backslashreplace"))
