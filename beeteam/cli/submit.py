"""`bee-team submit`: checks a worker's reply, read from stdin."""

from __future__ import annotations

import sys
from argparse import Namespace

from beeteam.cli import hand
from beeteam.cli.selection import chosen_run, read_stdin, requested
from beeteam.engine.handoffs import handoff
from beeteam.engine.handoffs.outcomes import SentBack
from beeteam.engine.referee import consent
from beeteam.engine.transaction import changing
from beeteam.errors import Refusal
from beeteam.evidence.block import MAX_BYTES
from beeteam.run.state import RunStep
from beeteam.store import side_files


def submit(options: Namespace) -> None:
    """Hands the reply to the engine, and prints what became of it. Raises Refusal if it is sent back."""
    reply = read_stdin(MAX_BYTES)
    with changing(chosen_run(options)) as live:
        hand.require_step(live.run, options.step, ("ready", "running"))
        consent.allow_for_run(live.folder.path, requested(options))
        repeats_before = sum(live.run.steps[options.step].repeats.values())
        outcome = handoff.submit(live, options.step, reply, by_hand=True)
        due = hand.drive(live)
    for text in hand.statements(due):
        print(text, file=sys.stderr)
    if outcome.feedback:
        raise Refusal(outcome.feedback)
    progress = live.run.steps[options.step]
    is_repeated = sum(progress.repeats.values()) > repeats_before
    if is_repeated and progress.sent_back and not progress.settled:
        raise Refusal(SentBack("gate", [progress.sent_back]).feedback)
    print(f"{options.step}: {_state_text(progress)}")
    for line in hand.engine_lines(live.run, due):
        print(line)
    if live.run.result:
        print(f"Report: {live.folder.report}")
    if side_files.REVIEW_UNPOSTED.read(live.folder):
        raise Refusal("The review was not posted. To try again: bee-team comment")


def _state_text(progress: RunStep) -> str:
    if progress.plan == "submitted":
        text = "its plan awaits approval"
    elif progress.state == "waiting":
        text = "waiting for its next round. This reply is accepted"
    else:
        text = progress.state
    if progress.reason:
        text += f", {progress.reason}"
    return text
