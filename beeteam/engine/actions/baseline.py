"""`run: baseline` runs the suite on the unchanged project while the workers work, so that a proof need not wait."""

from __future__ import annotations

from beeteam.engine.referee import suites
from beeteam.engine.referee.workbench import CannotRun, Done, Workbench
from beeteam.run.events.user import Say
from beeteam.text import count


def run(bench: Workbench) -> Done:
    try:
        ran = bench.suite(bench.start)
    except CannotRun as why:
        return Done(str(why), {"": "unrunnable"})
    trouble = suites.trouble(ran)
    counted = (
        f"{count(len(ran.passing), 'test')} passing, {len(ran.failing)} failing" if ran.named else f"exit {ran.code}"
    )
    return Done(counted, events=[Say(trouble)] if trouble else [])
