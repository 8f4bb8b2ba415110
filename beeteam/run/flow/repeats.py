"""When, and how often, a step is done again."""

from __future__ import annotations

from beeteam.run.flow.conditions import judge
from beeteam.run.recipe import DEFAULT_REPEATS, Condition, Repeat
from beeteam.run.state import Run, RunStep


def may_repeat(progress: RunStep, cause: str) -> bool:
    """Returns whether the step may be done again for a built-in cause, whose bound its `repeat` may set."""
    bounds = (repeat.times for repeat in progress.step.repeat if repeat.cause == cause)
    return progress.repeats[cause] < next(bounds, DEFAULT_REPEATS[cause])


def holds(run: Run, progress: RunStep, when: Condition) -> tuple[bool, list[str]]:
    """Judges a condition as this step sees the run."""
    step = progress.step

    def outcome(name: str) -> list[str]:
        return run.steps[name].outcome(step.lane) if name in run.steps else []

    task = run.task
    if step.lane in run.bugs:
        task = run.bugs[step.lane].task
    return judge(when, task, run.flags_before(step.id), run.flags, outcome)


def _left(progress: RunStep) -> list[tuple[int, Repeat]]:
    """Returns the step's repeats that are not used up, each with its number."""
    numbered = enumerate(progress.step.repeat)
    return [
        (number, repeat) for number, repeat in numbered if repeat.after and progress.repeats[str(number)] < repeat.times
    ]


def due(run: Run, progress: RunStep) -> int | None:
    """Returns the number of the repeat that sends this finished step back now, if one does."""
    for number, repeat in _left(progress):
        senders = [run.steps[name] for name in repeat.after]
        has_news = any(sender.state != "skipped" and sender.order > progress.order for sender in senders)
        if not has_news or not all(sender.final for sender in senders):
            continue
        if not repeat.when:
            return number
        is_called_for, _ = holds(run, progress, repeat.when)
        if is_called_for:
            return number
    return None


def may_come_back(run: Run, progress: RunStep) -> bool:
    """Returns whether a step that has yet to end could send this one back."""
    senders = [name for _, repeat in _left(progress) for name in repeat.after]
    if progress.sweep and may_repeat(progress, "sweep"):
        later_checks = [name for name in run.descendants(progress.step.id) if run.steps[name].step.action == "checks"]
        senders += later_checks[:1]
    return any(not run.steps[name].final for name in senders)


def rounds_left(run: Run, progress: RunStep) -> int:
    """Returns how often the steps that judge this one's next handoff can still send it back."""
    return sum(
        repeat.times - progress.repeats[str(number)]
        for number, repeat in _left(progress)
        if any(progress.step.id in run.steps[name].step.after for name in repeat.after)
    )
