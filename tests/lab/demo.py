"""What scripts/try runs."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from lab import bills
from lab.client import CHECKOUT
from lab.install import install
from lab.team import Team


def scripted():
    print("This run is scripted: the Claude Code, the plugin and its checks are real, and the model is a script.")
    print("For a real model, run: scripts/try --live\n")
    with Team(plugin=None, config={"bridge_consent": "no"}) as team:
        print("Installing the plugin from its marketplace into a scratch home ...", flush=True)
        install(team.client, team.root / "bee-team")
        print(f"Typing: /team:debug {bills.SYMPTOM}\n", flush=True)
        team.debug()
        team.wait_for_screen("Report: .bee/runs/")
        print("\n".join(line.rstrip() for line in team.screen().splitlines() if line.strip(" ─")))
    print("\nThat was the screen of a scripted run.")


def live():
    claude = shutil.which("claude") or sys.exit("There is no claude on PATH. Install Claude Code, then try again.")
    project = bills.copy_to(Path(tempfile.mkdtemp(prefix="bee-try-")) / "bills")
    print(f"Opening your own Claude Code in {project}. This uses your account. Type:")
    print(f"\n    /team:debug {bills.SYMPTOM}\n", flush=True)
    os.chdir(project)
    environment = {"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1", **os.environ}
    os.execve(claude, [claude, "--plugin-dir", str(CHECKOUT)], environment)


if __name__ == "__main__":
    live() if sys.argv[1:] == ["--live"] else scripted()
