"""What workers did, as the client's transcripts show it. Every driver builds on this."""

from __future__ import annotations

from collections.abc import Sequence

from beeteam.claude.calls import worker_calls
from beeteam.evidence.observations import Call
from beeteam.guard import transcript
from beeteam.run.state import Run
from beeteam.run.worker import Worker


class Transcripts:
    def tool_calls(self, run: Run) -> Sequence[Call]:
        """Returns the calls that the run's workers really made."""
        return worker_calls(run)

    def unstored_handoff(self, worker: Worker) -> str:
        """Returns the last text in which the worker tried to hand off, or ""."""
        texts = [text for path in worker.transcripts for text in transcript.said_by_worker(path, b"bee-handoff")]
        return next((text for text in reversed(texts) if "bee-handoff" in text), "")
