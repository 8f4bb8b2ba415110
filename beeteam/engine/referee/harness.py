"""Finds a change's edits to how the suite runs: the runner's config, and scripts that hold assertions."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from beeteam.engine.referee.running import Referee
from beeteam.proof import calls, check_files, layout
from beeteam.proof.parts import is_prose
from beeteam.proof.test_files import changes_runner
from beeteam.repo.snapshots import Snapshots


def edited(referee: Referee, base: str, changed: str) -> list[str]:
    """Returns the files that are no tests, and by which the change may have made the suite easier to pass."""
    return [*edited_config(referee.snapshots, base, changed), *_edited_scripts(referee, base, changed)]


def edited_config(snapshots: Snapshots, base: str, changed: str) -> list[str]:
    """Returns the files in which the change edits the runner's config.

    There are none if it adds or deletes a source file, since such a file may also list what is to be built.
    """
    config = []
    for path in _other_than_tests(snapshots, base, changed):
        before = snapshots.read(base, path)
        after = snapshots.read(changed, path)
        if changes_runner(path, before, after):
            config.append(path)
        elif before is None or after is None:
            return []
    return config


def _edited_scripts(referee: Referee, base: str, changed: str) -> list[str]:
    snapshots = referee.snapshots
    suite = referee.settings.suite
    assert suite
    paths = _other_than_tests(snapshots, base, changed)
    like_scripts = [path for path in paths if check_files.steers(path, path, snapshots.read(base, path) or b"")]
    if not like_scripts:
        return []
    with referee.pool.borrow(base) as copy:
        started = [path for call in calls.calls(suite.run, copy.path) for path in _may_start(call)]
        scripts = {os.path.relpath(path, copy.path) for path in started}
    return [path for path in like_scripts if path in scripts]


def _may_start(call: calls.Call) -> list[Path]:
    """A script is the program itself, or its interpreter's first argument that is no option."""
    words = [word for word in shlex.split(call.program) if not word.startswith("-")]
    return [call.folder / word for word in words[:2]]


def _other_than_tests(snapshots: Snapshots, base: str, changed: str) -> list[str]:
    paths = snapshots.changed(base, changed)
    return [path for path in paths if not (is_prose(path) or layout.is_test(snapshots, path, base, changed))]
