"""The hand driver: whoever calls `next`, `brief` and `submit` starts the workers."""

from __future__ import annotations

import sys

from beeteam.claude.lead import actions
from beeteam.claude.lead.driver import tool_calls
from beeteam.claude.witness import Transcripts
from beeteam.engine import effects, lifecycle
from beeteam.engine.effects import Effect, Tell
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.run import schedule
from beeteam.run.events.user import ReportShown, Said, Shown
from beeteam.run.state import Run


class HandDriver(Transcripts):
    """Leaves each effect to the caller. Only what the user is told counts as done, so it is printed once."""

    def has_loose_ends(self, run: Run) -> bool:
        return False

    def carry_out(self, live: LiveRun, effects: list[Effect]) -> list[Effect]:
        run = live.run
        if run.to_say:
            live.record(Said())
        if run.to_show:
            live.record(Shown())
        if run.report_due:
            live.record(ReportShown())
        if run.result:  # Whoever started the workers stops them.
            lifecycle.close(live)
        return effects


def drive(live: LiveRun) -> list[Effect]:
    """Moves the run on, and returns the effects that are due."""
    if live.run.session.id:  # Its session's own driver moves it on, and shows its report.
        return effects.due(live.run)
    return lifecycle.drive(live, HandDriver())


def statements(due: list[Effect]) -> list[str]:
    """Returns what the user must hear, without the progress lines."""
    return [effect.text for effect in due if isinstance(effect, Tell) and not effect.progress]


def engine_lines(run: Run, due: list[Effect]) -> list[str]:
    """Returns the progress lines that say what the engine's own steps found, and what was sent back."""
    engine_steps = {name for name, progress in run.steps.items() if progress.step.action}
    lines = [effect.progress for effect in due if isinstance(effect, Tell) and effect.progress]
    return [line.text for line in lines if line.step in engine_steps or line.news == "sent back"]


def block(live: LiveRun, due: list[Effect]) -> str:
    """Returns the effects as a bee-next block, or "" if there is nothing to do or to say."""
    lines = [*tool_calls(live.run, due), *map(actions.say, statements(due))]
    if live.run.result and not live.run.session.id:
        from beeteam.engine.finishing.concluding import stored_report
        from beeteam.report.render import in_brief

        path = live.folder.report.relative_to(live.root)
        summary = in_brief(stored_report(live.folder), str(path))
        lines.append(actions.say(summary))
    return actions.block(lines) if lines else ""


def print_block(live: LiveRun, due: list[Effect]) -> None:
    """Prints the effects as a bee-next block, or says on stderr that nothing is due."""
    text = block(live, due)
    if text:
        print(text)
    else:
        print(f"Nothing is due in {live.run.name}.", file=sys.stderr)


def require_unfinished(run: Run) -> None:
    """Refuses a run that has ended."""
    if run.result:
        raise Refusal(f"No run is open. The latest, {run.name}, is {run.state}.")


def require_step(run: Run, step: str, states: tuple[str, ...]) -> None:
    """Refuses a step unless a worker does it and it is in one of these states."""
    if step not in run.steps:
        raise Refusal(f'{run.name} has no step "{step}". Its steps: {", ".join(run.steps)}.')
    state = schedule.step_state(run, step)
    if run.children(step):
        raise Refusal(f"{step} is done by these steps: {', '.join(child.step.id for child in run.children(step))}.")
    if run.steps[step].step.action:
        raise Refusal(f"The engine runs {step} itself. It has no brief, and takes no handoff.")
    if state == "waiting":
        earlier = [name for name in run.ancestors(step) if not run.steps[name].settled]
        awaited = ", ".join(earlier) or "a peer to claim it, or its plan to be judged"
        raise Refusal(f"{step} is waiting for {awaited}.")
    if state not in states:
        raise Refusal(f"{step} is {state}, and takes no more work. See: bee-team status")
