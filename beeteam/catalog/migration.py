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


def migrate(path: Path, *, check: bool = False) -> bool:
    """Whether the file needed the change. With `check`, it is left as it is."""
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
    if not check:
        try:
            files.replace(path, new)
        except OSError as error:
            raise Broken.at(path, 1, f"it cannot be written ({error.strerror}).", "Check its folder's mode.") from None
    return True


def _rewritten(document: Document, key: str, old: bytes) -> bytes | None:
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
    return new if (after.fields, after.body) == ({**document.fields, key: joined}, document.body) else None


def _replaced(lines: list[bytes], value: str) -> tuple[int, bytes]:
    """How many lines the key and its list take, and what stands in for them. Comments and blank lines stay."""
    count = next((n for n, line in enumerate(lines) if n and re.match(rb"---|\w[\w-]*[ \t]*:", line)), len(lines))
    texts = [line.decode("utf-8", "surrogateescape") for line in lines[:count]]
    tokens = yaml.scan(b"".join(lines[:count]).decode("utf-8", "replace"), yaml.SafeLoader)
    ends: dict[int, int] = {}  # line: the column at which its YAML ends
    start = 0
    for token in tokens:
        if isinstance(token, yaml.ValueToken) and not start:
            start = token.end_mark.column
        if isinstance(token, yaml.KeyToken) and start:
            break
        if token.end_mark.index > token.start_mark.index:
            ends.update({line: len(texts[line]) for line in range(token.start_mark.line, token.end_mark.line)})
            ends[token.end_mark.line] = token.end_mark.column
    gap = re.match(r"[ \t]*", texts[0][start : ends.get(0, 0)])
    kept = [texts[0][:start] + ((gap and gap[0]) or " ") + value + texts[0][ends.get(0, 0) :]]
    for number, text in enumerate(texts[1:], 1):
        if number not in ends:
            kept.append(text)
        elif (comment := text[ends[number] :].lstrip(" \t")).startswith("#"):
            kept.append(text[: len(text) - len(text.lstrip())] + comment)
    return count, "".join(kept).encode("utf-8", "surrogateescape")
