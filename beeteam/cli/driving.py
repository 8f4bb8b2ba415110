"""The commands that move a run forward, with no client needed."""

from __future__ import annotations

import sys
from argparse import Namespace

from beeteam.claude import processes, resuming
from beeteam.claude.lead import actions, next_block
from beeteam.cli.selection import chosen_run, project_root
from beeteam.engine import opening, review_tip
from beeteam.engine.budget import parse_budget
from beeteam.engine.transaction import LiveRun, changing
from beeteam.errors import Refusal
from beeteam.evidence.block import MAX_BYTES
from beeteam.run import schedule
from beeteam.run.session import Session
from beeteam.run.state import Run


def _read_stdin(limit: int) -> str:
    """A little past the limit is enough to refuse the input, however long it is."""
    return sys.stdin.buffer.read(limit + 16).decode("utf-8-sig", "replace")


def _budget(options: Namespace) -> int:
    return 0 if options.budget is None else parse_budget(options.budget)


def start(options: Namespace) -> None:
    from beeteam.engine.cost import check_cost, expected_cost, settings_for
    from beeteam.engine.writers import gates
    from beeteam.store.config import ensure

    root = project_root()
    if sys.stdin.isatty() and not options.from_run:
        print("Type the task, then Ctrl-D:", file=sys.stderr)
    task = "" if sys.stdin.isatty() and options.from_run else _read_stdin(opening.MAX_TASK_BYTES)
    task = task.removesuffix("\n").removesuffix("\r")
    flags = {name: value for name, value in vars(options).items() if name in vars(opening.Request())}
    request = opening.Request(**{**flags, "task": task, "budget": _budget(options)})
    recipe = opening.prepare(root, options.recipe, request)
    config = ensure(root)
    cost = expected_cost(root, recipe, request, config)
    check_cost(root, cost, request, config, can_ask=False)
    gates.unapproved(root, recipe, request.allow_commands, can_ask=False)
    settings = settings_for(root, cost, request, config, can_ask=False)
    with changing(opening.open_run(root, recipe, request, Session(), settings)) as live:
        _wrap_up(live)
    told = [f"Started {live.run.name}.", *recipe.notices]
    print(actions.block([*next_block.due_actions(live.run), *map(actions.say, told)]))


def next_actions(options: Namespace) -> None:
    with changing(chosen_run(options)) as live:
        _wrap_up(live)
    if due := next_block.due_actions(live.run):
        print(actions.block(due))
    else:
        print(f"Nothing is due in {live.run.name}.", file=sys.stderr)


def brief(options: Namespace) -> None:
    from beeteam.engine.brief import write_brief

    folder = chosen_run(options)
    run = folder.read()
    _require_step(run, options.step, ("ready", "running", "done", "failed"))
    print(write_brief(folder, run, options.step), end="")


def submit(options: Namespace) -> None:
    from beeteam.engine import handoff

    reply = _read_stdin(MAX_BYTES)
    with changing(chosen_run(options)) as live:
        _require_step(live.run, options.step, ("ready", "running"))
        feedback = handoff.submit(live, options.step, reply, by_hand=True)
        _wrap_up(live)
    if feedback:
        raise Refusal(feedback)
    progress = live.run.steps[options.step]
    state = "its plan awaits approval" if progress.plan == "submitted" else progress.state
    print(f"{options.step}: {state}" + (f", {progress.reason}" if progress.reason else ""))
    if live.run.result:
        print(f"Report: {live.folder.report}")


def cancel(options: Namespace) -> None:
    with changing(chosen_run(options)) as live:
        _require_unfinished(live.run)
        live.record("cancelled")
        if live.run.session.id and not processes.alive(live.run.session.pid):
            for worker in schedule.present(live.run):
                live.record("ended", worker=worker.name)
        next_block.conclude_if_settled(live)
        _wrap_up(live)
    print(f"Cancelled {live.run.name}. Report: {live.folder.report}")


def resume(options: Namespace) -> None:
    with changing(chosen_run(options)) as live:
        _require_unfinished(live.run)
        resuming.go_on(live, _budget(options))
    next_actions(options)


def slash(options: Namespace) -> None:
    from beeteam.claude.slash.dispatch import respond

    print(respond(options.command, options.session))


def _wrap_up(live: LiveRun) -> None:
    """A run with a lead is left to the lead's hooks, which stop its workers and show its report."""
    run = live.run
    review_tip.follow_tip(live)
    next_block.prepare_writers(live)
    if not run.session.id or (run.cancelled and not schedule.present(run)):
        next_block.conclude_if_settled(live)
        if run.result and not run.closed:
            live.record("closed")


def _require_unfinished(run: Run) -> None:
    if run.result:
        raise Refusal(f"No run is open. The latest, {run.name}, is {run.state}.")


def _require_step(run: Run, step: str, states: tuple[str, ...]) -> None:
    if step not in run.steps:
        raise Refusal(f'{run.name} has no step "{step}". Its steps: {", ".join(run.steps)}.')
    state = schedule.step_state(run, step)
    if run.children(step):
        raise Refusal(f"{step} is done by these steps: {', '.join(child.step.id for child in run.children(step))}.")
    if state == "waiting":
        earlier = [name for name in run.ancestors(step) if not run.steps[name].settled]
        raise Refusal(f"{step} is waiting for {', '.join(earlier) or 'a peer to claim it, or its plan to be judged'}.")
    if state not in states:
        raise Refusal(f"{step} is {state}, and takes no more work. See: bee-team status")
