"""Carries messages between workers. The client would hold one until its reader's turn, and so its step, is over."""

from __future__ import annotations

from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.names import LEAD
from beeteam.run.events.teamwork import InboxRead, Posted
from beeteam.run.events.user import Show
from beeteam.run.flow import messaging
from beeteam.run.message import EVERYONE, Message
from beeteam.text import one_line, printable

MAX_LENGTH = 4000
MAX_MESSAGES = 20  # from one step
_MAX_RETURNS = 3  # of one handoff
_AT_ONCE = 8500  # The client cuts a hook's output at 10,000 characters.
_ALSO_WRITTEN = {"*": EVERYONE, "everyone": EVERYONE, "main": LEAD, "lead": LEAD, "user": LEAD}


def send(live: LiveRun, step: str, to: str, text: str) -> str:
    """Posts a message that a worker can still mend or shorten, and returns what to tell it. Raises Refusal."""
    if len(text) > MAX_LENGTH:
        raise Refusal(f"Not sent: a message has at most {MAX_LENGTH:,} characters.")
    if sum(message.step == step for message in live.run.messages) >= MAX_MESSAGES:
        raise Refusal(f"Not sent: a step has at most {MAX_MESSAGES} messages. Put the rest in your handoff.")
    message = post(live, step, to, text)
    if message.recipients or message.to == LEAD:
        return "Sent. Go on, and wait for no answer."
    return "No worker at that address can be written to, so your message goes into the report. Go on."


def post(live: LiveRun, step: str, to: str, text: str) -> Message:
    """Puts a message from the step's worker into its readers' inboxes, or shows it to the user."""
    sender = live.run.steps[step].worker
    text = printable(text).strip()[:MAX_LENGTH]
    address = one_line(to, 80).lower().removeprefix("@").partition("@")[0]
    recipients = messaging.recipients(live.run, step, to) or messaging.recipients(live.run, step, address)
    if not recipients:
        address = _ALSO_WRITTEN.get(address, address)
        recipients = messaging.recipients(live.run, step, address)
    message = Message(sender, address, text, step, recipients)
    live.record(Posted(message))
    if address == LEAD:
        live.record(Show(f"{sender} writes: {one_line(text)}"))
    return message


def read(live: LiveRun, step: str, *, at_handoff: bool = False) -> str:
    """Returns as many of the step's unread messages as can be given at once, and records them as read."""
    unread = live.run.steps[step].unread
    lines = unread[:1]
    for line in unread[1:]:
        if len(messaging.presented([*lines, line])) > _AT_ONCE:
            break
        lines.append(line)
    live.record(InboxRead(step, len(lines), at_handoff))
    return messaging.presented(lines)


def must_read_first(live: LiveRun, step: str) -> bool:
    """Says whether the step's worker must read messages before its handoff counts."""
    progress = live.run.steps[step]
    if progress.step.claim and not live.run.session.id:  # By hand, a peer gets another round for them.
        return False
    return bool(progress.unread) and progress.retries["messages"] < _MAX_RETURNS
