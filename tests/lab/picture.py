"""What scripts/picture runs."""

import sys
import tempfile
from html import escape
from pathlib import Path

from beeteam.engine.finishing.concluding import stored_report
from beeteam.report.page import html
from beeteam.store.runs import RunFolder
from lab import bills, browser, demo
from lab.client import CHECKOUT
from lab.team import Team

FLAGS = ["--force-device-scale-factor=0.8", "--hide-scrollbars", "--disable-lcd-text"]
TERMINAL = """<meta charset="utf-8"><style>
body { margin: 16px; background: #fff; font: 15px/18px "DejaVu Sans Mono", monospace }
p { margin: 0 0 6px; line-height: 24px }
pre { font: inherit; margin: 0 0 16px; padding: 8px; background: #161616; color: #ddd }
</style>"""
IN_FONT = str.maketrans("⎿⏸", "└‖")  # the font lacks these two
BASIC = ["888", "c55", "5b5", "cb5", "69e", "b6b", "5bb", "ddd"]


def colour(number):
    """One of a terminal's 256."""
    if number < 16:
        return f"#{BASIC[number % 8]}"
    cube = [(number - 16) // step % 6 for step in (36, 6, 1)]
    levels = [number * 10 - 2312] * 3 if number > 231 else [level and level * 40 + 55 for level in cube]
    return f"rgb{tuple(levels)}"


def restyle(style, codes):
    while codes:
        code = codes.pop(0)
        if code in (38, 48):
            style["color" if code == 38 else "background"] = colour(codes[1])
            del codes[:2]
        elif code % 60 in range(30, 38):
            style["color"] = colour(code % 10)
        elif code == 1:
            style["font-weight"] = "bold"
        for name in {0: list(style), 22: ["font-weight"], 39: ["color"], 49: ["background"]}.get(code, []):
            style.pop(name, None)


def as_html(screen):
    style, spans, parts = {}, [], demo.STYLE.split(screen)
    for codes, text in zip([None, *parts[1::2]], parts[::2]):
        restyle(style, [] if codes is None else [int(code or 0) for code in codes.split(";")])
        spans.append(f'<span style="{";".join(map(":".join, style.items()))}">{escape(text)}</span>')
    return f"<pre>{''.join(spans)}</pre>"


def photograph(page, name, width, height):
    picture = CHECKOUT / "docs" / name
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "page.html").write_text(page, encoding="utf-8")
        browser.visit(
            Path(folder, "page.html").as_uri(), f"--screenshot={picture}", f"--window-size={width},{height}", *FLAGS
        )
    print(f"Wrote docs/{name}, {picture.stat().st_size // 1000} KB.")


def screen():
    during, after = (one.translate(IN_FONT) for one in demo.screens("-e", "-N"))
    page = (
        f"{TERMINAL}<p>A scripted run, while the team works</p>{as_html(during)}<p>And at its end</p>{as_html(after)}"
    )
    photograph(page, "screen.png", 1245, 18 * len(f"{during}\n{after}".splitlines()) + 150)


def report():
    with Team() as team:
        team.consent(given=False)
        team.debug(f"--budget 50k {bills.SYMPTOM}")
        photograph(html(stored_report(RunFolder(team.project, team.runs()[-1].name))), "report.png", 1200, 1140)


if __name__ == "__main__":
    if not browser.CHROMIUM:
        sys.exit("There is no chromium on PATH. Install it, then try again.")
    for name in sys.argv[1:] or ("screen", "report"):
        {"screen": screen, "report": report}[name]()
