"""The fingerprint by which GitHub's code scanning knows a line, computed as its upload action does.

It is a polynomial hash of the 100 UTF-16 units from the line's start, less spaces and tabs. Equal ones are numbered.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterable

from beeteam.evidence.handoff import Finding

_WINDOW = 100
_FACTOR = 37
_END = "\uffff"


def line_hashes(findings: Iterable[Finding], read: Callable[[str], bytes | None]) -> dict[str, str]:
    """Returns the fingerprint of each cited line that the reviewed revision has, by its citation's `where`."""
    citations = [item for finding in findings for item in finding.citations if not item.problem and not item.rev]
    by_place = {}
    for citation in citations:
        fingerprint = line_hash(read(citation.path or "") or b"", citation.line)
        if fingerprint:
            by_place[citation.where] = fingerprint
    return by_place


def line_hash(data: bytes, line: int) -> str:
    """Returns the fingerprint of a line of the file, or "" if the file has no such line."""
    text = re.sub(r"[ \t]", "", re.sub(r"\r\n?", "\n", data.decode("utf-8", "replace"))) + _END
    starts = [0, *(match.end() for match in re.finditer("\n", text))][:line]
    if not data or not 0 < line <= len(starts):
        return ""
    windows = [text[start : start + _WINDOW].encode("utf-16-le")[: 2 * _WINDOW] for start in starts]
    units = struct.unpack(f"<{_WINDOW}H", windows[-1].ljust(2 * _WINDOW, b"\0"))
    total = 0
    for unit in units:
        total = (total * _FACTOR + unit) % 2**64
    return f"{total:x}:{windows.count(windows[-1])}"
