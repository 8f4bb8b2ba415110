"""Decides which files are listed and not read, and why."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from beeteam.errors import Refusal
from beeteam.repo.scope.comparison import Change, Comparison

_LOCK = re.compile(
    r".*(\.lock|\.lockb|\.lockfile|[.-]lock\.(json|ya?ml|hcl))"
    r"|go\.sum|go\.work\.sum|npm-shrinkwrap\.json|Package\.resolved|pylock(\..+)?\.toml"
)
_MINIFIED = re.compile(r".*([.-]min\.(m?js|css)|\.(m?js|css)\.map)")
_MINIFIED_LINE = 1000
_GENERATED = re.compile(
    r".*(_pb2(_grpc)?\.pyi?|\.pb(\.gw)?\.(go|cc|h)|_pb\.(js|d\.ts)|\.(g|freezed)\.dart|\.generated\.\w+)"
)
# A comment near the top, by the conventions of Go, protoc and most other generators.
_GENERATED_NOTICE = re.compile(
    rb"(?i)\s*(?:#|//|/?\*|--|<!--|;).*?"
    rb"(?:@generated\b|generated\b.*\bdo not (?:edit|modify)|do not edit\b.*generated)"
)
_NOTICE_LINES = 10
_VENDORED = {"vendor", "_vendor", "vendored", "third_party", "third-party", "node_modules", "bower_components", "Pods"}
_ATTRIBUTES = ("linguist-generated", "linguist-vendored")


def by_name(path: str) -> str:
    name = PurePosixPath(path).name
    return "lock file" if _LOCK.fullmatch(name) else "minified" if _MINIFIED.fullmatch(name) else ""


def by_content(path: str, start: bytes) -> str:
    """`start` is the file's first few thousand bytes."""
    if b"\0" in start:
        return "binary"
    long_lines = len(start) > _MINIFIED_LINE * (start.count(b"\n") + 1)
    return "minified" if long_lines and path.endswith((".js", ".mjs", ".css")) else ""


def among(comparison: Comparison, base: str, changes: Sequence[Change], exclude: Sequence[str]) -> dict[str, str]:
    """The reason for each changed file that gets no reader. A change cannot mark its own files: the base does that."""
    try:
        excluded = GitIgnoreSpec.from_lines(exclude)
    except ValueError as error:
        raise Refusal(f".bee/config.json: review.exclude takes gitignore patterns. {error}") from None
    attributes = comparison.attributes(base, [change.path for change in changes], _ATTRIBUTES)
    reasons = {
        change.path: "excluded" if excluded.match_file(change.path) else _by_path(change.path, attributes[change.path])
        for change in changes
    }
    rest = [change for change in changes if not reasons[change.path]]
    starts = comparison.beginnings([blob for change in rest for blob in (change.old_blob, change.blob)])
    for change in rest:
        sides = [starts[blob] for blob in (change.old_blob, change.blob) if blob]
        if sides:
            by_notice = all(map(_has_notice, sides)) and _marked(attributes[change.path], "generated") is None
            reasons[change.path] = by_content(change.path, sides[-1]) or ("generated" if by_notice else "")
    return {path: reason for path, reason in reasons.items() if reason}


def _by_path(path: str, attributes: dict[str, str]) -> str:
    if reason := by_name(path):
        return reason
    *folders, name = path.split("/")
    usual = {"generated": bool(_GENERATED.fullmatch(name)), "vendored": not _VENDORED.isdisjoint(folders)}
    for reason, guess in usual.items():
        marked = _marked(attributes, reason)
        if guess if marked is None else marked:
            return reason
    return ""


def _marked(attributes: dict[str, str], reason: str) -> bool | None:
    """None if .gitattributes says neither yes nor no."""
    value = attributes[f"linguist-{reason}"]
    return None if value == "unspecified" else value not in ("unset", "false")


def _has_notice(start: bytes) -> bool:
    return any(_GENERATED_NOTICE.match(row[:300]) for row in start.splitlines()[:_NOTICE_LINES])
