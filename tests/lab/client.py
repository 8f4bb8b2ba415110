"""One Claude Code with an empty environment, a scratch home and a dummy key, so that it sees no account."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
KEY = "sk-ant-dummy-for-a-scripted-model-000000"
PATIENCE = float(os.environ.get("LAB_PATIENCE", 300))  # seconds; a busy machine must not fail a test


def until(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.3)
    return True


class Client:
    def __init__(
        self, home, project, url, *, version="current", arguments=(), env=None, settings=None, size=(240, 200)
    ):
        self.claude = str(CHECKOUT / ".clients" / version / "node_modules/.bin/claude")
        self.home, self.project, self.arguments = Path(home), Path(project), list(arguments)
        self.size = size
        self.socket = str(self.home.parent / f"tmux-{os.urandom(3).hex()}")
        (self.home / ".claude").mkdir(parents=True, exist_ok=True)
        state = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(folder): {"hasTrustDialogAccepted": True} for folder in (project, *project.parents)},
        }
        for name, value in ((".claude.json", state), (".claude/settings.json", settings or {})):
            if not (self.home / name).exists():
                (self.home / name).write_text(json.dumps(value))
        environment = {
            "HOME": str(self.home),
            "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin",
            "TMPDIR": str(self.home.parent),
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1",
            **(env or {}),
        }
        self.env = {name: value for name, value in environment.items() if value is not None}

    def command(self, *arguments, timeout=PATIENCE):
        return subprocess.run(
            [self.claude, *arguments],
            env=self.env,
            cwd=self.project,
            encoding="utf-8",
            capture_output=True,
            timeout=timeout,
            stdin=subprocess.DEVNULL,
        )

    def headless(self, prompt):
        return self.command(*self.arguments, "-p", "--", prompt)

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-S", self.socket, *arguments]
        return subprocess.run(command, env=self.env, encoding="utf-8", capture_output=True).stdout

    def open(self, *more):
        size = ("-x", str(self.size[0]), "-y", str(self.size[1]))
        self.tmux("new-session", "-d", *size, "-c", str(self.project), self.claude, *self.arguments, *more)
        assert until(lambda: "❯" in self.screen()), self.screen()

    def close(self):
        """Kills the client and its teammates, as a crash would."""
        for pid in self.tmux("list-panes", "-a", "-F", "#{pane_pid}").split():
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(int(pid), signal.SIGKILL)
        self.tmux("kill-server")
        self.socket += "+"

    def screen(self):
        return self.tmux("capture-pane", "-p", "-J", "-S", "-500", "-t", "%0")

    def press(self, *keys):
        self.tmux("send-keys", "-t", "%0", *keys)

    def type(self, line):
        def typed():
            return "".join(line.split())[-20:] in "".join(self.screen().rpartition("❯")[2].split())

        # Keys that arrive while the client starts are lost.
        for _ in range(10):
            self.press("-l", line)
            if until(typed, 5):
                break
            self.press("C-u")
        time.sleep(0.3)
        self.press("Enter")
