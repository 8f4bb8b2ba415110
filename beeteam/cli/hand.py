"""The hand driver: whoever calls `next`, `brief` and `submit` starts the workers."""

from __future__ import annotations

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
    """It leaves each effect to the caller, but for what is told: that is printed once."""

    def has_loose_ends(self, run: Run) -> bool:
        return False

    def carry_out(self, live: LiveRun, effects: list[Effect]) -> list[Effect]:
        run = live.run
        for due, done in ((run.to_say, Said()), (run.to_show, Shown()), (run.report_due, ReportShown())):
            if due:
                live.record(done)
        if run.result:  # Whoever started the workers stops them.
            lifecycle.close(live)
        return effects


def drive(live: LiveRun) -> list[Effect]:
    """A run that a session leads is only looked at: its own driver moves it on, and shows its report."""
    return effects.due(live.run) if live.run.session.id else lifecycle.drive(live, HandDriver())


def statements(due: list[Effect]) -> list[str]:
    return [effect.text for effect in due if isinstance(effect, Tell) and not effect.progress]


def engine_lines(run: Run, due: list[Effect]) -> list[str]:
    """Returns the progress lines that say what the engine's own steps found, and what was sent back."""
    engine_steps = {name for name, progress in run.steps.items() if progress.step.action}
    lines = [effect.progress for effect in due if isinstance(effect, Tell) and effect.progress]
    return [line.text for line in lines if line.step in engine_steps or line.news == "sent back"]


def block(live: LiveRun, due: list[Effect]) -> str:
    """The effects as a bee-next block, or "" if there is nothing to do or to say."""
    lines = [*tool_calls(live.run, due), *map(actions.say, statements(due))]
    if live.run.result and not live.run.session.id:
        from beeteam.engine.finishing.concluding import stored_report
        from beeteam.report.render import in_brief

        lines.append(actions.say(in_brief(stored_report(live.folder), str(live.folder.report.relative_to(live.root)))))
    return actions.block(lines) if lines else ""


def require_unfinished(run: Run) -> None:
    if run.result:
        raise Refusal(f"No run is open. The latest, {run.name}, is {run.state}.")


def require_step(run: Run, step: str, states: tuple[str, ...]) -> None:
    if step not in run.steps:
        raise Refusal(f'{run.name} has no step "{step}". Its steps: {", ".join(run.steps)}.')
    state = schedule.step_state(run, step)
    if run.children(step):
        raise Refusal(f"{step} is done by these steps: {', '.join(child.step.id for child in run.children(step))}.")
    if run.steps[step].step.action:
        raise Refusal(f"The engine runs {step} itself. It has no brief, and takes no handoff.")
    if state == "waiting":
        earlier = [name for name in run.ancestors(step) if not run.steps[name].settled]
        raise Refusal(f"{step} is waiting for {', '.join(earlier) or 'a peer to claim it, or its plan to be judged'}.")
    if state not in states:
        raise Refusal(f"{step} is {state}, and takes no more work. See: bee-team status")
