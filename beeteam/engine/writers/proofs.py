"""What the engine has seen of each step's red tests. It is stored beside the log, since it can be large."""

from __future__ import annotations

from dataclasses import dataclass, field

from beeteam.engine import changes
from beeteam.engine.transaction import LiveRun
from beeteam.proof.results import NamedResult
from beeteam.run.stored import dump, list_of, load, stored
from beeteam.store import upgrade


@stored(passed=list_of(NamedResult))
@dataclass
class RedProof:
    command: str
    source: str  # a snapshot of the project when the tests first failed; "" if there is none
    files: list[str]
    names: list[str] = field(default_factory=list)  # of the red tests
    passed: list[NamedResult] = field(default_factory=list)  # new tests that pass already, and must go on passing
    retired: list[str] = field(default_factory=list)  # tests that passed before, and that the step took away
    corrected: list[str] = field(default_factory=list)  # files that the user has changed since
    notes: list[str] = field(default_factory=list)
    unnamed_passes: int | None = None  # beside the red tests, where the runner only counts its passes


def by_step(live: LiveRun) -> dict[str, RedProof]:
    run, found = live.run, {step: load(RedProof, data) for step, data in (live.folder.load("red-proofs") or {}).items()}
    step = None if found else upgrade.step_with_bare_red_proof(run)
    if step:
        return {step: RedProof(run.test_command, changes.start_of(live) or "", run.frozen)}
    return found


def save(live: LiveRun, step: str, proof: RedProof) -> None:
    live.folder.save("red-proofs", dump({**by_step(live), step: proof}))
