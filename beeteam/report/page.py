"""A report as one HTML file, which runs no script and fetches nothing."""

from __future__ import annotations

import base64
import hashlib
from pathlib import Path

from beeteam.report import graph
from beeteam.report.model import Report
from beeteam.report.render import outcomes, verdict_line
from beeteam.templating import fill
from beeteam.text import printable

_TEMPLATES = Path(__file__).parent / "templates"


def html(report: Report) -> str:
    style = (_TEMPLATES / "page.css").read_text(encoding="utf-8")
    timed = [step for step in report.steps if 0 < step.started < step.ended]
    page = fill(
        _TEMPLATES / "page.html.j2",
        report=report,
        verdict=verdict_line(report),
        outcomes=outcomes(report),
        style=style,
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        graph=graph.lay_out(report.steps),
        box=(graph.BOX_WIDTH, graph.BOX_HEIGHT),
        timed=sorted(timed, key=lambda step: step.started),
    )
    # JSON can carry half of a surrogate pair, which no UTF-8 file can.
    return printable(page).encode("utf-8", "replace").decode()
