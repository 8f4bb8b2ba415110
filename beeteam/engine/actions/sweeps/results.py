"""What one step's sweep shows about a subject."""

from __future__ import annotations

from dataclasses import dataclass, field

from beeteam.engine.actions.sweeps import noticing
from beeteam.engine.referee.running import Referee
from beeteam.engine.referee.sweep_runs import SweepRuns
from beeteam.errors import CannotRun
from beeteam.proof.sweep import comparing
from beeteam.proof.sweep.behaviour import Behaviour, ChangeKind, with_calls
from beeteam.proof.sweep.lines import Unusable
from beeteam.run.subject import Subject
from beeteam.run.sweeps import SweepProgress


@dataclass
class SweepResult:
    step: str
    progress: SweepProgress
    subject: Subject
    runs: SweepRuns
    behaviour: Behaviour | None = None  # None if the sweep counts for nothing
    failure: CannotRun | Unusable | None = None  # why it does
    mended: list[ChangeKind] = field(default_factory=list)  # regressions of an earlier patch, which this one lacks

    def kinds(self, *judgements: str) -> list[ChangeKind]:
        """Returns the kinds that have one of these judgements."""
        if not self.behaviour:
            return []
        return [kind for kind in self.behaviour.kinds if kind.judgement in judgements]


def result_of(referee: Referee, step: str, progress: SweepProgress, subject: Subject) -> SweepResult:
    """Runs the sweep twice on the base and once on the candidate, and applies its author's judgements."""
    result = SweepResult(step, progress, subject, SweepRuns(referee, progress.sweep, subject.base))
    try:
        behaviour = result.runs.behaviour(subject.candidate)
        earlier = [patch for patch in progress.seen if patch != subject.candidate]
        behaviour.kinds += _of_mends(result.runs, earlier, subject.candidate)
        behaviour.kinds = with_calls(behaviour.kinds, progress.calls)
        result.mended = _mended(result.runs, progress, earlier, behaviour)
        result.behaviour = _if_reached(result.runs, behaviour, subject)
    except (CannotRun, Unusable) as why:
        result.failure = why
    return result


def _of_mends(runs: SweepRuns, earlier: list[str], patch: str) -> list[ChangeKind]:
    kinds = [
        kind
        for before in earlier
        for kind in comparing.compare_mend(runs.baseline, runs.lines_on(before), runs.lines_on(patch))
    ]
    return list({kind.id: kind for kind in kinds}.values())


def _mended(runs: SweepRuns, progress: SweepProgress, earlier: list[str], now: Behaviour) -> list[ChangeKind]:
    then = [kind for patch in earlier for kind in with_calls(runs.behaviour(patch).kinds, progress.calls)]
    left = {kind.id for kind in now.kinds}
    return [kind for kind in then if kind.judgement == "regression" and kind.id not in left]


def _if_reached(runs: SweepRuns, behaviour: Behaviour, subject: Subject) -> Behaviour:
    """A bug's patch must change a line. The user's change may be a refactoring, whose lines are then spoiled."""
    if behaviour.changed:
        return behaviour
    if runs.baseline.note:
        raise Unusable(f"it may have stopped before the inputs that differ. {runs.baseline.note}")
    if subject.is_users:
        reach = noticing.reach(runs, subject.candidate)
        if reach.is_shown:
            return behaviour.model_copy(update={"unreached": reach.unreached})
    raise Unusable("it prints the same with and without the change, and was not shown to reach it")
