"""Gives a worker its brief when the spawn did not.

A hook puts the brief into the lead's `Agent` call. If another plugin's hook also rewrites that call and finishes later,
the client uses that one, and the worker is sent only its `Step:` line.
"""

from __future__ import annotations

from beeteam.engine.transaction import LiveRun
from beeteam.guard import transcript
from beeteam.guard.event import HookEvent
from beeteam.run.worker import Worker
from beeteam.store import files

_INLINE = 8500  # The client cuts a hook's output at 10,000 characters.


def make_up(live: LiveRun, event: HookEvent, worker: Worker) -> str:
    """Returns the brief, once, for a worker that ends a turn with none. Returns "" for any other worker."""
    path = live.folder.path / "briefs" / f"{worker.name}.md"
    opening = transcript.opening(transcript.own_transcript(event))
    if not worker.owes_handoff or opening.bare_step != worker.step or path.exists():
        return ""
    from beeteam.engine.handoffs.brief import write_brief  # Jinja is slow to load

    brief = write_brief(live.folder, live.run, worker.step)
    files.replace(path, brief.encode("utf-8", "replace"))
    if len(brief) > _INLINE:
        return f"Your brief was lost on its way. Read all of it in {path}. It starts:\n\n{brief[:_INLINE]}"
    return f"Your brief was lost on its way. Here it is, so do your step now.\n\n{brief}"
