"""A run's life. Only this file starts, advances, cancels, resumes and closes one."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from beeteam.engine import effects, review_tip
from beeteam.engine.driver import Driver, Output, Witness
from beeteam.engine.effects import Effect
from beeteam.engine.referee import consent
from beeteam.engine.starting import announcement
from beeteam.engine.starting.request import Request
from beeteam.engine.supervision import budget, liveness, swarm
from beeteam.engine.transaction import LiveRun, changing
from beeteam.errors import Refusal
from beeteam.run import schedule
from beeteam.run.events import UNREADABLE
from beeteam.run.events.course import (
    BackOffEnded,
    Cancelled,
    Closed,
    Configured,
    Damaged,
    Finished,
    Paused,
    Restarted,
    Resumed,
    SessionChanged,
)
from beeteam.run.events.user import Announced, AskLater, Say, Shown
from beeteam.run.events.workers import Ended, ProbeJudged, SpawnLost
from beeteam.run.session import Session
from beeteam.run.state import Run
from beeteam.store import files, runs, upgrade
from beeteam.store.runs import RunFolder

if TYPE_CHECKING:
    from beeteam.engine.starting.opening import Proposal

# Most hooks neither start nor end a run. What only those two need is slow to load, and is imported where it is used.


def start(proposal: Proposal, session: Session) -> RunFolder:
    """Opens a run, or refuses. No step starts until the user has answered the questions about it."""
    from beeteam.engine.finishing import freeing
    from beeteam.engine.starting import opening, permission

    permission.withdraw_if_unconfined(proposal.root, session)
    questions = opening.questions(proposal, session)
    cancel_unreadable(proposal.root)
    for folder, run in runs.open_runs(proposal.root):
        if run.session.id == session.id and run.result:  # Its last turn was interrupted.
            with changing(folder) as live:
                close(live)
    with files.Lock(runs.prepare(proposal.root)):
        if proposal.recipe.has_workers(proposal.forced):
            opening.refuse_second_run(proposal.root, session.id)
        freeing.before_run(proposal.root)
        folder = opening.store(proposal, session)
        with changing(folder) as live:
            budget.count_lead_from_now(live)
            opening.seed(live, proposal)
            for question in questions:
                live.ask(question)
    return folder


def drive(live: LiveRun, driver: Driver[Output]) -> Output:
    """Has the driver do what is due, and closes the run when nothing of it is left."""
    output = driver.carry_out(live, advance(live, driver))
    close_if_over(live, driver)
    return output


def advance(live: LiveRun, driver: Driver[object]) -> list[Effect]:
    """Does all that the engine can do by itself, and returns what it needs of the driver."""
    run = live.run
    if run.closed:
        return []
    announce(live)
    if 0 < run.retry_at <= live.now():
        live.record(BackOffEnded())
    if not run.paused:
        liveness.watch(live, driver)
    budget.enforce(live)
    _tend_writers(live)
    swarm.continue_peers(live)
    _tend_jobs_and_copies(live)
    _finish_if_settled(live, driver)
    if run.closing_questions and _has_said_all(run, driver):
        for question in reversed(run.closing_questions):  # The latest is about the result, and the others can wait.
            live.ask(question)
        live.record(AskLater(None))
    is_by_hand = not run.session.id
    if _fix_is_due(run) and (is_by_hand or _has_said_all(run, driver)):
        _start_fix(live)
    return effects.due(run)


def cancel(live: LiveRun, witness: Witness) -> None:
    """Fails the steps that are left and writes a partial report. The driver has yet to stop the workers."""
    live.record(Cancelled())
    try:
        _tend_jobs_and_copies(live)
        _finish_if_settled(live, witness)
    except (*UNREADABLE, runs.Unreadable):  # Some stored file is not as it was written, and only handoffs are needed.
        for path in live.folder.path.glob("*.json"):
            path.rename(f"{path}.damaged")
        live.record(Damaged("one of its stored files could not be used"))
        _tend_jobs_and_copies(live)
        _finish_if_settled(live, witness)


def abandon(live: LiveRun, witness: Witness) -> None:
    """Ends a run whose session has gone, and with it its workers."""
    for worker in schedule.present(live.run):
        live.record(Ended(worker.name))
    cancel(live, witness)
    close(live)


def cancel_unreadable(root: Path) -> list[str]:
    """Ends the open runs whose logs are gone or cannot be read, and returns a line about each."""
    lines = []
    for folder in runs.unreadable_open_runs(root):
        folder.marker.unlink(missing_ok=True)
        lines.append(f"Cancelled {folder.name}. Its log is gone or damaged, so it has no report.")
    return lines


def pause(live: LiveRun, reason: str, *, quietly: bool = False) -> None:
    """Pauses the run, so that no worker starts until it is resumed."""
    live.record(Paused(reason, quietly))


def resume(live: LiveRun, request: Request) -> None:
    """Goes on with a run, with the budget and the approvals that the request adds."""
    from beeteam.engine.handoffs.stored_handoffs import check_again
    from beeteam.engine.starting import proof_settings

    budget.raise_to(live, request.budget)
    consent.allow_for_run(live.folder.path, request)
    live.record(Resumed())
    proof_settings.follow_config(live)
    check_again(live)


def restart(live: LiveRun) -> None:
    """Puts a run that has its report under way again, so that a step can be redone."""
    others = [run for folder, run in runs.open_runs(live.root) if folder.name != live.run.name]
    if any(other.session.id == live.run.session.id for other in others):
        raise Refusal(f"Another run is open. Wait for its report, or cancel it, before {live.run.name} goes on.")
    live.record(Restarted())
    live.folder.report.unlink(missing_ok=True)
    budget.count_lead_from_now(live)


def move_to(live: LiveRun, session: Session, witness: Witness) -> None:
    """Hands the run to a session. Workers of another process died with it, or are out of this session's reach."""
    from beeteam.engine.starting import permission

    permission.withdraw_if_unconfined(live.root, session)
    run = live.run
    same_process = run.session.pid == session.pid
    was_away = run.state == "paused" or run.session.id != session.id
    live.record(SessionChanged(session))
    if was_away:
        budget.count_lead_from_now(live)
    for worker in schedule.present(run):
        if worker.kind == "unconfirmed":
            live.record(SpawnLost(worker.name))
        elif not same_process:
            live.record(Ended(worker.name))
    if run.probe and not same_process:
        live.record(ProbeJudged())
    liveness.replace_lost(live, witness)


def close_if_over(live: LiveRun, driver: Driver[object]) -> None:
    """Closes the run once its report is shown, its workers have gone, and no question is left."""
    run = live.run
    if not run.result or run.report_due or run.to_show:
        return
    has_more_to_do = run.to_say or run.closing_questions or run.questions or _fix_is_due(run)
    is_over = not has_more_to_do and _is_quiet(run, driver)
    if run.paused or is_over:
        close(live)


def close(live: LiveRun) -> None:
    """Closes the run, after which no hook acts on it, and frees its disk."""
    from beeteam.engine.finishing import freeing

    if not live.run.closed:
        live.record(Closed())
        freeing.after_run(live.folder, live.run)


def _fix_is_due(run: Run) -> bool:
    return bool(run.result) and not run.cancelled and "--fix" in run.settings.options


def _start_fix(live: LiveRun) -> None:
    """After a review with --fix, the same session goes on with the fix team."""
    from beeteam.catalog.recipes import load_recipe
    from beeteam.engine.finishing import concluding, next_steps
    from beeteam.engine.starting import opening

    run = live.run
    live.record(Configured({"options": {key: value for key, value in run.settings.options.items() if key != "--fix"}}))
    if not concluding.stored_report(live.folder).fixes:
        return
    try:
        next_steps.require_fixable(live)
        with live.released():
            recipe = load_recipe(live.root, "team:fix")
            request = next_steps.request_after(live)
            proposal = opening.propose(live.root, recipe, request, can_ask=run.settings.can_ask, here=live.base)
            folder = start(proposal, run.session)
            with changing(folder) as sequel:
                _tend_jobs_and_copies(sequel)
        live.record(Say(f"The findings go to the fix team, as {folder.name}."))
    except Refusal as refusal:
        live.record(Say(f"The findings were not handed to the fix team. {refusal}"))


def _is_quiet(run: Run, driver: Driver[object]) -> bool:
    """Says whether the run has its result, and no worker or loose end is left."""
    return bool(run.result) and not schedule.present(run) and not driver.has_loose_ends(run)


def _has_said_all(run: Run, driver: Driver[object]) -> bool:
    return _is_quiet(run, driver) and not (run.to_say or run.report_due)


def announce(live: LiveRun) -> None:
    """Tells the user once what the run will do, as soon as the questions about its start are answered."""
    run = live.run
    if run.announced or run.cancelled or any(not question.step for question in run.questions):
        return
    live.record(Announced())
    live.record(Say(announcement.first_line(run)))
    for notice in run.recipe.notices:
        live.record(Say(notice))


def _tend_writers(live: LiveRun) -> None:
    if live.run.recipe.may_write and not live.run.result:
        from beeteam.engine.writers import baseline, plan_approval, review_rounds

        plan_approval.rescue_unjudged(live)
        review_rounds.after_review(live)
        upgrade.hide_frozen_tests(live.root)
        baseline.take(live)


def _tend_jobs_and_copies(live: LiveRun) -> None:
    run = live.run
    if run.recipe.needs_snapshots:
        from beeteam.engine import jobs, sweep_copies, work_copies

        review_tip.follow_tip(live, online=False)
        jobs.tend(live)
        work_copies.provide(live)
        sweep_copies.tend(live)
        work_copies.clear_away(live)


def _finish_if_settled(live: LiveRun, witness: Witness) -> None:
    run = live.run
    review_tip.follow_tip(live, online=schedule.all_settled(run))
    if run.result or not schedule.all_settled(run):
        return
    from beeteam.engine.finishing import concluding, next_steps

    report = concluding.write_report(live, witness)
    never_began = run.cancelled and bool(run.session.id) and not run.announced
    live.record(Finished(report.result, report_due=not never_began))
    _tend_jobs_and_copies(live)
    if never_began:
        live.record(Shown())
        live.record(Say("Nothing was started."))
    elif not run.cancelled:
        next_steps.follow_report(live, report)
