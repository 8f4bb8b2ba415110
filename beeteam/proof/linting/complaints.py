"""Tells the complaints that a patch adds from those that the project had, in the output of any linter."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

Source = Callable[[str], Sequence[str]]  # gives the lines of a file, or none if there is no such file

_PATH = r"(?P<path>[\w@.\[\]/+-][\w@.\[\]/+ -]*?\.[A-Za-z]\w*)"
# "a.py:3:1: text", "a.ts(3,1): text" and " --> a.rs:3:1", each perhaps after a label such as "vet: "
_PLACED = re.compile(rf"\s*(?P<arrow>--> )?(?:[\w -]+: )??{_PATH}(?::|\()(?P<line>\d+)(?:[:,]\d+)?\)?(?P<text>.*)")
# ESLint gives a file's name on a line of its own, and then "  3:1  error  text".
_HEADING = re.compile(_PATH)
_UNDER_HEADING = re.compile(r"\s+(?P<line>\d+):\d+\s+(?P<text>\S.*)")
_CODE_FRAME = re.compile(r"\s*>?\s*\d*\s*[|│]")
_LONGEST_LINE = 1000


class Complaint(NamedTuple):
    shown: str
    gist: str  # its words, without the numbers that move with the code
    path: str = ""
    line: int = 0


def read(output: str, changed: Collection[str]) -> list[Complaint]:
    """Returns each line that names a place in a file, or one of the changed files. Totals and advice are left out."""
    complaints = []
    heading = ""
    previous = ""
    for whole in output.splitlines():
        line = whole[:_LONGEST_LINE]
        if _CODE_FRAME.match(line) or not line.strip():
            continue
        placed = _PLACED.match(line)
        under_heading = _UNDER_HEADING.match(line)
        if under_heading and heading:
            shown = f"{heading}:{line.strip()}"
            complaints.append(_placed(shown, under_heading["text"], heading, under_heading["line"]))
        elif placed and placed["arrow"]:
            shown = f"{placed['path']}:{placed['line']}: {previous}"
            complaints.append(_placed(shown, previous, placed["path"], placed["line"]))
        elif placed:
            complaints.append(_placed(line.strip(), placed["text"], placed["path"], placed["line"]))
        elif " " not in line.strip() and _HEADING.fullmatch(line):
            heading = line
        elif any(path in line for path in changed):
            complaints.append(Complaint(line.strip(), _gist(line)))
        previous = line
    return complaints


def unplaced(output: str) -> list[Complaint]:
    """Returns every line as a complaint, for a linter that names no place."""
    return [Complaint(line.strip(), _gist(line)) for line in output.splitlines() if line.strip()]


def _placed(shown: str, text: str, path: str, line: str) -> Complaint:
    return Complaint(shown, _gist(text), posixpath.normpath(path), int(line))


def _gist(text: str) -> str:
    """Leaves out numbers, the plurals that follow them, and the rules that pad a line to one width."""
    return " ".join(re.sub(r"\b\d+(\.\d+)?(m?s)?\b|s\b|━", "", text).split())


def added(old: Sequence[Complaint], new: Sequence[Complaint], before: Source, after: Source) -> list[Complaint]:
    """Returns those of `new` that are not among `old`.

    An old one may have moved with its line, even to another file, or stand on a line that the patch has edited.
    """
    left = defaultdict(list)
    for complaint in old:
        left[complaint.gist, _code(complaint, before)].append(complaint)
    unmatched = []
    # Of two equal complaints, that in a file which had one is the old one.
    known = {complaint.path for complaint in old}
    for complaint in sorted(new, key=lambda complaint: complaint.path not in known):
        same = left[complaint.gist, _code(complaint, after)]
        if same:
            same.pop()
        else:
            unmatched.append(complaint)
    gone = [complaint for complaints in left.values() for complaint in complaints]
    fresh = []
    for complaint in unmatched:
        edited = next((earlier for earlier in gone if _became(earlier, complaint, before, after)), None)
        if edited:
            gone.remove(edited)
        else:
            fresh.append(complaint)
    return fresh


def _code(complaint: Complaint, source: Source) -> str:
    if not complaint.path:
        return ""
    line = "".join(source(complaint.path)[complaint.line - 1 : complaint.line])
    return "".join(line.split())


def _became(old: Complaint, new: Complaint, before: Source, after: Source) -> bool:
    if (old.gist, old.path) != (new.gist, new.path) or not old.path:
        return False
    changes = SequenceMatcher(None, before(old.path), after(new.path), autojunk=False).get_opcodes()
    return any(
        kind == "replace" and start < old.line <= end and new_start < new.line <= new_end
        for kind, start, end, new_start, new_end in changes
    )
