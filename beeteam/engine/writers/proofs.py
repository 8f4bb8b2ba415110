"""What the engine has seen of each step's red tests. It is stored beside the log, since it can be large."""

from __future__ import annotations

from dataclasses import dataclass, field

from beeteam.engine import changes
from beeteam.engine.transaction import LiveRun
from beeteam.proof.results import Result
from beeteam.repo.git import git
from beeteam.run.stored import dump, list_of, load, stored


@stored(passed=list_of(Result))
@dataclass
class RedProof:
    command: str
    source: str  # a snapshot of the project when the tests first failed; "" if there is none
    files: list[str]
    names: list[str] = field(default_factory=list)  # of the red tests
    passed: list[Result] = field(default_factory=list)  # new tests that pass already, and must go on passing
    retired: list[str] = field(default_factory=list)  # tests that passed before, and that the step took away
    corrected: list[str] = field(default_factory=list)  # files that the user has changed since
    notes: list[str] = field(default_factory=list)
    unnamed_passes: int | None = None  # beside the red tests, where the runner only counts its passes


def by_step(live: LiveRun) -> dict[str, RedProof]:
    run, found = live.run, {step: load(RedProof, data) for step, data in (live.folder.load("red-proofs") or {}).items()}
    if run.test_command and not found:  # 0.1.0 stored only the command and the files.
        step = next(name for name, progress in run.steps.items() if progress.step.proof == "red")
        return {step: RedProof(run.test_command, start(live), run.frozen)}
    return found


def save(live: LiveRun, step: str, proof: RedProof) -> None:
    live.folder.save("red-proofs", dump({**by_step(live), step: proof}))


def start(live: LiveRun) -> str:
    """The snapshot of the project as the run found it, or "". 0.1.0 kept a tree in git, which may be pruned by now."""
    snapshot, tree = live.folder.load("start"), live.folder.load("checkpoint")
    if not snapshot and tree and git(live.base, "cat-file", "-e", tree) is not None:
        return changes.snapshots_of(live.folder, live.base).of_tree(tree)
    return str(snapshot or "")
