"""How often `bee-team prove` runs the suite and the change's own tests, for a fully tested change of ten parts.

Real pytest runs them. Each test file adds a mark to a file of its own whenever it is loaded.
"""

from __future__ import annotations

import json
import os
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import fixing
from desk import Desk
from lab import bills

from benchmarks.timing import Row

PARTS = 10
_SUITE = f"{shlex.quote(sys.executable)} -m pytest -q -p no:cacheprovider"


class Runs(NamedTuple):
    of_suite: int
    of_own_tests: int  # alone, and not as a part of the suite


def _write(desk: Desk, value: int, test: str, claim: str) -> None:
    """Has each part return the value, and adds a test that counts its runs."""
    source = "".join(f"def f{number}():\n    return {value}\n\n\n" for number in range(PARTS))
    (desk.project / "bills/many.py").write_text(source)
    imports = f"import bills.many as many\nopen({str(desk.root / test)!r}, 'a').write('x')"
    (desk.project / f"tests/test_{test}.py").write_text(fixing.unit_test(claim, test, imports))


def count_runs(desk: Desk) -> Runs:
    """Makes the change in the desk's project, which is the current folder, and proves it."""
    fixing.configure(desk, suite=_SUITE)
    _write(desk, 0, "old", "many")
    bills.git(desk.project, "add", "bills", "tests")
    bills.git(desk.project, "commit", "-m", "Add many")
    bills.git(desk.project, "branch", "-f", "main")
    _write(desk, 1, "own", f"all(getattr(many, f'f{{number}}')() for number in range({PARTS}))")
    proof = json.loads(desk.cli("prove", "--allow-command", _SUITE, "--format", "json").out)["proof"]
    assert (proof["state"], proof["untested"], proof["own_tests"]["parts"]) == ("proved", [], PARTS), proof
    old, own = (len((desk.root / test).read_text()) for test in ("old", "own"))
    return Runs(old, own - 1)  # One run of the suite has the change, and so its tests.


def rows() -> Iterator[Row]:
    here = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        desk = Desk(bills.copy_to(Path(folder).resolve() / "project").parent)
        with mock.patch.dict(os.environ, HOME=str(desk.home), CLAUDE_PLUGIN_DATA=str(desk.data)):
            os.chdir(desk.project)
            try:
                runs = count_runs(desk)
            finally:
                os.chdir(here)
    yield f"Proving a tested change of {PARTS} parts: runs of the suite", runs.of_suite, 2
    yield "  runs of the change's own tests", runs.of_own_tests, 12
