"""Rewrites an agent file's list of tools as the comma string, and changes nothing else."""

from __future__ import annotations

import json
import re
from pathlib import Path

import yaml

from beeteam.catalog.problems import Broken
from beeteam.catalog.syntax import frontmatter
from beeteam.catalog.syntax.frontmatter import Document
from beeteam.store import files

_BARE = re.compile(r"[A-Za-z](?:(?!: | #)[ -~])*(?<!:)")
_NEXT_KEY_OR_END = re.compile(rb"---|\w[\w-]*[ \t]*:")


def migrate(path: Path, *, dry_run: bool = False) -> bool:
    """Rewrites the file, and returns whether it needed that. A dry run leaves it as it is."""
    old = frontmatter.read_bytes(path)
    document = frontmatter.parse(path, old)
    key = next((key for key in document.fields if key.lower() == "tools"), "")
    names = document.fields[key] if key else None
    # The client reads an empty string as all tools, so an empty list has no other form.
    if not isinstance(names, list) or not frontmatter.as_list(names):
        return False
    new = _rewritten(document, key, old)
    if new is None:
        cause = "this list of tools cannot be rewritten with its meaning unchanged."
        raise Broken.at(path, document.line_of(key), cause, "Write it as one string with commas yourself.")
    if not dry_run:
        try:
            files.replace(path, new)
        except OSError as error:
            raise Broken.at(path, 1, f"it cannot be written ({error.strerror}).", "Check its folder's mode.") from None
    return True


def _rewritten(document: Document, key: str, old: bytes) -> bytes | None:
    """Returns the file's new content, or None if the rewrite would change what the file means."""
    if not all(isinstance(name, str) for name in document.fields[key]):
        return None
    joined = ", ".join(frontmatter.as_list(document.fields[key]))
    value = joined if _BARE.fullmatch(joined) else json.dumps(joined, ensure_ascii=False)
    lines = old.splitlines(keepends=True)
    first = document.line_of(key) - 1
    try:
        count, replacement = _replaced(lines[first:], value)
        new = b"".join([*lines[:first], replacement, *lines[first + count :]])
        after = frontmatter.parse(document.path, new)
    except (Broken, yaml.YAMLError, ValueError):
        return None
    if after.fields != {**document.fields, key: joined} or after.body != document.body:
        return None
    return new


def _replaced(lines: list[bytes], value: str) -> tuple[int, bytes]:
    """Returns how many lines the key and its list take, and their replacement. Comments and blank lines stay."""
    count = _lines_of_first_key(lines)
    texts = [line.decode("utf-8", "surrogateescape") for line in lines[:count]]
    start, ends = _extent(b"".join(lines[:count]).decode("utf-8", "replace"), texts)
    first_end = ends.get(0, 0)
    old_value = texts[0][start:first_end]
    gap = _leading_blanks(old_value) or " "
    kept = [texts[0][:start] + gap + value + texts[0][first_end:]]
    for number, text in enumerate(texts[1:], 1):
        if number not in ends:
            kept.append(text)
            continue
        rest = text[ends[number] :].lstrip(" \t")
        if rest.startswith("#"):
            kept.append(_leading_blanks(text) + rest)
    return count, "".join(kept).encode("utf-8", "surrogateescape")


def _lines_of_first_key(lines: list[bytes]) -> int:
    for number, line in enumerate(lines[1:], 1):
        if _NEXT_KEY_OR_END.match(line):
            return number
    return len(lines)


def _extent(source: str, lines: list[str]) -> tuple[int, dict[int, int]]:
    """Returns the column after the first key's colon, and for each line the column at which its YAML ends."""
    start = 0
    ends: dict[int, int] = {}
    for token in yaml.scan(source, yaml.SafeLoader):
        if isinstance(token, yaml.ValueToken) and not start:
            start = token.end_mark.column
        if isinstance(token, yaml.KeyToken) and start:
            break
        if token.end_mark.index > token.start_mark.index:
            for number in range(token.start_mark.line, token.end_mark.line):
                ends[number] = len(lines[number])
            ends[token.end_mark.line] = token.end_mark.column
    return start, ends


def _leading_blanks(text: str) -> str:
    return text.removesuffix(text.lstrip(" \t"))
