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
    try:
        ran = suites.run(referee, referee.start)
        told = remembering.of_run(referee.folder).trouble
        remembering.before_verdict(referee)
    except CannotRun as why:
        return Done(str(why), {"": "unrunnable"})
    trouble = suites.trouble(ran)
    counted = (
        f"{count(len(ran.passing), 'test')} passing, {len(ran.failing)} failing" if ran.named else f"exit {ran.code}"
    )
    return Done(counted, events=[Say(trouble)] if trouble not in ("", told) else [])
