"""What the engine has seen of each step's red tests. It is stored beside the log, since it can be large."""

from __future__ import annotations

from dataclasses import dataclass, field

from beeteam.engine import changes
from beeteam.engine.transaction import LiveRun
from beeteam.proof.results import NamedResult
from beeteam.run.stored import by_name, dump, list_of, stored
from beeteam.store import upgrade
from beeteam.store.side_files import SideFile


@stored(passed=list_of(NamedResult))
@dataclass
class RedProof:
    """What the engine saw when one step's new tests failed."""

    command: str
    source: str  # a snapshot of the project when the tests first failed; "" if there is none
    files: list[str]
    names: list[str] = field(default_factory=list)  # of the red tests
    passed: list[NamedResult] = field(default_factory=list)  # new tests that pass already, and must go on passing
    retired: list[str] = field(default_factory=list)  # tests that passed before, and that the step took away
    corrected: list[str] = field(default_factory=list)  # files that the user has changed since
    notes: list[str] = field(default_factory=list)
    unnamed_passes: int | None = None  # beside the red tests, where the runner only counts its passes


_RED_PROOFS: SideFile[dict[str, RedProof]] = SideFile("red-proofs", by_name(RedProof), dump)


def by_step(live: LiveRun) -> dict[str, RedProof]:
    """Returns the proof of each step whose tests were seen to fail."""
    proofs = _RED_PROOFS.read(live.folder)
    if proofs:
        return proofs
    step = upgrade.step_with_bare_red_proof(live.run)
    if step:
        return {step: RedProof(live.run.test_command, changes.start_of(live) or "", live.run.frozen)}
    return {}


def save(live: LiveRun, step: str, proof: RedProof) -> None:
    """Stores the step's proof, in place of any earlier one."""
    _RED_PROOFS.write(live.folder, {**by_step(live), step: proof})
