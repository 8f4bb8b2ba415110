"""`bee-team next`: prints what is due, as a bee-next block or as JSON for a program."""

from __future__ import annotations

import json
from argparse import Namespace
from typing import Any

from beeteam.cli import hand
from beeteam.cli.selection import chosen_run
from beeteam.engine.effects import AskUser, Effect, MessageWorker, RunCommand, ShowReport, StartWorker, StopWorker, Tell
from beeteam.engine.handoffs.brief import write_brief
from beeteam.engine.transaction import LiveRun, changing
from beeteam.run.stored import dump


def next_effects(options: Namespace) -> None:
    """Moves the run on, and prints the effects that are due."""
    with changing(chosen_run(options)) as live:
        due = hand.drive(live)
        run = live.run
        if options.json:
            effects = [_as_json(live, effect) for effect in due]
            report = str(live.folder.report) if run.result else None
            about = {"run": run.name, "state": run.state, "driver": run.driver, "report": report}
            print(json.dumps({**about, "effects": effects}, indent=2))
        else:
            hand.print_block(live, due)


def _as_json(live: LiveRun, effect: Effect) -> dict[str, Any]:
    if isinstance(effect, StartWorker):
        return {
            "type": "start_worker",
            "step": effect.step,
            "worker": effect.worker,
            "role": effect.role.name,
            "tools": effect.role.tools,
            "model": effect.role.model_id or effect.role.model or None,
            "cwd": effect.cwd or str(live.base),
            "brief": write_brief(live.folder, live.run, effect.step),
        }
    if isinstance(effect, MessageWorker):
        return {"type": "message_worker", "worker": effect.worker.name, "text": effect.text}
    if isinstance(effect, StopWorker):
        return {"type": "stop_worker", "worker": effect.worker.name, "handshake": effect.handshake}
    if isinstance(effect, AskUser):
        return {"type": "ask_user", "question": effect.question.text, "options": effect.question.options}
    if isinstance(effect, RunCommand):
        return {"type": "run_command", **dump(effect.command)}
    if isinstance(effect, Tell):
        return {"type": "tell", "text": effect.text, "progress": effect.progress is not None}
    if isinstance(effect, ShowReport):
        return {"type": "show_report", "result": effect.result, "path": str(live.folder.report)}
    return {"type": "wake_at", "time": effect.time}
