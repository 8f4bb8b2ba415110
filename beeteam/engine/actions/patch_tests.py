"""Adds the tests of checks to a patch, so that the user gets them with it."""

from __future__ import annotations

from collections.abc import Sequence

from beeteam.engine.referee import overlays
from beeteam.engine.referee.running import Referee
from beeteam.proof import check_files, layout
from beeteam.repo.snapshots import Conflict
from beeteam.run.claims import Claim


def versions(referee: Referee, patch: str, step: str, passing: Sequence[Claim], failing: Sequence[Claim]) -> list[str]:
    """Returns the patch with the tests that failed and now pass, and then with only those of its own step.

    Another step's file may also hold a test that still fails, which is no fault of the patch. So may the step's own, if
    the test of a gap that it has declined was added there. The last version has its tests of earlier rounds alone.
    """
    still_red = {(claim.source, path) for claim in failing for path in claim.files}
    whole = [claim for claim in passing if not any((claim.source, path) in still_red for path in claim.files)]
    of_its_step = [claim for claim in whole if claim.step == step]
    earlier = [claim for claim in of_its_step if claim.frozen] or of_its_step
    return list(dict.fromkeys(_with_tests(referee, patch, claims) for claims in (whole, of_its_step, earlier)))


def _with_tests(referee: Referee, patch: str, claims: Sequence[Claim]) -> str:
    """Two checks may have added to the same file, so each one's tests are merged in."""
    for claim in claims:
        beside_code = overlays.source_files(referee, claim)
        paths = _files_to_keep(referee, patch, claim)
        without, with_them = (
            overlays.with_tests(referee, patch, state, paths, beside_code) for state in (claim.against, claim.source)
        )
        try:
            patch = referee.snapshots.merge(without, patch, with_them)
        except Conflict:
            complete = [path for path in paths if _has_all_lines(referee, patch, with_them, path)]
            patch = referee.snapshots.overlay(with_them, patch, complete)
    return patch


def _has_all_lines(referee: Referee, ours: str, theirs: str, path: str) -> bool:
    """Says whether our file is theirs with lines added, as when a solver adds a test after a challenger's."""
    our_lines, their_lines = ((referee.snapshots.read(state, path) or b"").splitlines() for state in (ours, theirs))
    remaining = iter(our_lines)
    return bool(their_lines) and all(line in remaining for line in their_lines)


def _files_to_keep(referee: Referee, patch: str, claim: Claim) -> list[str]:
    """Returns a check's tests, and the data or the new modules that they or the patch use. Its scripts are left out."""
    snapshots = referee.snapshots
    tests = layout.tests_among(snapshots, claim.files, claim.against, claim.source)
    others = [path for path in claim.files if not (path in tests or check_files.is_check_file(path))]
    if not others:
        return tests
    texts = [snapshots.readable_diff(referee.subject(claim.lane).base, patch)]
    texts += [snapshots.read(claim.source, path) or b"" for path in tests]
    code = b"\n".join(texts).decode("utf-8", "replace")
    return tests + [path for path in others if check_files.mentions(code, path) and path not in claim.command]
