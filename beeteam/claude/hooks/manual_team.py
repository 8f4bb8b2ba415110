"""Validators for a bee- team that someone made by hand, with no run behind it. They need no library."""

from __future__ import annotations

import hashlib
import time
from pathlib import Path

from beeteam.claude import team_folders
from beeteam.evidence.block import Malformed, has_block, read_block
from beeteam.guard import transcript
from beeteam.guard.event import HookEvent, Reply
from beeteam.guard.identity import is_probe
from beeteam.names import PREFIX
from beeteam.store import files

MAX_NUDGES = 2
_TRANSCRIPT_LAG = 0.4
_HOW = (
    'Send the lead one fenced bee-handoff block of JSON, at least {"status": "done", "summary": "what you found"}, '
    'or "status": "blocked" with your question.'
)


def validate(event: HookEvent) -> Reply:
    """Objects to a badly made task, and to a teammate that ends its work with no handoff."""
    if not _is_bee_team(event) or is_probe(event):
        return Reply()
    if event.name == "TaskCreated":
        return check_new_task(event)
    if _handed_off(event):
        return Reply()
    time.sleep(_TRANSCRIPT_LAG)
    if _handed_off(event) or not _may_nudge(event):
        return Reply()
    return Reply(objection=f"No handoff has come from you. {_HOW}")


def _is_bee_team(event: HookEvent) -> bool:
    names = [event.text("team_name"), event.text("teammate_name")]
    if any(name.startswith(PREFIX) for name in names):
        return True
    # With no team, a task is the person's own, whatever they call it. The lead's events name no team.
    return event.text("task_subject").startswith(PREFIX) and (any(names) or bool(team_folders.teammates(event.session)))


def check_new_task(event: HookEvent) -> Reply:
    """Objects to a task that lacks the team's prefix or a description."""
    if not event.text("task_subject").startswith(PREFIX):
        return Reply(objection=f'The subject of a task in this team starts with "{PREFIX}". Create it again so.')
    if not event.text("task_description").strip():
        return Reply(objection="The task needs a description that says what is to be done. Create it again with one.")
    return Reply()


def _handed_off(event: HookEvent) -> bool:
    path = transcript.own_transcript(event)
    texts = [event.text("last_assistant_message"), *transcript.said_by_worker(path, b"bee-handoff")]
    if not (event.agent_id or event.text("teammate_name")):  # The lead completes the task, and was sent the handoff.
        heard = (transcript.text_of(transcript.blocks(row)) for row in transcript.rows(path, b"<teammate-message"))
        texts += [text for text in heard if "<teammate-message" in text]
    return any(_is_handoff(text) for text in texts if has_block(text))


def _is_handoff(text: str) -> bool:
    try:
        block = read_block(text)
    except Malformed:
        return False
    return block.get("status") in ("done", "blocked") and bool(block.get("summary"))


def _may_nudge(event: HookEvent) -> bool:
    keys = ("hook_event_name", "session_id", "team_name", "teammate_name", "agent_id", "task_id")
    digest = hashlib.sha256(ascii([event.text(key) for key in keys]).encode()).hexdigest()
    tally = Path(files.data_path("nudges", digest))
    if tally.exists() and len(tally.read_bytes().split()) >= MAX_NUDGES:
        return False
    files.append_line(tally, "nudged")
    return True
