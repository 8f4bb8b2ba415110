"""Red, then green: the engine itself sees the new tests fail, and later sees the same tests pass."""

from __future__ import annotations

from pathlib import Path

from beeteam.engine import changes, consent
from beeteam.engine.transaction import LiveRun
from beeteam.engine.writers import gates
from beeteam.evidence.handoff import Handoff
from beeteam.run.recipe import Gate
from beeteam.store import files

RED, GREEN = "The new tests, before the change", "The new tests, after it"
_NOT_RUN = (None, 126, 127)


def command_to_approve(live: LiveRun, step: str, handoff: Handoff) -> str:
    """The worker's own test command, if the user can be asked about it and has not been."""
    command = handoff.tests.command if handoff.tests and live.run.steps[step].step.proof == "red" else ""
    fresh = command and command not in live.run.declined and not consent.allowed(live, command)
    return command if fresh and live.run.settings.can_ask else ""


def see_red(live: LiveRun, step: str, handoff: Handoff) -> str:
    """Returns why the tests do not count."""
    suite = live.run.recipe.gates.get(gates.SUITE, Gate())
    own = handoff.tests.command if handoff.tests else ""
    command = own if own and consent.allowed(live, own) else suite.run
    if not command:
        return "tests.command: no approved command can run the tests. The user allows one with --allow-command."
    written = [path for path in changes.by_step(live, step) if (live.base / path).is_file()]
    if not written:
        return "No test file has changed. Write a test that fails for want of the change."
    ran = gates.run_command(live, RED, command, suite.timeout)
    if ran.code in _NOT_RUN:
        return f"The tests did not run: {gates.ending(ran)}"
    if not gates.newly_failing(live, ran):
        return f"No new test fails, so none would prove the change: {gates.ending(ran)}"
    for path in written:
        files.replace(_copy(live, path), (live.base / path).read_bytes())
    live.record("seen_red", files=written, command=command)
    return ""


def _copy(live: LiveRun, path: str) -> Path:
    return live.folder.path / "red" / path


def tampering(live: LiveRun) -> str:
    for path in live.run.frozen:
        now = live.base / path
        if not now.is_file() or now.read_bytes() != _copy(live, path).read_bytes():
            return (
                f"The test {path} was changed or removed after it was seen to fail, so it proves nothing. "
                f"Put it back from {_copy(live, path)}. If the test is wrong, hand off as blocked and say why."
            )
    return ""


def see_green(live: LiveRun) -> str:
    command, suite = live.run.test_command, live.run.recipe.gates.get(gates.SUITE, Gate())
    if not command:
        return ""
    label = "The whole suite with the new tests, after it" if command == suite.run else GREEN
    ran = gates.run_command(live, label, command, suite.timeout)
    return "" if gates.passes(live, ran) else f"The new tests still fail, or did not run: {gates.ending(ran)}"
