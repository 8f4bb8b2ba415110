"""One command to run, with all that is needed to run it. It is data, so that a process in a sandbox can be given it."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from beeteam.proof import commands
from beeteam.proof.results import SuiteRun


@dataclass(frozen=True)
class Order:
    command: str
    cwd: str
    timeout: float
    env: dict[str, str] = field(default_factory=dict)  # added to the variables of the process that runs it
    names_tests: bool = True  # whether its test runners are made to report each test
    junit: str = ""  # a report that the command writes, which then gives all the results
    expect: str = ""  # text to look for in all of its output
    keep: int = commands.KEPT  # how many characters of its output are kept, if it names no tests


def carry_out(order: Order) -> SuiteRun:
    """Runs the command in this process's own sandbox, if it has one. Only the referee may decide to do so."""
    cwd = Path(order.cwd)
    if order.names_tests:
        from beeteam.proof.suite import run_suite  # It loads every runner and stack, and hooks import this file.

        return run_suite(order.command, cwd, order.timeout, env=order.env, junit=order.junit, expect=order.expect)
    ran = commands.run(order.command, cwd, order.timeout, env=order.env, look_for=order.expect, keep=order.keep)
    return SuiteRun(order.command, ran.code, ran.output, ran.seconds, found=ran.found)
