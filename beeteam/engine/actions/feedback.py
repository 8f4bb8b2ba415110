"""Tells a worker what its check did."""

from __future__ import annotations

import re

from beeteam.proof.trials import FAILURES_NEEDED, Trial
from beeteam.run.checks import Check, Outcome
from beeteam.text import code_span, excerpt, fenced

_SHOWN = 2500
# The marks of node, vitest and jest for a test that was not asked for. Such lines would crowd out the failure.
_SKIPPED_TEST = re.compile("^ *[\ufe63↓○] .*\n", re.MULTILINE)
_WORDS: dict[Outcome, str] = {
    "passes": "passes",
    "fails": "still fails",
    "fails otherwise": "fails, but does not print `expect` in the failure itself",
    "timed out": "hits its time limit",
    "flaky": "is flaky: its result changed between runs on the same code",
    "killed": "was killed each time, as when memory runs out",
    "not run": "could not be run",
}


def describe(check: Check, trial: Trial, where: str) -> str:
    """Returns a sentence on how the check did. `where` opens it, as in "With the patch"."""
    counts = ""
    if check.flaky:
        counts = f" ({trial.failures} of {trial.runs} runs failed)"
    return f"{where}, {code_span(check.command)} {_WORDS[trial.outcome]}{counts}."


def how_to_reproduce(check: Check, trial: Trial) -> str:
    """Says what to change in a check that did not show its bug."""
    if trial.outcome == "timed out":
        return "If the hang is the bug, give the check a `timeout` in seconds."
    if trial.outcome == "flaky" and check.flaky:
        return f"It must fail {FAILURES_NEEDED} times. Make it fail more often, as by a loop in the test."
    if trial.outcome == "flaky":
        return 'If the bug shows only now and then, give the check `"flaky": true`.'
    fault = "run past its `timeout` there"
    if check.expect:
        fault = f"fail there and print {code_span(check.expect)}"
    return f"It must {fault}. Only the files in `check.files` go with it."


def with_output(sentence: str, output: str) -> str:
    """Returns the sentence, followed by the output if there is any."""
    if not output.strip():
        return sentence
    shown = output
    if len(shown) > _SHOWN:
        shown = _SKIPPED_TEST.sub("", shown)
    return f"{sentence}\n{fenced(excerpt(shown.strip(), _SHOWN))}"
