"""Holds a change to the tests of each package that it touches, and not only to the suite found at the start."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from beeteam.engine.referee import suites
from beeteam.engine.referee.running import Referee
from beeteam.errors import CannotRun
from beeteam.names import SUITE
from beeteam.proof.manifests import packages
from beeteam.proof.manifests.packages import Package
from beeteam.run.recipe import Gate
from beeteam.store import approvals, config
from beeteam.text import code_span, one_line


def added_to(referee: Referee, base: str, changed: str) -> Referee:
    """Returns a referee whose suite also runs those packages' tests. Raises CannotRun if one's cannot be run."""
    if _is_users_choice(referee):
        return referee
    first = ""
    tested = set()
    if referee.settings.suite:
        first = referee.settings.suite.run
        tested = {test.file for test in suites.run(referee, base).tests}
    with _project_at(referee, changed) as root:
        others = packages.beyond(first, tested, root.resolve(), referee.snapshots.changed(base, changed))
    if not others:
        return referee
    for package in others:
        _require_permission(referee, package)
        _require_a_result(referee, package, base, changed)
    line = packages.joined(list(filter(None, [first, *(package.line for package in others)])))
    approvals.approve(referee.folder.path, line)  # Each of its parts is allowed.
    settings = dataclasses.replace(referee.settings, suite=_gate(referee, line))
    return Referee(referee.folder, referee.run, referee.step, settings)


@contextmanager
def _project_at(referee: Referee, changed: str) -> Iterator[Path]:
    """Gives a folder with the change's packages. A commit under review may have others than the working tree."""
    if referee.run.head and referee.run.may_run_code:
        with referee.pool.borrow(changed) as copy:
            yield copy.path
    else:
        yield referee.snapshots.root


def _is_users_choice(referee: Referee) -> bool:
    """A suite that the config, the recipe or a Makefile names is taken to be all that is to run."""
    if SUITE in config.load(referee.folder.root).teams.gates:
        return True
    suite = referee.settings.suite
    return suite is not None and (not suite.is_projects or suite.run.startswith("make "))


def _require_permission(referee: Referee, package: Package) -> None:
    if referee.allows(package.line):
        return
    try:
        referee.require_permission(package.command)
    except CannotRun as why:
        raise CannotRun(f"The change bears on the tests of {code_span(package.line)}. {why}") from None
    approvals.approve(referee.folder.path, package.line)


def _require_a_result(referee: Referee, package: Package, base: str, changed: str) -> None:
    """Beside another suite's old failure, one that never starts would go unnoticed."""
    for snapshot in (base, changed):
        ran = suites.run_approved(referee, _gate(referee, package.line), snapshot)
        if ran.code == 0 or ran.passing or ran.unnamed_passes:
            return
    raise CannotRun(
        f"The change bears on the tests of {code_span(package.line)}, and none passes, with the change or without it. "
        f'Install what they need, or name the suite as the "{SUITE}" gate. It ends: {one_line(ran.output[-300:])}'
    )


def _gate(referee: Referee, line: str) -> Gate:
    return Gate(run=line, timeout=referee.settings.check_seconds, is_projects=True)
