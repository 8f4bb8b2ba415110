"""Lays the tests of one snapshot over the code of another."""

from __future__ import annotations

from collections.abc import Collection

from beeteam.engine.states import States
from beeteam.proof import inline_tests
from beeteam.proof.edited_tests import has_inline_tests, text_of
from beeteam.run.claims import Claim


def with_check(states: States, onto: str, claim: Claim) -> str:
    """Returns the snapshot with the check's files. Of a source file, only the tests are the check's."""
    return with_tests(states, onto, claim.source, claim.files, source_files(states, claim))


def source_files(states: States, claim: Claim) -> list[str]:
    """Returns those of the check's files that are the project's code, with the check's tests beside it."""
    snapshots = states.snapshots
    shared = [path for path in claim.files if has_inline_tests(snapshots, claim.source, path)]
    return [path for path in shared if snapshots.read(claim.against, path) is not None]


def with_tests(states: States, onto: str, source: str, paths: Collection[str], beside_code: Collection[str]) -> str:
    """Returns `onto` with the files as they are in `source`. Those that are `beside_code` keep their own code."""
    snapshots = states.snapshots
    whole = [path for path in paths if path not in beside_code]
    if whole:
        onto = snapshots.overlay(onto, source, whole)
    contents = {}
    for path in beside_code:
        code = text_of(snapshots, onto, path)
        laid = inline_tests.laid_over(path, code, text_of(snapshots, source, path))
        if code and laid != code:
            contents[path] = laid.encode("utf-8", "surrogateescape")
    if contents:
        return states.with_files(onto, contents)
    return onto
