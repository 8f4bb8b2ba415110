"""`bee-team sweep`: gives a worker, in its copy, the comparison that the engine will make of its sweep."""

from __future__ import annotations

import shlex
import shutil
from argparse import Namespace
from pathlib import Path

from beeteam.engine.sweep_copies import Side, TwoCopies
from beeteam.engine.sweep_loans import LentSweep
from beeteam.errors import Refusal
from beeteam.proof import orders
from beeteam.proof.recording import record
from beeteam.proof.sweep import lines, wording
from beeteam.proof.sweep.behaviour import Behaviour, with_calls
from beeteam.proof.sweep.lines import Unusable
from beeteam.proof.sweep.printed import Printed, baseline_from, compared
from beeteam.repo import git

_ERROR_LINES = 20
_JUDGING = (
    "In your handoff's `judged`, call each unexplained kind intended or a regression, by its id. If one has both, "
    "call it intended, and give the sweep a property that only the bad lines break."
)


def sweep(options: Namespace) -> None:
    """Runs the sweep with and without the change, and prints how its lines differ."""
    command = options.words[0] if len(options.words) == 1 else shlex.join(options.words)
    lent = LentSweep.around(Path.cwd())
    runs: list[Printed] = []

    def run_on(side: Side, line: str) -> Printed:
        runs.append(_run(line, side))
        return runs[-1]

    try:
        if lent:
            behaviour = compared(lent.baseline(), run_on(Side(path=lent.path, env=lent.env), command))
            behaviour.kinds = with_calls(behaviour.kinds, lent.calls)
            print(_for_solver(behaviour))
        else:
            copies = TwoCopies.around(Path.cwd())
            _share_new_files(copies)
            on_base = command.replace(copies.changed.path, copies.base.path)
            baseline = baseline_from(lambda _: run_on(copies.base, on_base))
            print(_for_author(compared(baseline, run_on(copies.changed, command))))
    except Unusable as why:
        errors = runs[-1].errors.splitlines()[-_ERROR_LINES:]
        raise Refusal("\n".join([f"The sweep counts for nothing: {why}", *errors])) from None


def _share_new_files(copies: TwoCopies) -> None:
    """Copies the files that the worker has added into the base's copy, since the sweep is among them."""
    workdir = Path(copies.changed.path)
    for path in git.split(git.run(workdir, "ls-files", "-z", "--others", "--exclude-standard")):
        target = Path(copies.base.path, path)
        if path not in copies.paths and (workdir / path).is_file():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            shutil.copy(workdir / path, target)


def _run(command: str, side: Side) -> Printed:
    return record(orders.Order(command, side.path, lines.MAX_SECONDS, side.env), orders.carry_out)


def _what_is_not_right(behaviour: Behaviour) -> list[str]:
    unsound = wording.listing(behaviour.judged("regression", "unjudged"))
    return [wording.counts(behaviour), *behaviour.notes, unsound, wording.still_wrong(behaviour)]


def _for_solver(behaviour: Behaviour) -> str:
    parts = _what_is_not_right(behaviour)
    if behaviour.judged("regression"):
        parts.append("A regression sends your patch back. If what is left of one is right, dispute it.")
    return "\n".join(filter(None, parts))


def _for_author(behaviour: Behaviour) -> str:
    parts = [*_what_is_not_right(behaviour), wording.fixed(behaviour)]
    if behaviour.judged("unjudged"):
        parts.append(_JUDGING)
    if not behaviour.changed:
        parts.append("No line differs. Unless the change is a refactoring, these inputs do not reach it.")
    return "\n".join(filter(None, parts))
