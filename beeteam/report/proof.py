"""What the engine found out by running checks, in the shape that a report keeps."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Optional

from pydantic import BaseModel, ConfigDict

from beeteam.evidence.handoff import Finding
from beeteam.proof.sweep.behaviour import Behaviour
from beeteam.report.change import OwnTests, Place
from beeteam.run.checks import Check, Kind, Outcome, Standing

State = Literal["proved", "reproduced", "unproved", "broken"]


class _Shape(BaseModel):
    model_config = ConfigDict(defer_build=True)


@dataclass(frozen=True)
class Counts:
    """How often a flaky check was run on one state of the project, and how often it showed its fault."""

    runs: int
    failures: int


@dataclass(frozen=True)
class CheckResult(Check):
    """One check, before and after the patch or the change."""

    id: str = ""  # its finding's; "" for a handoff's own check
    step: str = ""
    before: Outcome = "not run"
    after: Outcome = "not run"
    mended: bool = False  # It failed with an earlier patch.
    note: str = ""
    counts_before: Optional[Counts] = None
    counts_after: Optional[Counts] = None


class ChangedTest(_Shape):
    """Lines of an old test, beside those that take their place."""

    path: str
    line: int  # in the file as it was
    old: str
    new: str

    def as_diff(self) -> str:
        """Returns the old lines and then the new ones, each with its sign."""
        removed = [f"-{line}" for line in self.old.splitlines()]
        added = [f"+{line}" for line in self.new.splitlines()]
        return "\n".join(removed + added)


class FindingResult(_Shape):
    """What a finding's check showed. "mended" is a regression or a gap that a later round closed."""

    standing: Standing
    kind: Kind = ""
    check: Optional[CheckResult] = None
    finding: Optional[Finding] = None  # needed only if a later round has replaced the handoff that held it
    deferred: bool = False  # a gap that is left to a follow-up
    tests: Optional[str] = None  # for a follow-up of a fix: the path of a patch that adds its check's files


class SuiteResult(_Shape):
    """One run of the suite or of another gate, in a copy or in the user's working tree."""

    command: str
    green: Optional[bool] = None  # None where no verdict was given, as for a baseline
    reason: str = ""  # why it is not green
    flaky: list[str] = []
    lost: list[str] = []  # tests that had to pass and did not, and new failures
    removed: list[str] = []  # tests that passed, and that the change removes or renames
    not_covered: list[str] = []  # tests that pass in the project, but cannot in a copy
    summary: str = ""  # what green shows, as a clause
    caveats: list[str] = []  # sentences on what it does not show
    notes: list[str] = []  # such as that only the tests near the change were run
    code: Optional[int] = 0  # None if it hit its time limit
    output: str = ""  # its end
    passed: int = 0
    failing: list[str] = []
    failures: str = ""  # what the first of the lost tests say


class LintResult(_Shape):
    """What one of the project's formatters, linters or type checkers says of the patch."""

    command: str
    state: Literal["passed", "nothing new", "failed", "skipped"]  # "nothing new": it complained before, too
    complaints: list[str] = []  # the first of those that the patch adds
    reason: str = ""  # why it was skipped


class Rival(_Shape):
    """One of several patches for the same bug, against every check."""

    step: str
    chosen: bool = False
    checks: list[CheckResult] = []
    note: str = ""


class Objection(_Shape):
    """A proved fault that the patch still has."""

    id: str
    title: str = ""
    kind: Kind = "gap"
    reason: str = ""  # the solver's, for declining it


class OtherPatch(_Shape):
    """The patch of another round that holds too, which the user may take instead."""

    size: Literal["smaller", "wider"]
    about: str
    patch: Optional[str] = None  # the path of its file


class Bug(_Shape):
    """How far a run about several bugs got with one of them."""

    bug: str
    state: str
    cause: str = ""
    patch: Optional[str] = None
    note: str = ""


class Proof(_Shape):
    """What the engine has shown of a patch or a change, and what it has not."""

    state: State = "unproved"
    patch: Optional[str] = None  # the path of its file
    introduced_by: Optional[str] = None
    why: str = ""
    diff: str = ""  # decoded with surrogateescape, so that it gives back the very bytes
    checks: list[CheckResult] = []
    suites: list[SuiteResult] = []
    changed_tests: list[ChangedTest] = []
    removed_tests: list[str] = []  # by their old names, renamed ones too
    broken_tests: list[str] = []  # old tests that would not pass if the change had left them as they were
    lints: list[LintResult] = []
    rivals: list[Rival] = []
    other: Optional[OtherPatch] = None
    behaviour: Optional[Behaviour] = None  # None unless a sweep was shown to reach the change
    unswept: list[str] = []  # for each sweep that counts for nothing, why
    tried: list[str] = []  # by the challenger, in its own words
    open: list[Objection] = []
    declined: list[Objection] = []
    bisect_note: str = ""
    bugs: list[Bug] = []
    own_tests: Optional[OwnTests] = None  # of the user's own change
    untested: list[Place] = []  # its parts that can be taken back with no test failing
