"""`bee-team sweep`: gives a worker, in its copy, the comparison that the engine will make of its sweep."""

from __future__ import annotations

import shlex
import shutil
import tempfile
from argparse import Namespace
from pathlib import Path

from beeteam.engine.sweep_copies import Side, TwoCopies, folders_of
from beeteam.errors import Refusal
from beeteam.proof import orders
from beeteam.proof.recording import recorded
from beeteam.proof.sweep import lines, wording
from beeteam.proof.sweep.behaviour import Behaviour
from beeteam.proof.sweep.lines import Unusable
from beeteam.proof.sweep.printed import Printed, baseline_from, compared
from beeteam.repo import git
from beeteam.text import count

_EXPLAINED_KINDS = 3
_ERROR_LINES = 20


def sweep(options: Namespace) -> None:
    """Runs the sweep with and without the change, and prints how its lines differ."""
    copies = TwoCopies.around(Path.cwd())
    command = options.words[0] if len(options.words) == 1 else shlex.join(options.words)
    _share_new_files(copies)
    runs: list[Printed] = []

    def run_on(side: Side) -> Printed:
        runs.append(_run(command.replace(copies.changed.path, side.path), side))
        return runs[-1]

    try:
        baseline = baseline_from(lambda _: run_on(copies.base))
        print(_comparison_text(compared(baseline, run_on(copies.changed))))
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
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "lines")
        file.touch()
        ran = orders.carry_out(recorded(orders.Order(command, side.path, lines.MAX_SECONDS, side.env), file))
        return Printed(lines.without_copy(file.read_bytes(), folders_of(Path(side.path))), ran.code, ran.output)


def _comparison_text(behaviour: Behaviour) -> str:
    parts = [wording.counts(behaviour), *behaviour.notes, wording.listing(behaviour.judged("regression", "unjudged"))]
    for kinds in (behaviour.judged("fixed"), behaviour.judged("still wrong"), behaviour.unmended):
        parts.append(wording.listing(kinds[:_EXPLAINED_KINDS]))
        if len(kinds) > _EXPLAINED_KINDS:
            parts.append(f"And {count(len(kinds) - _EXPLAINED_KINDS, 'more kind')} like those.")
    if behaviour.judged("unjudged"):
        parts.append("In your handoff's `judged`, call each unexplained kind intended or a regression, by its id.")
    if not behaviour.changed:
        parts.append("No line differs. Unless the change is a refactoring, these inputs do not reach it.")
    return "\n".join(filter(None, parts))
