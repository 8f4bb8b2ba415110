"""Finds the JUnit reports that one run of a command wrote, so that a report of an earlier run never counts."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from beeteam.proof.folders import walk
from beeteam.proof.runners import gradle
from beeteam.proof.runners.reporting import Reporting

_NEXTEST = "target/nextest/*/*.xml"  # `walk` leaves cargo's folder out.


@contextmanager
def watched(reporting: Reporting, pattern: str = "") -> Iterator[None]:
    """Sets `reporting.reports` to the XML files written meanwhile: those that match the pattern, if there is one."""
    before = _stamps(reporting.root, pattern)
    with gradle.made_to_rerun(before):
        yield
        after = _stamps(reporting.root, pattern)
    reporting.reports = sorted(path for path, stamp in after.items() if before.get(path) != stamp)
    reporting.older_reports = list(before)


def _stamps(root: Path, pattern: str) -> dict[Path, int]:
    stamps = {}
    paths = _matching(root, pattern) if pattern else _all_xml(root)
    for path in paths:
        with suppress(OSError):
            stamps[path] = path.stat().st_ctime_ns
    return stamps


def _all_xml(root: Path) -> Iterator[Path]:
    for folder, names in walk(root):
        yield from (folder / name for name in names if name.endswith(".xml"))
    yield from root.glob(_NEXTEST)


def _matching(root: Path, pattern: str) -> Iterator[Path]:
    for path in map(Path, glob.glob(os.path.join(glob.escape(str(root)), pattern), recursive=True)):
        if path.is_dir():
            yield from path.rglob("*.xml")
        else:
            yield path
