"""`run: rehearse` shows that the suite runs in a copy as it does in the project. No worker starts before it ends."""

from __future__ import annotations

from beeteam.engine.actions.done import Done
from beeteam.engine.referee.running import Referee
from beeteam.engine.rehearsal import remedies, remembering
from beeteam.errors import CannotRun
from beeteam.run.events.steps import Failed
from beeteam.run.events.user import Asked, Say
from beeteam.text import count, one_line


def run(referee: Referee) -> Done:
    """Rehearses the suite in a copy. If the copy lacks something, it asks the user or stops the run."""
    try:
        rehearsal = remembering.before_work(referee)
    except CannotRun as why:
        return Done(str(why), {"": "unrunnable"})
    if rehearsal.remedy and referee.run.settings.can_ask:
        return Done("a copy lacks what the tests need", events=[Asked(remedies.question(rehearsal.remedy))])
    if rehearsal.remedy:
        refusal = remedies.refusal(rehearsal.remedy, referee.settings)
        return Done(refusal, events=[Say(refusal), Failed(referee.step, one_line(refusal))])
    trouble = "" if referee.run.recipe.on_change else rehearsal.trouble  # The change may well be its cause.
    notices = [Say(text) for text in [trouble, *remedies.not_covered(rehearsal)] if text]
    if rehearsal.not_covered:
        return Done(f"{count(len(rehearsal.not_covered), 'test')} not covered", events=notices)
    return Done("the suite does in a copy what it does in the project", events=notices)
