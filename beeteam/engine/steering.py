"""What the user can do to a run that is under way: leave a note, have a step redone, or move on."""

from __future__ import annotations

from beeteam.engine import lifecycle
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.run.events.steps import Redone
from beeteam.run.events.user import Answered, AskLater, Noted
from beeteam.store import rehearsals, side_files
from beeteam.text import count, printable

MAX_NOTE = 4000


def note(live: LiveRun, text: str) -> str:
    """Records a note for the workers, and returns what to tell the user."""
    run = live.run
    text = printable(text).strip()
    if not text:
        raise Refusal("What is the note? Give a sentence for the workers.")
    if len(text) > MAX_NOTE:
        raise Refusal(f"A note has at most {MAX_NOTE:,} characters. Put the details in a file, and name the file.")
    if run.result:
        raise Refusal(
            f"{run.name} has ended, so no worker would read the note. To run a step again: /team:redo STEP WHY"
        )
    live.record(Noted(text))
    working = sum(worker.state == "working" for worker in run.workers.values())
    if working:
        return f"Noted, for {count(working, 'running worker')} and every later step."
    return "Noted, for every later step."


def redo(live: LiveRun, step: str, why: str) -> str:
    """Runs a step again, and all that came after it. Returns what to tell the user."""
    from beeteam.engine.starting import proof_settings  # It loads pydantic, and hooks import this file.

    run = live.run
    if step not in run.steps:
        raise Refusal(f'{run.name} has no step "{step[:80]}". Its steps: {", ".join(run.steps)}.')
    if run.steps[step].state == "waiting" and not run.children(step):
        raise Refusal(f"{step} has not run yet. To tell its worker something: /team:note TEXT")
    if len(why) > MAX_NOTE:
        raise Refusal(f"The reason has at most {MAX_NOTE:,} characters. Put the details in a file, and name the file.")
    if run.result:
        lifecycle.restart(live)
    live.record(Redone(step, printable(why)))
    proof_settings.follow_config(live)
    if run.steps[step].step.action == "rehearse":
        rehearsals.forget(live.root)
    later = [name for name in run.descendants(step) if not run.steps[name].step.action]
    if any("tried" in run.steps[name].step.returns for name in (step, *later)):
        side_files.TRIED_INPUTS.write(live.folder, [])
    if later:
        return f"{step} runs again, and then {', '.join(later)}."
    return f"{step} runs again."


def move_on(live: LiveRun) -> None:
    """Drops the questions about a run that has ended, since the user has typed something else after its report."""
    if live.run.result:
        if live.run.closing_questions:
            live.record(AskLater(None))
        for question in [question for question in live.run.questions if not question.worker]:
            live.record(Answered(question.text, ""))
