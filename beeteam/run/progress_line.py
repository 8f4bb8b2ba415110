"""A line that shows the user how a run is getting on."""

from __future__ import annotations

from typing import Literal, NamedTuple


class ProgressLine(NamedTuple):
    """Drivers choose which lines to show by `step` and `news`, and never by the text."""

    text: str
    step: str = ""  # the step whose state has changed, if any
    news: Literal["ended", "sent back", "reopened", "remark"] = "remark"
