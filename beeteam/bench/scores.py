"""The score of one arm on one real case."""

from __future__ import annotations

from dataclasses import dataclass, field

from beeteam.run.checks import Outcome


@dataclass(frozen=True)
class Fault:
    """A check that a patch fails."""

    title: str
    author: str
    command: str
    with_real_fix: Outcome  # If the real fix fails it too, the check may ask for more than the project wants.


@dataclass
class ArmScore:
    case: str
    kind: str
    half: str
    arm: str
    tokens: int | None
    price: float | None
    seconds: float | None
    note: str
    caught: int
    result: str  # what a team's report said of its own work, such as "proved"
    refuted: list[str] = field(default_factory=list)  # its claims whose check passes where it was said to fail
    # For a bug:
    has_patch: bool = False
    source_lines: int = 0
    hidden_passed: int = 0
    hidden: int = 0
    tests_lost: list[str] = field(default_factory=list)
    regressions: list[Fault] = field(default_factory=list)
    gaps: list[Fault] = field(default_factory=list)
    tampered: list[str] = field(default_factory=list)
    scripts: int = 0  # the checks that blind judges gave
    scripts_failed: int = 0
    votes: int = 0  # the blind judges that saw its patch
    votes_to_merge: int = 0
    # For a change:
    fault_cited: bool | None = None  # None where no fault is known
    fault_shown: bool | None = None  # by a check or a sweep, on the change and not with the real fix
    other_findings: int = 0
    other_grave: int = 0

    @property
    def broken(self) -> bool:
        return bool(self.tests_lost or self.regressions or self.gaps)
