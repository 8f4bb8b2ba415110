"""Events of copies, claims, repeats and the steps that the engine runs."""

from __future__ import annotations

import dataclasses
from typing import NamedTuple

from beeteam.run import lanes, repeats
from beeteam.run.claims import Bug, Claim, ClientCommand, WorkCopy
from beeteam.run.events.registry import event, release
from beeteam.run.events.transitions import forget_claims, send_back, settle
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
        run.claims = [c for c in run.claims if c.step != self.step or c.finding or c.frozen] + self.claims
        run.declined_gaps.update(self.declined or {})
        progress.patch = self.patch
        progress.patches.append(Round(self.patch, run.lane_claims(progress.step.lane)))
        for sweep in run.lane_sweeps(progress.step.lane).values():
            sweep.disputes.update(self.disputed or {})
        if self.sweep:
            progress.sweep = progress.sweep or SweepProgress(self.sweep.sweep)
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
        steps = lanes.spread(
            [progress.step for progress in run.steps.values()], [b.id for b in self.bugs if not b.trouble]
        )
        before, run.steps = run.steps, {}
        for step in steps:
            if step.id in before:
                run.steps[step.id] = dataclasses.replace(before[step.id], step=step)
            else:
                run.add_step(step)
                if (pattern := step.id.removesuffix(f".{step.lane}")) in run.forced:
                    run.forced[step.id] = run.forced[pattern]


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
        told = "\n\n".join(filter(None, (sender.feedback.get(lane) or sender.feedback.get("") for sender in senders)))
        informers = [sender.step.id for sender in senders if sender.state == "done" and not sender.step.action]
        progress.repeats[str(self.number)] += 1
        progress.informed_by = list(dict.fromkeys([*progress.informed_by, *informers]))
        if told:
            told += f"\n\nRounds left, with this one: {repeats.rounds_left(run, progress) + 1}."
        run.to_show.append(f"{self.step} goes back, after {' and '.join(sender.step.id for sender in senders)}")
        send_back(run, progress, told, to_same_worker=bool(told) and not informers)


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
        progress.state, progress.started, progress.pid = "running", at, self.pid


@event("job_lost")
class JobLost(NamedTuple):
    """The process of an engine step has died. What it had run is stored, and is not run again."""

    step: str

    def apply(self, run: Run, at: float) -> None:
        progress = run.steps[self.step]
        progress.state, progress.pid, progress.crashes = "waiting", 0, progress.crashes + 1


@event("job_done")
class JobDone(NamedTuple):
    step: str
    summary: str
    outcomes: dict[str, str]
    feedback: dict[str, str]

    def apply(self, run: Run, at: float) -> None:
        if progress := settle(run, self.step, "done", at, self.summary):
            progress.outcomes, progress.feedback, progress.crashes = self.outcomes, self.feedback, 0


@event("claims_judged")
class ClaimsJudged(NamedTuple):
    lane: str
    upto: int
    refuted: list[str]
    cleared: list[str]  # reviews whose grave findings have all turned out to be refuted or older
    frozen: str = ""  # the step whose check of the bug is proved, and must go on passing

    def apply(self, run: Run, at: float) -> None:
        run.judged[self.lane] = max(run.judged[self.lane], self.upto)
        run.refuted.update(self.refuted)
        for name in self.cleared:
            run.steps[name].approves = True
        run.claims = [dataclasses.replace(c, frozen=True) if c.step == self.frozen else c for c in run.claims]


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
