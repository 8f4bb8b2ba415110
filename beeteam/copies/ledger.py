"""Tells what has happened in a folder since a moment, without reading any file."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path

# Each path under a folder, with the time at which its inode last changed, which no program can set. A folder has 0.
Ledger = dict[str, int]


def read(top: Path, skipped: Collection[str] = ()) -> Ledger:
    """Returns the ledger of all that lies under `top`, but for the files and folders of those names."""
    found: Ledger = {}
    pending = [""]
    while pending:
        under = pending.pop()
        for entry in os.scandir(top / under):
            if entry.name in skipped:
                continue
            if entry.is_dir(follow_symlinks=False):
                found[under + entry.name] = 0
                pending.append(f"{under}{entry.name}/")
            else:
                found[under + entry.name] = entry.stat(follow_symlinks=False).st_ctime_ns
    return found
