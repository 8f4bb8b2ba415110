"""What scripts/picture runs."""

import json
import sys

from beeteam.report.model import Report
from beeteam.report.page import html
from lab import bills, browser
from lab.client import CHECKOUT
from lab.team import Team

PICTURE = CHECKOUT / "docs/report.png"
FLAGS = ["--window-size=1200,1140", "--force-device-scale-factor=0.8", "--hide-scrollbars", "--disable-lcd-text"]

if __name__ == "__main__":
    if not browser.CHROMIUM:
        sys.exit("There is no chromium on PATH. Install it, then try again.")
    with Team() as team:
        team.debug(f"--budget 50k {bills.SYMPTOM}")
        page = team.root / "report.html"
        report = Report(**json.loads((team.runs()[-1] / "report.json").read_bytes())["data"])
        page.write_text(html(report), encoding="utf-8")
        browser.visit(page.as_uri(), f"--screenshot={PICTURE}", *FLAGS)
    print(f"Wrote docs/report.png, {PICTURE.stat().st_size // 1000} KB.")
