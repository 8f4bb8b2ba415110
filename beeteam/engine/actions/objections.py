"""Tells a solver of the faults that other steps' checks show in its patch."""

from __future__ import annotations

from collections.abc import Sequence

from beeteam.engine.actions.claim_proof import Tried
from beeteam.engine.actions.feedback import with_output
from beeteam.engine.handoffs.patch_text import shown_diff
from beeteam.evidence.handoff import Finding
from beeteam.repo.snapshots import Snapshots
from beeteam.run.claims import Claim
from beeteam.text import code_span, excerpt, fenced, one_line

_MAX_EXPLANATION = 1000  # characters
_MAX_TESTS = 2500  # characters


def describe(tried: Tried, finding: Finding | None) -> str:
    """Returns one fault as a paragraph: what its finder has said of it, and what its check does."""
    claim = tried.claim
    label = "Regression" if tried.kind == "regression" else "Gap"
    title = finding.title if finding else ""
    lines = [f"[{claim.finding}] {label}: {one_line(title, 300)}"]
    if finding and (finding.detail or finding.fix):
        explanation = one_line(f"{finding.detail} {finding.fix}", _MAX_EXPLANATION)
        lines += ["Its finder says, unchecked:", fenced(explanation)]
    lines.append(f"{code_span(claim.command)} {_what_it_does(tried)}.")
    if claim.files:
        lines[-1] += f" Its files, in which you may weaken no test: {', '.join(claim.files)}."
    return with_output("\n".join(lines), tried.after.output) + "\n\n"


def new_tests(snapshots: Snapshots, claims: Sequence[Claim]) -> str:
    """Returns the tests that those checks add as a paragraph, so that the solver need not look them up."""
    diffs = []
    for claim in claims:
        with_tests = snapshots.overlay(claim.against, claim.source, claim.files)
        diffs.append(shown_diff(snapshots, claim.against, with_tests))
    shown = "\n".join(dict.fromkeys(filter(None, diffs)))
    if not shown:
        return ""
    return f"The new tests:\n{fenced(excerpt(shown, _MAX_TESTS), 'diff')}\n\n"


def _what_it_does(tried: Tried) -> str:
    if tried.kind != "regression":
        return "still fails with the patch"
    if tried.after.code is None:
        return "ended without the patch, and runs past its time limit with it"
    if tried.after.code == 0 and not tried.after.failing:
        return "passed without the patch, and skips a test with it"
    return "passed without the patch, and fails with it"
