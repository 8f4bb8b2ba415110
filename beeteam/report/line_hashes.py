"""The fingerprint by which GitHub's code scanning knows a line, computed as its upload action does.

It is a polynomial hash of the 100 UTF-16 units from the line's start, less spaces and tabs. Equal ones are numbered.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterable
from functools import reduce

from beeteam.evidence.handoff import Finding

_WINDOW, _FACTOR, _END = 100, 37, "\uffff"


def line_hashes(findings: Iterable[Finding], read: Callable[[str], bytes | None]) -> dict[str, str]:
    """The fingerprint of each cited line that the reviewed revision has, by its citation's `where`."""
    found = {}
    for item in (item for finding in findings for item in finding.citations if not item.problem and not item.rev):
        if fingerprint := line_hash(read(item.path or "") or b"", item.line):
            found[item.where] = fingerprint
    return found


def line_hash(data: bytes, line: int) -> str:
    text = re.sub(r"[ \t]", "", re.sub(r"\r\n?", "\n", data.decode("utf-8", "replace"))) + _END
    starts = [0, *(match.end() for match in re.finditer("\n", text))][:line]
    if not data or not 0 < line <= len(starts):
        return ""
    windows = [text[start : start + _WINDOW].encode("utf-16-le")[: 2 * _WINDOW] for start in starts]
    units = struct.unpack(f"<{_WINDOW}H", windows[-1].ljust(2 * _WINDOW, b"\0"))
    return f"{reduce(lambda total, unit: (total * _FACTOR + unit) % 2**64, units, 0):x}:{windows.count(windows[-1])}"
