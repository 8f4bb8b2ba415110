"""The shape of a report. `building` fills it in, and `render` decides how it looks."""

from __future__ import annotations

from typing import Optional

from pydantic import BaseModel, model_validator

from beeteam.evidence.handoff import Finding, Hypothesis, Moment
from beeteam.report import findings as sorting
from beeteam.report.findings import Doubt as Doubt
from beeteam.report.proof import FindingResult, Proof, SuiteResult


class StepLine(BaseModel):
    """One step, as a report lists it."""

    id: str
    role: str
    worker: str
    state: str
    note: str
    after: list[str]
    started: float
    ended: float
    cut_short: bool


class Usage(BaseModel):
    """Measured tokens. Cache reads are kept apart, and count toward no budget."""

    budget: int
    tokens: int
    cached: int
    lead: int
    steps: dict[str, tuple[int, int]]


class MessageLine(BaseModel):
    sender: str
    to: str
    text: str


class Report(BaseModel):
    """All that a run's report says, as it is stored and as the JSON format gives it."""

    run: str
    recipe: str
    title: str
    task: str
    task_name: str
    result: str
    verdict: Optional[str]
    missing: list[str]
    summary: str
    root_cause: str
    repro: str
    cause_expected: bool
    fixes: list[Finding]
    follow_ups: list[Finding]
    unverified: list[Doubt]
    set_aside: list[Finding]
    recommendation: list[str]
    steps: list[StepLine]
    changes: dict[str, list[str]]
    usage: Usage
    subject: str
    document: str
    timeline: Optional[list[Moment]]  # None where the team makes none
    hypotheses: Optional[list[Hypothesis]]
    gates: dict[str, dict[str, str]]
    uncovered: dict[str, str]
    findings_expected: bool
    by_hand: bool  # There were no transcripts to check commands against.
    written: Optional[list[tuple[str, int, int]]] = None  # path, lines added, lines removed
    checks: dict[str, SuiteResult] = {}
    not_in_patch: dict[str, str] = {}  # files that changed in a worker's copy and were left out, each with the reason
    excerpts: dict[str, list[tuple[int, str]]] = {}  # numbered lines around each verified citation, by its `where`
    proof: Proof = Proof()
    proof_expected: bool = False  # The run set out to prove something, so the report opens with how far it got.
    results: dict[str, FindingResult] = {}  # by a finding's id
    refuted: list[Finding] = []
    mended: list[Finding] = []  # faults of the patch that a later round closed
    dropped: dict[str, str] = {}  # a finding's id: why the step that sums up left it out
    notes: list[str] = []  # the user's
    messages: list[MessageLine] = []  # from workers to the user
    unserved: list[MessageLine] = []  # to workers, none of whom read it and then handed off
    fixed: list[Finding] = []  # since the last review
    dismissed: list[Finding] = []
    prefix: str = ""  # the project's folder within its repository
    line_hashes: dict[str, str] = {}

    @model_validator(mode="after")
    def _every_finding_has_an_id(self) -> Report:
        """Gives ids to the findings of format 1, which stored none."""
        listed = [*self.findings, *self.set_aside, *(doubt.finding for doubt in self.unverified)]
        sorting.give_missing_ids(listed)
        return self

    @property
    def findings(self) -> list[Finding]:
        """Returns the findings that stand, in the order in which a report numbers them."""
        return [*self.fixes, *self.follow_ups]
