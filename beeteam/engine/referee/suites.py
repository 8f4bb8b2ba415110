"""Runs the project's commands for a run, and keeps each result with its verdict for reviewers and the report."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Collection, Sequence

from beeteam.copies.pool import Copy
from beeteam.engine.referee import consent
from beeteam.engine.transaction import LiveRun
from beeteam.engine.writers import frozen
from beeteam.names import BASELINE
from beeteam.proof import verdict
from beeteam.proof.results import BROKEN, SuiteRun
from beeteam.proof.suite import run_suite
from beeteam.repo import tree
from beeteam.run import schedule
from beeteam.run.events.user import Say
from beeteam.run.recipe import Gate
from beeteam.text import fenced, one_line

SUITE = "tests"


def run(live: LiveRun, gate: Gate, copy: Copy | None = None) -> SuiteRun:
    """Runs the gate's command, in the project or in a copy of it, with the run unlocked."""
    if not consent.allowed(live, gate.run):
        return SuiteRun(gate.run, 126, "Not run: the user has not approved this command.")
    frozen.hide_old_copies(live.root)
    if copy:
        moved = re.sub(rf"{re.escape(str(live.base))}(?![\w.-])", lambda _: str(copy.path), gate.run)
        with live.released():
            ran = run_suite(moved, copy.path, gate.timeout, env=copy.env, junit=gate.junit)
        return dataclasses.replace(ran, command=gate.run)
    with live.released():
        stamps = tree.snapshot(live.base)
        ran = run_suite(gate.run, live.base, gate.timeout, junit=gate.junit)
        written = tree.changed(stamps, tree.snapshot(live.base))
    live.folder.save("suite-output", sorted({*output_files(live), *written}))
    return ran


def output_files(live: LiveRun) -> list[str]:
    """The files that have changed while the suite ran, such as its logs."""
    return list(live.folder.load("suite-output") or ())


def keep(live: LiveRun, label: str, ran: SuiteRun, **judgement: object) -> None:
    result: dict[str, object] = {"command": ran.command, "code": ran.code, "output": ran.output}
    result.update(failing=ran.failing, seconds=ran.seconds, passed=len(ran.passing) + ran.unnamed_passes, **judgement)
    live.folder.save("checks", {**(live.folder.load("checks") or {}), label: result})


def forget_verdicts(live: LiveRun) -> None:
    checks = live.folder.load("checks") or {}
    live.folder.save("checks", {label: result for label, result in checks.items() if result.get("green") is None})


def judge(
    live: LiveRun,
    label: str,
    gate: Gate,
    ran: SuiteRun,
    before: SuiteRun | None,
    red: Collection[str] = (),
    notes: Sequence[str] = (),
) -> str:
    """Stores the verdict on `ran`, and returns why it is not green."""
    found = verdict.green(before, ran, red=red, rerun=lambda: run(live, gate))
    keep(live, label, ran, green=found.green, reason=found.reason, flaky=found.flaky, notes=[*found.notes, *notes])
    if found.green:
        return ""
    failure = next((test for test in ran.tests if test.name in found.lost and test.message), None)
    # The end of the output may be all about old failures.
    detail = f"\n{fenced(failure.message[-1500:])}" if failure and found.excused else ""
    return f"{found.reason}{detail}\n{ending(ran)}"


def ending(ran: SuiteRun) -> str:
    outcome = "hit its time limit" if ran.code is None else f"exited with {ran.code}"
    return f"`{ran.command}` {outcome}. The end of its output:\n{fenced(ran.output[-2500:])}"


def take_baseline(live: LiveRun) -> None:
    """Before anything is written, learns which tests pass, and tells the user of a suite that can prove little."""
    state, suite = live.run, live.run.recipe.gates.get(SUITE)
    writers = [name for name, progress in state.steps.items() if state.writes(name) and not progress.step.copy]
    begun = any(state.steps[step].state not in ("waiting", "skipped") for step in writers)
    # A client shows nothing until its command has answered, so there the suite waits until a writer is due.
    due = [step for step in schedule.due(state) if step in writers or (writers and not state.session.id)]
    if suite and suite.run and due and not begun and BASELINE not in (live.folder.load("checks") or {}):
        ran = run(live, suite)
        live.folder.save("baseline", ran.dump())
        problem = trouble(ran)
        keep(live, BASELINE, ran, notes=[problem] if problem else [])
        if problem:
            live.record(Say(problem))


def trouble(ran: SuiteRun) -> str:
    """What the user should know of the suite before work begins, or ""."""
    suite = f"The suite, `{one_line(ran.command, 200)}`,"
    if ran.code is None:
        return f"{suite} hit its time limit before any change. Raise gate_seconds in .bee/config.json."
    if broken := [test.name for test in ran.tests if test.outcome == BROKEN]:
        return (
            f"{suite} cannot load {verdict.listed(broken)}, before any change. Nothing is proved about the tests there."
        )
    if ran.never_ran:
        return (
            f"{suite} fails before any change, and so never gets to `{one_line(ran.never_ran, 200)}`. "
            f"No work can pass until this is mended: {verdict.listed(ran.failing)}"
        )
    if ran.code and not ran.failing:
        last = one_line(ran.output.strip().rpartition("\n")[2], 200)
        return (
            f"{suite} exits with {ran.code} before any change, and names no failing test. "
            f"No work can pass until it exits with 0. It ends: {last}"
        )
    return ""


def baseline(live: LiveRun, later: SuiteRun) -> SuiteRun | None:
    """How the suite ran before any change, to compare `later` with."""
    if stored := live.folder.load("baseline"):
        return SuiteRun.load(stored)
    if not (old := (live.folder.load("checks") or {}).get(BASELINE)):
        return None
    # A run that 0.1.0 opened has only the names of failures, in each runner's own words.
    names = "\n".join(old["failing"])
    known = [test for test in later.tests if test.bad and re.search(rf"\b{re.escape(test.word or test.file)}\b", names)]
    return SuiteRun(old["command"], old["code"], old["output"], tests=known)
