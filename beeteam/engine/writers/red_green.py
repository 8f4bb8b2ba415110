"""Red, then green: the engine itself sees the new tests fail, and later sees the same tests pass."""

from __future__ import annotations

import dataclasses
import re
import shutil
from collections import Counter

from beeteam.engine import changes
from beeteam.engine.handoffs.outcomes import WorkRejected
from beeteam.engine.referee import consent, gates, suites
from beeteam.engine.referee.running import Referee
from beeteam.engine.transaction import LiveRun
from beeteam.engine.writers import baseline, frozen, proofs
from beeteam.engine.writers.proofs import RedProof
from beeteam.errors import CannotRun
from beeteam.evidence.handoff import Handoff
from beeteam.guard.owned import owns
from beeteam.names import SUITE
from beeteam.proof import calls
from beeteam.proof.edited_tests import Edit
from beeteam.proof.red import dropped, red
from beeteam.proof.results import PASSED, SuiteRun
from beeteam.proof.test_files import changes_runner, declares_tests, is_test_file
from beeteam.proof.verdict import shortlist
from beeteam.run import ownership
from beeteam.run.events.writers import SeenRed
from beeteam.run.recipe import Gate
from beeteam.run.state import Run

RED = "The new tests, before the change"
GREEN = "The new tests, after it"
_WHOLE = "The whole suite with the new tests, after it"


def command_to_approve(live: LiveRun, step: str, handoff: Handoff) -> str | None:
    """Returns the worker's own test command, if the user can be asked about it and has not been."""
    if not (handoff.tests and live.run.steps[step].step.proof == "red" and live.run.settings.can_ask):
        return None
    command = handoff.tests.command
    if not command or command in live.run.declined or consent.allowed(live, command):
        return None
    return command


def see_red(live: LiveRun, step: str, handoff: Handoff) -> None:
    """Freezes the step's tests if they are red. Raises WorkRejected if they do not count."""
    earlier = proofs.by_step(live).get(step)
    command = _test_command(live, handoff, earlier)
    written = changes.by_step(live, step)
    if earlier and not live.run.owns(step):  # By now the project holds other writers' work too.
        written = [path for path in written if path in earlier.files or is_test_file(path)]
    if not any((live.base / path).is_file() for path in _without_output(live, written)):
        raise WorkRejected("No test file has changed. Write a test that fails for want of the change.")
    proof = RedProof(command, "", written)
    if earlier:
        proof = dataclasses.replace(earlier, command=command, files=written)
    _prove(live, proof, again=bool(earlier))
    _ask_once_about_lost_tests(live, step, proof, earlier)
    if not earlier and shutil.which("git"):
        proof.source = changes.snapshots_of(live.folder, live.base).take()
    _freeze(live, step, proof)


def _test_command(live: LiveRun, handoff: Handoff, earlier: RedProof | None) -> str:
    """Returns the worker's own command if that is allowed, and else the usual one."""
    if handoff.tests and handoff.tests.command and consent.allowed(live, handoff.tests.command):
        return handoff.tests.command
    usual = earlier.command if earlier else live.run.recipe.gates.get(SUITE, Gate()).run
    if not usual:
        raise WorkRejected(
            "tests.command: no approved command can run the tests. The user allows one with --allow-command."
        )
    return usual


def take_corrections(live: LiveRun) -> None:
    """Proves and freezes anew the frozen tests that the user has changed. Raises WorkRejected if they are not red."""
    changed = frozen.changed(live)
    for step, proof in proofs.by_step(live).items():
        corrected = [path for path in changed if path in proof.files]
        if not corrected:
            continue
        proof.corrected = sorted({*proof.corrected, *corrected})
        try:
            _prove(live, proof, again=True)
        except WorkRejected as reason:
            raise WorkRejected(
                f"{shortlist(corrected)} changed after it was seen to fail. No worker is traced to that, so it counts "
                "as the user's correction, and stays. But the tests no longer prove the change: say so in `dispute`, "
                f"and the test writer adds one that does. On the source as it was: {reason}"
            ) from None
        _freeze(live, step, proof)


def see_green(live: LiveRun) -> None:
    """Runs each command that has shown red tests. Raises WorkRejected if they do not count as passed."""
    all_proofs = list(proofs.by_step(live).values())
    for command in dict.fromkeys(proof.command for proof in all_proofs):
        gate = _gate(live, command)
        of_command = [proof for proof in all_proofs if proof.command == command]
        ran = gates.run(live, gate)
        before = must_hold(live, ran)
        known = {test.name for test in before.tests}
        before.tests.extend(test for proof in of_command for test in proof.passed if test.name not in known)
        red_names = [name for proof in of_command for name in proof.names]
        label = _WHOLE if gate == live.run.recipe.gates.get(SUITE) else GREEN
        result = gates.judge(
            live, label, gate, ran, before, red_names, _notes(live, of_command), rerun_before=baseline.second_run(live)
        )
        if not result.green:
            raise WorkRejected(f"The new tests still fail, or the suite does not hold: {gates.explained(result)}")


def must_hold(live: LiveRun, later: SuiteRun) -> SuiteRun:
    """Returns the baseline, without passes that `later` need not have: retired tests, and another command's."""
    before = baseline.stored(live, later) or SuiteRun(later.command, 0, "")
    if before.command != later.command:
        return SuiteRun(later.command, before.code, "", tests=[test for test in before.tests if test.outcome != PASSED])
    of_command = [proof for proof in proofs.by_step(live).values() if proof.command == later.command]
    retired = {name for proof in proofs.by_step(live).values() for name in proof.retired}
    counts = [
        before.unnamed_passes,
        *(proof.unnamed_passes for proof in of_command if proof.unnamed_passes is not None),
    ]
    kept = [test for test in before.tests if test.name not in retired]
    return dataclasses.replace(before, tests=kept, unnamed_passes=counts[-1])


def _gate(live: LiveRun, command: str) -> Gate:
    suite = live.run.recipe.gates.get(SUITE, Gate())
    if command == suite.run:
        return suite
    return Gate(run=command, timeout=suite.timeout, junit=suite.junit)


def _prove(live: LiveRun, proof: RedProof, *, again: bool) -> None:
    """Runs the tests on the source without the change, and fills in the proof. Raises WorkRejected if not red."""
    gate = _gate(live, proof.command)
    try:
        state = _without_the_change(live, proof, again)
    except CannotRun as why:
        edits = _edits(live, proof.files)
        proof.names = [path for path, edit in edits.items() if proof.names and declares_tests(path, edit.after)]
        proof.passed = []
        proof.notes = [f"The changed tests were not seen to fail. {why}"]
        return
    ran = gates.run(live, gate, state)
    proof.files = _without_output(live, proof.files)
    before = baseline.stored(live, ran)
    edits = _edits(live, proof.files)
    seen = red(
        before,
        ran,
        edits,
        may_come=lambda name: _may_come(live, name),
        rerun=lambda: gates.run(live, gate, state),
        runner_expected=any(call.runner for call in calls.calls(gate.run, live.base)),
    )
    result = suites.unjudged(ran)
    gates.keep(live.folder, RED, result.model_copy(update={"reason": seen.reason.partition("\n")[0]}))
    if seen.reason:
        raise WorkRejected(f"{seen.reason}\n{gates.explained(result)}")
    known = {test.name for test in before.tests} if before else set()
    proof.names = seen.names
    proof.notes = []
    new_passes = [test for test in ran.tests if test.outcome == PASSED and test.name not in known]
    proof.passed = [test for test in new_passes if any(map(test.is_in, edits))]
    proof.retired = [test.name for test in dropped(before, ran, edits)]
    all_loaded = not any(name in edits for name in seen.names)
    proof.unnamed_passes = None
    if all_loaded and before and before.unnamed_passes:
        proof.unnamed_passes = ran.unnamed_passes


def _without_the_change(live: LiveRun, proof: RedProof, again: bool) -> str:
    """Returns the state that has today's tests on the old source. Raises CannotRun if they cannot be run there."""
    if not again:
        return gates.WORKING_TREE
    if not proof.source:
        raise CannotRun("The source as it was before the change is not stored.")
    referee = Referee(live.folder, live.run)
    now = referee.snapshots.take()
    wanted = referee.snapshots.overlay(proof.source, now, [*proof.files, *suites.output_files(live.folder)])
    if wanted == now:
        return gates.WORKING_TREE
    with live.released(), referee.copy_of(wanted):
        return wanted


def _freeze(live: LiveRun, step: str, proof: RedProof) -> None:
    frozen.save(live, proof.files)
    proofs.save(live, step, proof)
    live.record(SeenRed([path for path in proof.files if (live.base / path).is_file()], proof.command))


def _edits(live: LiveRun, paths: list[str]) -> dict[str, Edit]:
    start = changes.start_of(live)
    snapshots = changes.snapshots_of(live.folder, live.base)
    edits = {}
    for path in paths:
        before = snapshots.read(start, path) if start else None
        after = b""
        if (live.base / path).is_file():
            after = (live.base / path).read_bytes()
        edits[path] = Edit((before or b"").decode("utf-8", "replace"), after.decode("utf-8", "replace"))
    return edits


def _without_output(live: LiveRun, paths: list[str]) -> list[str]:
    """A file that the suite itself writes is no test, unless it holds some, as after a formatter has run."""
    output = _edits(live, sorted(set(suites.output_files(live.folder)) & set(paths)))
    return [path for path in paths if path not in output or declares_tests(path, output[path].after)]


def _may_come(live: LiveRun, name: str) -> bool:
    """Says whether a later writer could create a module of that name: its task names it, or it owns the place."""
    places = [f"{top}{name.replace('.', '/')}{end}" for top in ("", "src/", "lib/") for end in (".py", "/__init__.py")]
    if any((live.base / place).exists() for place in places):  # It is there, and the test looks in the wrong place.
        return False
    run = live.run
    module = name.partition(".")[0]
    for task, patterns in _planned_work(run):
        if not patterns or re.search(rf"(?<!\w){re.escape(module)}(?!\w)", " ".join([task, *patterns])):
            return True
        if any(owns(ownership.compiled(patterns), place) for place in places):
            return True
    return False


def _planned_work(run: Run) -> list[tuple[str, list[str]]]:
    """Returns the task and the owned patterns of each writer that is to make the tests pass."""
    assignments = [assignment for progress in run.steps.values() for assignment in progress.assignments]
    planned = [(assignment["task"], assignment.get("owns", [])) for assignment in assignments]
    steps = [progress.step for progress in run.steps.values()]
    return planned + [(step.do, step.owns) for step in steps if step.proof == "green" and not step.each]


def _ask_once_about_lost_tests(live: LiveRun, step: str, proof: RedProof, earlier: RedProof | None) -> None:
    """Raises WorkRejected for tests that are gone, unless their file has as many new ones, as after a renaming."""
    new = [*proof.names, *(test.name for test in proof.passed)]
    gone = [name for name in proof.retired if not (earlier and name in earlier.retired)]
    files_with_fewer = Counter(map(_file_of, gone)) - Counter(map(_file_of, new))
    lost = [name for name in gone if _file_of(name) in files_with_fewer]
    if not lost:
        return
    objection = (
        f"These tests passed before, and are now gone or skipped: {shortlist(lost)}. "
        "Put them back. If the task does take their behaviour away, hand off again as it is."
    )
    if live.run.steps[step].objection != objection:
        raise WorkRejected(objection)


def _file_of(test_name: str) -> str:
    return test_name.partition("::")[0]


def _notes(live: LiveRun, red_proofs: list[RedProof]) -> list[str]:
    """Returns what a reader must know to trust the verdict."""
    notes = [note for proof in red_proofs for note in proof.notes]
    corrected = [path for proof in red_proofs for path in proof.corrected]
    if corrected:
        notes.append(
            f"Changed while frozen, by no worker that is known, and taken as your correction: {shortlist(corrected)}"
        )
    retired = [name for proof in red_proofs for name in proof.retired]
    if retired:
        notes.append(f"Passed before, and removed, renamed or skipped with the new tests: {shortlist(retired)}")
    edits = _edits(live, [path for path in changes.since_start(live) if path not in live.run.frozen][:200])
    settings = [path for path, edit in edits.items() if changes_runner(path, edit.before.encode(), edit.after.encode())]
    if settings:
        notes.append(f"The change also affects how tests are run: {shortlist(settings)}")
    return notes
