"""A report as one HTML file, which runs no script and fetches nothing."""

from __future__ import annotations

import base64
import hashlib
from pathlib import Path

from beeteam.report import graph
from beeteam.report.model import Report
from beeteam.report.render import filled

_TEMPLATES = Path(__file__).parent / "templates"


def html(report: Report) -> str:
    """Returns the whole page, with its style sheet inside it."""
    style = (_TEMPLATES / "page.css").read_text(encoding="utf-8")
    timed = [step for step in report.steps if 0 < step.started < step.ended]
    return filled(
        "page.html.j2",
        report,
        style=style,
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        graph=graph.lay_out(report.steps),
        box=(graph.BOX_WIDTH, graph.BOX_HEIGHT),
        timed=sorted(timed, key=lambda step: step.started),
    )
