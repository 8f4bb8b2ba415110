"""Which client process a hook belongs to, and whether another is still there."""

from __future__ import annotations

import os
import subprocess

_SHELLS = ("sh", "dash", "bash", "zsh", "call-python", "during-run")


def _ps(pid: int, columns: str) -> str:
    try:
        return subprocess.run(
            ["ps", "-ww", "-o", columns, "-p", str(pid)], capture_output=True, errors="replace"
        ).stdout
    except FileNotFoundError:
        return ""


def client_pid() -> int:
    """Old clients do not set CLAUDE_PID. The client is then the nearest ancestor that is no shell. 0 if unknown."""
    if given := os.environ.get("CLAUDE_PID"):
        return int(given)
    pid = os.getppid()
    while os.path.basename(_ps(pid, "comm=").strip()) in _SHELLS:
        pid = int(_ps(pid, "ppid=").strip() or 0)
    return pid if _ps(pid, "pid=") else 0


def alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return pid > 0 and not _ps(pid, "stat=").strip().startswith("Z")


def command_line(pid: int) -> str:
    return _ps(pid, "args=")


def teammate_arguments() -> tuple[str, str]:
    """The name of a teammate that has its own process, and its lead's session. Its SessionStart holds neither."""
    words = command_line(client_pid()).split()
    options = dict(zip(words, words[1:]))
    return options.get("--agent-name", ""), options.get("--parent-session-id", "")
