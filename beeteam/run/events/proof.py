"""Events of copies, claims, repeats and the steps that the engine runs."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from beeteam.run.claims import Bug, Claim, ClientCommand, WorkCopy
from beeteam.run.events.registry import event, release
from beeteam.run.events.transitions import forget_claims, send_back, settle
from beeteam.run.flow import lanes, repeats
from beeteam.run.progress_line import ProgressLine
from beeteam.run.state import Round, Run
from beeteam.run.stored import list_of, one
from beeteam.run.sweeps import SweepGiven, SweepProgress


@event("copy_made", copy=one(WorkCopy))
class CopyMade(NamedTuple):
    step: str
    copy: WorkCopy

    def apply(self, run: Run, at: float) -> None:
        run.steps[self.step].copy = self.copy


@event("claims_made", claims=list_of(Claim), sweep=one(SweepGiven))
class ClaimsMade(NamedTuple):
    """The checks and the patch of a handoff. Its check of the bug takes the place of any that is not frozen."""

    step: str
    claims: list[Claim]
    patch: str = ""
    declined: dict[str, str] | None = None
    sweep: SweepGiven | None = None
    disputed: dict[str, str] | None = None  # of other steps' sweeps

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        kept = [claim for claim in run.claims if claim.step != self.step or claim.finding or claim.frozen]
        run.claims = kept + self.claims
        run.declined_gaps.update(self.declined or {})
        progress.patch = self.patch
        progress.patches.append(Round(self.patch, run.lane_claims(progress.step.lane)))
        for sweep in run.lane_sweeps(progress.step.lane).values():
            sweep.disputes.update(self.disputed or {})
        if self.sweep:
            if progress.sweep is None:
                progress.sweep = SweepProgress(self.sweep.sweep)
            progress.sweep.take(self.sweep)
        for lane in {progress.step.lane, *(claim.lane for claim in self.claims)}:
            run.claimed[lane] += 1


@event("bugs_found", bugs=list_of(Bug))
class BugsFound(NamedTuple):
    """With several bugs, each gets a lane: its own step for each step that is `per_bug`."""

    bugs: list[Bug]

    def apply(self, run: Run, at: float) -> None:
        if len(self.bugs) == 1:
            run.bugs = {"": self.bugs[0]}
            return
        run.bugs = {bug.id: bug for bug in self.bugs}
        workable = [bug.id for bug in self.bugs if not bug.trouble]
        before = run.steps
        steps = lanes.spread([progress.step for progress in before.values()], workable)
        run.steps = {}
        for step in steps:
            if step.id in before:
                run.steps[step.id] = dataclasses.replace(before[step.id], step=step)
                continue
            run.add_step(step)
            id_in_recipe = step.id.removesuffix(f".{step.lane}")
            if id_in_recipe in run.forced:
                run.forced[step.id] = run.forced[id_in_recipe]


@event("rebased")
class Rebased(NamedTuple):
    """The bug's patch conflicts with the others', so it is to be made again on top of them.

    What a challenger found in the old patch is kept, since the new one may have the same faults.
    """

    lane: str
    base: str

    def apply(self, run: Run, at: float) -> None:
        run.bugs[self.lane] = dataclasses.replace(run.bugs[self.lane], base=self.base)
        steps = [name for name, progress in run.steps.items() if progress.step.lane == self.lane]
        forget_claims(run, [name for name in steps if not run.steps[name].step.blind])
        for name in steps:
            run.steps[name].copy = None
        for sweep in run.lane_sweeps(self.lane).values():
            sweep.seen = []


@event("repeated")
class Repeated(NamedTuple):
    """A later step sends this one's work back. Its worker goes on if it is still there and has all that it needs."""

    step: str
    number: int  # which of the step's repeats this is

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        senders = [run.steps[name] for name in progress.step.repeat[self.number].after]
        lane = progress.step.lane
        remarks = [sender.feedback.get(lane) or sender.feedback.get("") for sender in senders]
        feedback = "\n\n".join(filter(None, remarks))
        informers = [sender.step.id for sender in senders if sender.state == "done" and not sender.step.action]
        progress.repeats[str(self.number)] += 1
        progress.informed_by = list(dict.fromkeys([*progress.informed_by, *informers]))
        if feedback:
            feedback += f"\n\nRounds left, with this one: {repeats.rounds_left(run, progress) + 1}."
        text = f"{self.step} goes back, after {' and '.join(sender.step.id for sender in senders)}"
        run.to_show.append(ProgressLine(text, self.step, "sent back"))
        send_back(run, progress, feedback, to_same_worker=bool(feedback) and not informers)


@event("dismissed")
class Dismissed(NamedTuple):
    """No later step can send this one's work back any more."""

    step: str

    def apply(self, run: Run, at: float) -> None:
        release(run, self.step)


@event("job_started")
class JobStarted(NamedTuple):
    step: str
    pid: int

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        progress.state = "running"
        progress.started = at
        progress.pid = self.pid


@event("job_lost")
class JobLost(NamedTuple):
    """The process of an engine step has died. What it had run is stored, and is not run again."""

    step: str

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        progress.state = "waiting"
        progress.pid = 0
        progress.crashes = progress.crashes + 1


@event("job_done")
class JobDone(NamedTuple):
    step: str
    summary: str
    outcomes: dict[str, str]
    feedback: dict[str, str]

    def apply(self, run: Run, at: float) -> None:
        progress = settle(run, self.step, "done", at, self.summary)
        if progress:
            progress.outcomes = self.outcomes
            progress.feedback = self.feedback
            progress.crashes = 0


@event("claims_judged")
class ClaimsJudged(NamedTuple):
    lane: str
    upto: int
    refuted: list[str]
    cleared: list[str]  # reviews whose grave findings have all turned out to be refuted or older
    frozen: str = ""  # the step whose check of the bug is proved, and must go on passing
    regressing: Sequence[str] = ()  # the steps whose sweeps show a regression

    def apply(self, run: Run, at: float) -> None:
        run.judged[self.lane] = max(run.judged[self.lane], self.upto)
        run.refuted.update(self.refuted)
        for name in self.cleared:
            run.steps[name].approves = True
        for name, sweep in run.lane_sweeps(self.lane).items():
            sweep.shows_regression = name in self.regressing
        run.claims = [self._with_freeze(claim) for claim in run.claims]

    def _with_freeze(self, claim: Claim) -> Claim:
        if claim.step == self.frozen:
            return dataclasses.replace(claim, frozen=True)
        return claim


@event("command_wanted", command=one(ClientCommand))
class CommandWanted(NamedTuple):
    command: ClientCommand

    def apply(self, run: Run, at: float) -> None:
        run.client_commands[self.command.id] = self.command


@event("command_ran")
class CommandRan(NamedTuple):
    id: str

    def apply(self, run: Run, at: float) -> None:
        run.client_commands.pop(self.id, None)
