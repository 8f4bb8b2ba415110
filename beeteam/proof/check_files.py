"""Tells the files that belong to a check from the code that it tests."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

_CHECK_NAME = re.compile(r"(?<![a-z])(checks?|repro(duce|duction)?|verify)(?![a-z])")


def is_check_file(path: str) -> bool:
    """Returns whether the file is named as a check's script is, such as repro.py."""
    return bool(_CHECK_NAME.search(PurePosixPath(path).stem.lower()))


def mentions(text: str, path: str) -> bool:
    """Returns whether a command or a piece of code names the file, by its path or as a module."""
    return bool(re.search(rf"(?<!\w){re.escape(PurePosixPath(path).stem)}(?!\w)", text))


def steers(command: str, path: str, content: bytes) -> bool:
    """Returns whether the command names the file as its script or expected output, not as the program under test."""
    named = re.search(rf"(?<![\w/-])(\./)?{re.escape(path)}(?![\w/-])", command)
    return bool(named) and (is_check_file(path) or b"assert" in content or "expect" in path.lower())
