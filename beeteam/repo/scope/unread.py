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
    """Returns the kind of unread file that the name shows, or "" for a file to read."""
    name = PurePosixPath(path).name
    if _LOCK.fullmatch(name):
        return "lock file"
    if _MINIFIED.fullmatch(name):
        return "minified"
    return ""


def by_content(path: str, start: bytes) -> str:
    """Returns the kind of unread file that its first few thousand bytes show, or "" for a file to read."""
    if b"\0" in start:
        return "binary"
    long_lines = len(start) > _MINIFIED_LINE * (start.count(b"\n") + 1)
    if long_lines and path.endswith((".js", ".mjs", ".css")):
        return "minified"
    return ""


def among(comparison: Comparison, base: str, changes: Sequence[Change], exclude: Sequence[str]) -> dict[str, str]:
    """Returns the reason for each changed file that gets no reader. Only the base can mark a file, not the change."""
    try:
        excluded = GitIgnoreSpec.from_lines(exclude)
    except ValueError as error:
        raise Refusal(f".bee/config.json: review.exclude takes gitignore patterns. {error}") from None
    attributes = comparison.attributes(base, [change.path for change in changes], _ATTRIBUTES)
    reasons = {}
    for change in changes:
        if excluded.match_file(change.path):
            reasons[change.path] = "excluded"
        else:
            reasons[change.path] = _by_path(change.path, attributes[change.path])
    rest = [change for change in changes if not reasons[change.path]]
    starts = comparison.beginnings([blob for change in rest for blob in (change.old_blob, change.blob)])
    for change in rest:
        sides = [starts[blob] for blob in (change.old_blob, change.blob) if blob]
        if sides:
            reasons[change.path] = _by_sides(change.path, sides, attributes[change.path])
    return {path: reason for path, reason in reasons.items() if reason}


def _by_sides(path: str, sides: list[bytes], attributes: dict[str, str]) -> str:
    """Judges a file by how it starts before and after the change. A notice counts only if both sides have it."""
    reason = by_content(path, sides[-1])
    if not reason and all(map(_has_notice, sides)) and _marked(attributes, "generated") is None:
        return "generated"
    return reason


def _by_path(path: str, attributes: dict[str, str]) -> str:
    reason = by_name(path)
    if reason:
        return reason
    *folders, name = path.split("/")
    usual = {"generated": bool(_GENERATED.fullmatch(name)), "vendored": not _VENDORED.isdisjoint(folders)}
    for reason, guess in usual.items():
        marked = _marked(attributes, reason)
        if marked or (marked is None and guess):
            return reason
    return ""


def _marked(attributes: dict[str, str], reason: str) -> bool | None:
    """Returns whether .gitattributes gives the file that mark, or None if it says neither yes nor no."""
    value = attributes[f"linguist-{reason}"]
    if value == "unspecified":
        return None
    return value not in ("unset", "false")


def _has_notice(start: bytes) -> bool:
    return any(_GENERATED_NOTICE.match(row[:300]) for row in start.splitlines()[:_NOTICE_LINES])
