"""`run: change` gives the user's own change the part of a proof that needs no model.

After a step in a copy, it takes the tests that this step's worker has added, and judges the change with them.
"""

from __future__ import annotations

from beeteam.engine.actions.change import verdicts
from beeteam.engine.actions.change.examining import Examination
from beeteam.engine.actions.change.sources import Sources, place_of
from beeteam.engine.actions.change.verdicts import ChangeVerdict
from beeteam.engine.actions.done import Done
from beeteam.engine.referee import losses, old_tests, other_suites, suites
from beeteam.engine.referee.running import Referee
from beeteam.engine.starting.project_gates import NO_SUITE
from beeteam.errors import CannotRun, CopyNotReady
from beeteam.proof import inline_tests, layout
from beeteam.proof.results import SuiteRun
from beeteam.report.change import OwnTests
from beeteam.report.proof import Proof
from beeteam.text import code_span, one_line


def run(referee: Referee) -> Done:
    """Judges the user's change by the suite and by its own tests, and stores the verdict."""
    change = referee.users_change()
    candidate = _with_workers_tests(referee, change.candidate)
    can_run_code = referee.run.may_run_code
    try:
        verdict = _judge(referee, Sources(referee, change.base, candidate))
    except CannotRun as why:
        verdict = ChangeVerdict(not_run=str(why))
        if isinstance(why, CopyNotReady):
            can_run_code = False
    saved = {verdicts.LATEST: verdict}
    if candidate == change.candidate:
        saved[verdicts.AS_GIVEN] = verdict
    else:
        verdict.with_tests = candidate
    outcome = "unrunnable"
    if can_run_code:
        outcome = verdicts.outcome(verdict)
    return Done(verdicts.summary(verdict), {"": outcome}, {"": verdicts.feedback(verdict)}, saved=saved)


def _judge(referee: Referee, sources: Sources) -> ChangeVerdict:
    referee = other_suites.added_to(referee, sources.base, sources.candidate)
    if referee.settings.suite is None:
        _require_copies(referee, sources)
        return ChangeVerdict(not_run=NO_SUITE, has_no_suite=True)
    _require_a_result(suites.run(referee, sources.base), suites.run(referee, sources.candidate))
    suite = losses.compare(referee, sources.base, sources.candidate)
    changed_tests = old_tests.changes(referee, sources.base, sources.candidate, broken=())
    proof = Proof(state="broken", suites=[suite], removed_tests=suite.removed, changed_tests=changed_tests)
    if not suite.green:
        return ChangeVerdict(proof=proof)
    parts = sources.parts()
    examination = Examination(referee, sources, suite.flaky)
    taken_back = examination.take_back_parts(parts)
    shown = examination.without_source()
    proof.own_tests = OwnTests(
        proving=shown.proving,
        either_way=shown.either_way,
        parts=len(parts),
        not_tried=list(map(place_of, taken_back.not_tried)),
    )
    proof.untested = list(map(place_of, taken_back.untested))
    proof.state = "proved" if shown.proving else "unproved"
    return ChangeVerdict(proof=proof)


def _require_copies(referee: Referee, sources: Sources) -> None:
    """With no suite, nothing else would show that a later worker's checks and sweep have nowhere to run."""
    if referee.run.may_run_code:
        for state in (sources.base, sources.candidate):
            with referee.copy_of(state):
                pass


def _require_a_result(before: SuiteRun, after: SuiteRun) -> None:
    """A suite that gets to no test, with the change or without it, says nothing about the change."""
    suite = f"The suite, {code_span(one_line(after.command, 200))},"
    if before.code is None:
        raise CannotRun(f"{suite} hits its time limit without the change. Raise gate_seconds in .bee/config.json.")
    if all(ran.code != 0 and not (ran.passing or ran.unnamed_passes) for ran in (before, after)):
        ending = one_line(after.output[-300:])
        raise CannotRun(f"{suite} passes no test, with the change or without it. It ends: {ending}")


def _with_workers_tests(referee: Referee, candidate: str) -> str:
    """Of a worker's patch, only the tests count. The source stays the user's."""
    snapshots = referee.snapshots
    run = referee.run
    for patch in filter(None, (run.steps[name].patch for name in run.ancestors(referee.step))):
        edited = snapshots.changed(referee.reviewed(), patch)
        tests = layout.tests_among(snapshots, edited, referee.reviewed(), patch)
        tests += [path for path in edited if _differs_only_in_tests(referee, patch, path)]
        candidate = snapshots.overlay(candidate, patch, tests)
    return candidate


def _differs_only_in_tests(referee: Referee, patch: str, path: str) -> bool:
    versions = (referee.snapshots.read(state, path) or b"" for state in (referee.reviewed(), patch))
    before, after = (content.decode("utf-8", "surrogateescape") for content in versions)
    return inline_tests.may_hold_tests(path) and inline_tests.have_same_code(path, before, after)
