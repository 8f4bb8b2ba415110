"""Gets a draft of the task from the lead, which has the conversation, and the user's answer to it.

The command waits in the stash meanwhile, and the `Stop` hook serves it again with what has come.
"""

from __future__ import annotations

from beeteam.claude.conversation.drafting import NeedsAnswer, NeedsDraft, Unsettled
from beeteam.claude.lead import questions
from beeteam.claude.lead.actions import RELAY, block
from beeteam.claude.slash import stash
from beeteam.guard.event import HookEvent


def ask_for(wanted: Unsettled, typed: HookEvent) -> str:
    """Puts the command back into the stash, and returns what to tell the lead."""
    if isinstance(wanted, NeedsDraft):
        stash.put_back(typed, awaits="draft")
        return f"{wanted.prompt}\nThen end your turn. bee-team takes it from there."
    assert isinstance(wanted, NeedsAnswer)
    stash.put_back(typed, awaits="answer", question=wanted.question.text, answer="")
    return f"{RELAY} Then end your turn, whatever the answer.\n\n{block(questions.to_calls([wanted.question]))}"
