"""What scripts/try runs."""

import itertools
import os
import re
import shutil
import sys
import tempfile
import threading
from pathlib import Path

from lab import bills, fixing
from lab.client import CHECKOUT
from lab.install import install
from lab.model import use
from lab.team import INLINE, Team

STYLE = re.compile(r"\x1b\[([\d;]*)m|\x1b\]8;[^\x1b]*\x1b\\")  # a colour or weight, or a link
SWEEP = """import json

from bills.split import split

for total in range(200):
    for people in range(1, 13):
        shares = split(total, people)
        ok = {"adds up": sum(shares) == total, "fair": max(shares) - min(shares) <= 1}
        print(json.dumps({"input": f"split({total}, {people})", "output": shares, "ok": ok}))
"""


def screens(*capture):
    """Two captures of a scripted /team:fix with the plugin installed: while it runs, and at its end."""
    config = {**INLINE, "offer_next_steps": True}
    settings = {"permissions": {"allow": [*fixing.ALLOWED, f"Bash({fixing.CHECK})"]}}
    with Team(plugin=None, config=config, settings=settings, size=(132, 70)) as team:
        install(team.client, team.root / "bee-team")
        (team.client.home / ".tmux.conf").write_text("set -g focus-events on\n")  # or the client asks for it
        seen = threading.Event()

        def challenge(worker):
            yield [use("Read", file_path=f"{fixing.copy_of(worker)}/bills/split.py")]
            seen.wait(60)
            yield [use("Write", file_path=f"{fixing.copy_of(worker)}/sweep.py", content=SWEEP)]
            sweep = {"command": "python3 sweep.py", "files": ["sweep.py"]}
            yield worker.hand_off({"status": "done", "summary": "It holds.", "findings": [], "sweep": sweep})

        team.script.behaviours.update(solve=fixing.solver(), challenge=challenge)
        team.type(f"/team:fix {bills.SYMPTOM}")
        team.choose("May workers read and edit", 1)
        team.wait(lambda: re.search(r"● challenge +Read", team.screen()))
        during = team.client.tmux("capture-pane", "-p", *capture)
        seen.set()
        team.wait_for_screen("nter to select")
        return [_without_gaps(screen) for screen in (during, team.client.tmux("capture-pane", "-p", *capture))]


def _without_gaps(screen):
    """Each run of empty rows becomes one."""
    rows = itertools.groupby(screen.splitlines(), lambda row: not STYLE.sub("", row).strip(" │"))
    return "\n".join(row for is_empty, same in rows for row in list(same)[: 1 if is_empty else None])


def scripted():
    print("This run is scripted: the Claude Code, the plugin and its checks are real, and the model is a script.")
    print("For a real model, run: scripts/try --live\n")
    print(f"Installing the plugin into a scratch home, and typing: /team:fix {bills.SYMPTOM}", flush=True)
    during, after = screens(*["-e"] * sys.stdout.isatty())
    plain = "\x1b[0m" * sys.stdout.isatty()
    print(f"\nThe screen while the team works:\n{during}{plain}\n\nAnd at the end:\n{after}{plain}")
    print("\nThose were the screens of a scripted run.")


def live():
    claude = shutil.which("claude") or sys.exit("There is no claude on PATH. Install Claude Code, then try again.")
    project = bills.copy_to(Path(tempfile.mkdtemp(prefix="bee-try-")) / "bills")
    print(f"Opening your own Claude Code in {project}. This uses your account. Type:")
    print(f"\n    /team:fix {bills.SYMPTOM}\n", flush=True)
    os.chdir(project)
    environment = {"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1", **os.environ}
    os.execve(claude, [claude, "--plugin-dir", str(CHECKOUT)], environment)


if __name__ == "__main__":
    live() if sys.argv[1:] == ["--live"] else scripted()
