"""`run: baseline` runs the suite on the unchanged project while the workers work, so that a proof need not wait."""

from __future__ import annotations

from beeteam.engine.actions.done import Done
from beeteam.engine.referee import suites
from beeteam.engine.referee.running import Referee
from beeteam.engine.rehearsal import remembering
from beeteam.errors import CannotRun
from beeteam.run.events.user import Say
from beeteam.text import count


def run(referee: Referee) -> Done:
    """Runs the suite on the unchanged project, and tells the user of any new trouble with it."""
    try:
        ran = suites.run(referee, referee.start)
        known_trouble = remembering.of_run(referee.folder).trouble
        remembering.before_verdict(referee)
    except CannotRun as why:
        return Done(str(why), {"": "unrunnable"})
    trouble = suites.trouble(ran)
    summary = f"exit {ran.code}"
    if ran.named:
        summary = f"{count(len(ran.passing), 'test')} passing, {len(ran.failing)} failing"
    if trouble and trouble != known_trouble:
        return Done(summary, events=[Say(trouble)])
    return Done(summary)
