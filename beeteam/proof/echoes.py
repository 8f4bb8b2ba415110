"""Tells what a failure says from the source code that its traceback echoes.

A traceback quotes the lines around the one that failed, and so shows the messages of assertions that never ran.
"""

from __future__ import annotations

import re

_PYTEST = r"""
    ^(?:\w+\ =\ .*\n)*              # the function's arguments
    (?:(?:\ {4}.*)?\n)*             # its source, down to the line that failed
    (?:(?P<failed>>\ {3}.*\n)(?:(?:\ {4}.*)?\n)* | )"""
_FRAMES = (
    # Python, also in an exception group or behind pytest's E
    r'^(?P<margin>(?:E| +\|)? +)File ".+", line \d+.*\n(?P<source>(?:(?P=margin) .*\n)+)',
    # pytest's short tracebacks, and its report of a missing fixture
    r"^(?:\S+:\d+: in \S+|file \S+, line \d+)\n(?P<source>(?:  .*\n)+)",
    # Python's warnings
    r"^ *\S+:\d+: \w*Warning: .*\n(?P<source>  .*\n)",
    # Node, javac and clang: a place, a line of source, and a caret under it
    r"^(?=.*:\d).*\n(?P<source>.*\n[# \t]*~*\^[~^]*\n)",
    # npm and tox print the command that they are about to run.
    r"^> \S+(?: \S+)?\n(?P<source>> .*\n)",
    r"^\S+: commands\w*\[\d+\](?P<source>.*)",
)
# jest, vitest, rustc and gcc number the lines of source, and point at one from a line with no number.
_CODE_FRAME = re.compile(r"(?:^[ >]*(?:\d+ ?)?\|.*\n)+", re.M)
_POINTER = re.compile(r"^ *\|[ \t|_]*[\^~-]", re.M)
_NUMBERED = re.compile(r"^[ >]*\d+ ?\|.*\n", re.M)


def without_echoed_source(text: str) -> str:
    """Returns a command's output, or a test's failure, without the lines of source that it quotes."""
    said = re.sub(_PYTEST, _unless_pytest_source, f"{text}\n", flags=re.M | re.X)
    said = _CODE_FRAME.sub(_without_numbered_lines, said)
    for frame in _FRAMES:
        said = re.sub(frame, _without_source, said, flags=re.M)
    return said.removesuffix("\n")


def stands_in(text: str, wanted: str) -> bool:
    """Returns whether the text holds `wanted` outside echoed source."""
    return bool(wanted) and wanted in text and wanted in without_echoed_source(text)


def _unless_pytest_source(block: re.Match[str]) -> str:
    """The pattern takes any indented block, so that it is read only once. Only one with a `>` line is source."""
    return "" if block["failed"] else block[0]


def _without_numbered_lines(frame: re.Match[str]) -> str:
    if _POINTER.search(frame[0]):
        return _NUMBERED.sub("", frame[0])
    return frame[0]


def _without_source(frame: re.Match[str]) -> str:
    return frame.string[frame.start() : frame.start("source")]
