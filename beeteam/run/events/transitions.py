"""The changes to steps that several events share."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Collection

from beeteam.run.events.registry import release
from beeteam.run.progress_line import ProgressLine
from beeteam.run.state import Run, RunStep, StepState


def settle(
    run: Run, step: str, state: StepState, at: float, reason: str = "", line: str = "", stays: bool = False
) -> RunStep | None:
    """Ends a step and returns it. Returns None if it, or the run, has ended already."""
    progress = run.steps[step]
    if progress.settled or run.result:
        return None
    progress.state = state
    progress.reason = reason
    progress.ended = at
    run.endings += 1
    progress.order = run.endings
    is_routine_skip = state == "skipped" and (progress.step.action or progress.step.once)
    if not is_routine_skip:
        run.to_show.append(ProgressLine(f"{step} {state}: {line or reason}", step, "ended"))
    if stays and progress.worker in run.workers:
        run.workers[progress.worker].park()
    else:
        release(run, step)
    return progress


def reset(run: Run, progress: RunStep) -> None:
    """Makes a step wait to be done again."""
    progress.state = "waiting"
    progress.reason = ""
    progress.ended = 0
    progress.commit = run.head
    progress.retries = Counter()
    progress.objection_count = 0
    progress.objection = ""
    progress.approves = progress.takes_over = progress.unassigned = progress.recalled = False
    progress.awaits = set()
    progress.verdict = ""
    progress.outcomes = {}
    progress.feedback = {}
    progress.pid = 0


def reopen(run: Run, step: str) -> None:
    """Makes a step wait for a new worker, with a new copy."""
    progress = run.steps[step]
    release(run, step)
    if progress.worker in run.workers:
        progress.worker = run.free_name(progress.step.role)
    reset(run, progress)
    progress.copy = None


def send_back(run: Run, progress: RunStep, feedback: str, *, to_same_worker: bool) -> None:
    """Has a step done again in its copy: by its worker if that is allowed and it is still there, else by a new one."""
    step = progress.step
    worker = run.workers.get(progress.worker)
    copy = progress.copy
    progress.sent_back = feedback
    has_its_copy = copy or not step.copy
    if to_same_worker and worker and worker.state == "parked" and has_its_copy:
        reset(run, progress)
        progress.state = "running"
        worker.mail.append(f"{feedback}\n\nRead a file anew before you edit it. Then hand off again.")
    else:
        for child in run.children(step.id):
            reopen(run, child.step.id)
        reopen(run, step.id)
        progress.copy = copy
    reopen_later(run, step.id, all_of_them=False)


def reopen_later(run: Run, step: str, *, all_of_them: bool) -> None:
    """Reopens the steps that come after this one. Without `all_of_them`, those whose work still counts stay done."""
    later = run.descendants(step)
    for name in later:
        if run.children(name) and run.steps[name].step.each in (step, *later):
            _collapse(run, name)
    for name in later:
        progress = run.steps.get(name)
        if progress and progress.sweep:
            progress.sweep.question = ""
            progress.sweep.owes_answer = False
        if progress and (all_of_them or not _stays_done(progress)):
            reopen(run, name)


def _stays_done(progress: RunStep) -> bool:
    """The engine runs a challenger's sweep on the next patch itself, and asks the challenger again only if it must."""
    has_swept_a_patch = bool(progress.sweep and progress.sweep.seen)
    return progress.state == "done" and (progress.step.once or has_swept_a_patch)


def _collapse(run: Run, step: str) -> None:
    """Removes the steps that were made from a step with `each`, whose assignments are being made anew."""
    parent = run.steps[step]
    made = {child.step.id for child in run.children(step)}
    made |= {name for name, progress in run.steps.items() if progress.step.judges in made}
    for name in made:
        release(run, name)
        del run.steps[name]
        run.lead.tasks.pop(name, None)
    after = [name for name in parent.step.after if name not in made]
    run.steps[step] = RunStep(dataclasses.replace(parent.step, after=after), "")


def forget_claims(run: Run, steps: Collection[str]) -> None:
    """Drops those steps' patches, and their checks and sweeps with what they showed. The rest must be judged again."""
    dropped = [claim for claim in run.claims if claim.step in steps]
    run.claims = [claim for claim in run.claims if claim.step not in steps]
    for claim in dropped:
        run.refuted.discard(claim.finding)
        run.declined_gaps.pop(claim.finding or claim.step, None)
    for name in steps:
        progress = run.steps[name]
        progress.patch = ""
        progress.patches = []
        progress.sweep = None
        progress.findings = [id for id in progress.findings if all(claim.finding != id for claim in dropped)]
    for lane in {claim.lane for claim in dropped} | {run.steps[name].step.lane for name in steps}:
        run.claimed[lane] += 1
