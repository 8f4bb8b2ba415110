"""Decides whether a patch is proved: its check fails without it and passes with it, and the suite loses nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from beeteam.engine.referee import losses, trials
from beeteam.engine.referee.running import Referee
from beeteam.errors import CannotRun
from beeteam.proof import checks
from beeteam.proof.checks import Trial
from beeteam.proof.test_files import changes_runner, is_test_file
from beeteam.repo.snapshots import Conflict
from beeteam.report.proof import SuiteResult
from beeteam.run.claims import Claim
from beeteam.text import code_span, fenced

_SHOWN = 2500
_WORDS = {
    "passes": "passes",
    "fails": "still fails",
    "fails otherwise": "fails, but does not print `expect`",
    "timed out": "hits its time limit",
    "flaky": "is flaky: its result changed between runs on the same code",
    "not run": "could not be run",
}


@dataclass
class Candidate:
    """One step's patch, against the checks that reproduce the bug."""

    step: str
    patch: str
    trials: list[Trial] = field(default_factory=list)  # one for each of those checks
    why_not: str = ""  # why it is not proved, in a sentence
    shown: str = ""  # the output that shows it
    unrunnable: bool = False
    suite: SuiteResult | None = None
    with_tests: str = ""  # the patch as the suite met it, and as the user gets it

    @property
    def passed(self) -> int:
        return sum(trial.outcome == "passes" for trial in self.trials)


def describe(claim: Claim, trial: Trial, where: str) -> str:
    return f"{where}, {code_span(claim.command)} {_WORDS[trial.outcome]}."


def with_output(sentence: str, output: str) -> str:
    return f"{sentence}\n{fenced(output.strip()[-_SHOWN:])}" if output.strip() else sentence


def try_patch(referee: Referee, base: str, step: str, reproduced: Sequence[Claim]) -> Candidate:
    """A patch must pass every check of its own step. One whose step has none must pass some other step's."""
    candidate = Candidate(step, referee.run.steps[step].patch)
    candidate.trials = [trials.trial(referee, claim, candidate.patch) for claim in reproduced]
    pairs = list(zip(reproduced, candidate.trials))
    own = [(claim, trial) for claim, trial in pairs if claim.step == step and not claim.finding]
    needed = own or [(claim, trial) for claim, trial in pairs if trial.outcome == "passes"] or pairs
    for claim, trial in needed:
        if trial.outcome != "passes":
            frozen = " That check is frozen, with its files as they were when a patch first passed it." * claim.frozen
            candidate.why_not, candidate.shown = describe(claim, trial, "With the patch") + frozen, trial.output
        elif edited := passes_only_with(referee, base, candidate.patch, claim):
            candidate.why_not = (
                f"The check passes only because the patch edits {', '.join(edited)}, which belongs to the check or "
                "to the test runner. Mend the code itself, and list a check's own files in `check.files`. If that file "
                "is the program under test, run it from a test of your own, and give that test as the check."
            )
        if candidate.why_not:
            break
    return candidate


def passes_only_with(referee: Referee, base: str, patch: str, claim: Claim) -> list[str]:
    """The patch's edits of tests and of the runner's config, if the check does not pass without them."""
    read = referee.snapshots.read
    suspects = [
        path
        for path in referee.snapshots.changed(base, patch)
        if is_test_file(path)
        or changes_runner(path, read(base, path), read(patch, path))
        or checks.steers(claim.command, path, read(base, path) or b"")
    ]
    honest = referee.snapshots.overlay(patch, base, suspects) if suspects else patch
    return suspects if honest != patch and trials.trial(referee, claim, honest).outcome != "passes" else []


def with_tests(referee: Referee, patch: str, passing: Sequence[Claim]) -> str:
    """The patch, with those files of the checks that are tests. Two checks may have added to the same file."""
    snapshots = referee.snapshots
    for claim in passing:
        if tests := _files_to_keep(referee, patch, claim):
            try:
                patch = snapshots.merge(claim.against, patch, snapshots.overlay(claim.against, claim.source, tests))
            except Conflict:
                patch = snapshots.overlay(patch, claim.source, tests)
    return patch


def _files_to_keep(referee: Referee, patch: str, claim: Claim) -> list[str]:
    """A check's tests, and the data or the new modules that they or the patch use. Its scripts are left out."""
    snapshots = referee.snapshots
    tests = [path for path in claim.files if is_test_file(path)]
    others = [path for path in claim.files if not checks.is_check_file(path)]
    if not others:
        return tests
    texts = [snapshots.readable_diff(referee.subject(claim.lane).base, patch)]
    texts += [snapshots.read(claim.source, path) or b"" for path in tests]
    code = b"\n".join(texts).decode("utf-8", "replace")
    return tests + [path for path in others if checks.mentions(code, path) and path not in claim.command]


def try_suite(referee: Referee, base: str, candidate: Candidate, patched: str, red: Sequence[str]) -> None:
    """Tests that the patch edits without declaring them as a check's must also pass as they were."""
    snapshots = referee.snapshots
    candidate.with_tests, candidate.why_not = patched, ""
    if not referee.settings.suite:
        return
    undeclared = [p for p in snapshots.changed(base, candidate.patch) if is_test_file(p) and snapshots.read(base, p)]
    try:
        candidate.suite = losses.holds(referee, base, patched, red)
        if candidate.suite.green and undeclared:
            as_they_were = losses.holds(referee, base, snapshots.overlay(patched, base, undeclared), red)
            if not as_they_were.green:
                candidate.suite = as_they_were
                candidate.suite.reason += (
                    f" (with {', '.join(undeclared)} unchanged; a test that was wrong belongs in `check.files`)"
                )
    except CannotRun as why:
        candidate.why_not, candidate.unrunnable = str(why), True
        return
    if not candidate.suite.green:
        candidate.why_not = f"With the patch, the suite is not green: {candidate.suite.reason}"
        candidate.shown = candidate.suite.failures or candidate.suite.output
    elif edited := [
        p for p in snapshots.changed(base, patched) if is_test_file(p) and _loses_lines(referee, base, patched, p)
    ]:
        candidate.suite.notes.append(f"The patch changes or removes lines of existing tests: {', '.join(edited)}")


def _loses_lines(referee: Referee, base: str, patched: str, path: str) -> bool:
    before, after = (set((referee.snapshots.read(state, path) or b"").splitlines()) for state in (base, patched))
    return any(b"import" not in line for line in before - after)
