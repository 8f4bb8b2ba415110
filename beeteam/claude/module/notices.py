"""Notifies a user who has walked away, once when a run ends and once each time that it comes to wait for them."""

from __future__ import annotations

from beeteam.run.state import Run
from beeteam.text import one_line


class Notices:
    def __init__(self) -> None:
        self._last = ""

    def due(self, run: Run) -> str | None:
        """Returns the text of a notification that is new, or None."""
        text = _text(run)
        last = self._last
        self._last = text
        if not text or text == last:
            return None
        return text


def _text(run: Run) -> str:
    """The user is still there for the questions at the start, and has ended a cancelled run themselves."""
    if run.cancelled or not run.announced:
        return ""
    if run.result:
        return f"{run.name} has ended, and its report is ready."
    if run.paused:
        return f"{run.name} is paused. {one_line(run.paused, 200)}"
    if run.questions:
        return f"{run.name} waits for your answer. {one_line(run.questions[0].text, 200)}"
    if run.over_budget:
        return f"{run.name} has spent its budget."
    return ""
