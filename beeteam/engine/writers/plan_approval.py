"""Plan approval: a role with permissionMode: plan writes nothing until its plan is approved."""

from __future__ import annotations

from beeteam.engine.transaction import LiveRun
from beeteam.run.events.steps import Added, Failed, Remarked
from beeteam.run.events.user import Show
from beeteam.run.events.workers import Mailed, Seen
from beeteam.run.events.writers import PlanMoved
from beeteam.run.flow.repeats import may_repeat
from beeteam.run.question import Question
from beeteam.run.recipe import Step
from beeteam.text import one_line, printable

APPROVE = "Approve"
REJECT = "Reject"
SKIP = "Skip the step"
_JUDGING = (
    "Approve or reject the plan below, before its worker may write. Check it against the task and the code: it should "
    "do what is asked, stay within its files, and say how it is tested. Reject it only for a reason that would change "
    "the result, and give each reason in `summary`."
)


def take(live: LiveRun, step: str, plan: str) -> None:
    """Parks the worker, and puts its plan before the user or a new judging step."""
    run = live.run
    progress = live.run.steps[step]
    if progress.plan == "submitted":
        return
    live.record(PlanMoved(step, "submitted"))
    live.record(Remarked(step, f"The plan submitted for this step:\n{plan}"))
    if progress.worker in run.workers:
        live.record(Seen(progress.worker, {"parked": True}))
    if run.settings.approve_plans:
        live.record(Show(f"The plan of {progress.worker}:\n{printable(plan)[:6000]}"))
        _ask(live, step, f"Approve the plan of {progress.worker}? {one_line(plan, 600)}", REJECT)
        return
    task = f"{progress.step.do}\n{progress.step.task}\n\nThe plan of {progress.worker}:\n{plan}".strip()
    name = f"{step}.approval{progress.repeats['plan'] + 1}"
    judge = Step(name, run.recipe.coordinator, _JUDGING, progress.step.after, judges=step, task=task)
    live.record(Added(judge))


def _ask(live: LiveRun, step: str, text: str, refusing_option: str) -> None:
    options = {APPROVE: "It may then write.", refusing_option: "To send it back with your reasons, type them instead."}
    live.ask(Question("plan", "Plan", text, options, step, live.run.steps[step].worker))


def decide(live: LiveRun, step: str, approved: bool, reasons: str, *, by_user: bool = False) -> None:
    """Approves the step's plan or sends it back. A plan that a judge has rejected too often is escalated."""
    progress = live.run.steps[step]
    if progress.plan != "submitted" or progress.settled:
        return
    if not (approved or by_user) and not may_repeat(progress, "plan"):
        rejections = progress.repeats["plan"] + 1
        times = {1: "once", 2: "twice", 3: "three times"}.get(rejections, f"{rejections} times")
        escalate(live, step, f"The plan of {progress.worker} was rejected {times}: {one_line(reasons, 500)}")
        return
    if approved:
        live.record(PlanMoved(step, "approved"))
        text = "Your plan is approved. Carry it out, then hand off your result, without `plan`."
    else:
        live.record(PlanMoved(step, ""))
        text = f"Your plan is rejected: {reasons}\nHand off a new `plan`."
    live.record(Remarked(step, text))
    if progress.state == "running":
        live.record(Mailed(progress.worker, text))


def escalate(live: LiveRun, step: str, trouble: str) -> None:
    """Leaves the plan to the user, or fails the step if no one can be asked."""
    if live.run.settings.can_ask:
        _ask(live, step, f"{trouble} What now?", SKIP)
    else:
        live.record(Failed(step, trouble))


def rescue_unjudged(live: LiveRun) -> None:
    """Escalates each plan whose judge has failed, since that judge has approved nothing."""
    run = live.run
    for step, progress in list(run.steps.items()):
        judge = run.steps.get(f"{step}.approval{progress.repeats['plan'] + 1}")
        asked = any(question.step == step for question in run.questions)
        awaits_judgement = progress.plan == "submitted" and not progress.settled
        if awaits_judgement and judge and judge.state == "failed" and not asked:
            escalate(live, step, f"No one judged the plan of {progress.worker}.")


def take_answer(live: LiveRun, question: Question, answer: str) -> None:
    """Acts on the user's answer about a plan. Free text rejects it, and gives the reasons."""
    if answer == SKIP:
        live.record(Failed(question.step, "its plan was not approved, and you skipped it"))
    else:
        reasons = answer
        if answer == REJECT:
            reasons = "the user gave no reason. Make it smaller and more exact."
        decide(live, question.step, answer == APPROVE, reasons, by_user=True)
