"""The probe: one teammate, asked for a line that it can know only if it was given the core skill."""

from __future__ import annotations

import re

from beeteam.engine.supervision import liveness
from beeteam.engine.transaction import LiveRun
from beeteam.guard.event import HookEvent, Reply, rewrite
from beeteam.names import LEAD
from beeteam.run.events.workers import ProbeAnswered

ANSWERED = "Answered."


def grade(answer: str) -> str:
    """Returns "right" if a line of the answer is the one that the core skill holds, and else "wrong"."""
    from beeteam.catalog.skills import probe_line  # loads YAML and Markdown, which other events do without

    lines = (line.strip().strip("`\"'*“”> ") for line in answer.splitlines())
    return "right" if probe_line() in lines else "wrong"


def judge_if_answered(live: LiveRun) -> None:
    """Acts on the probe's answer, if it has come. A driver calls this before it advances the run."""
    probe = live.run.probe
    if probe and probe.state == "running":
        liveness.check_probe(live)
    if probe and probe.state == "answered":
        from beeteam.claude.skills.delivery import judge_probe  # loads the config and the skills

        judge_probe(live)


def handle(live: LiveRun, event: HookEvent) -> Reply:
    """Takes the probe's answer from one of its hook events. It owes an answer, and no handoff."""
    message = event.argument("message")
    last = event.text("last_assistant_message")
    if (event.name, event.tool) == ("PreToolUse", "SendMessage") and message:
        live.record(ProbeAnswered(grade(message)))
        return rewrite(event, {"to": LEAD, "message": ANSWERED})
    shakes_hands = live.run.settings.handshake or live.run.session.makes_team
    if (event.name, message) == ("PostToolUse", ANSWERED) and not shakes_hands:
        return Reply({"continue": False, "stopReason": ANSWERED})
    if event.name in ("Stop", "SubagentStop"):
        # A last word that is neither NONE nor a quoted rule, such as "Done.", is no answer.
        attempt = re.search(r"\bNONE\b|\b[A-Z]{2,} [A-Z]{2,}\b|(?i:\btests?\b)", last)
        live.record(ProbeAnswered(grade(last) if attempt else ""))
    elif event.name in ("StopFailure", "TeammateIdle"):
        live.record(ProbeAnswered(""))
    return Reply()
