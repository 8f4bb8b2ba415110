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
    """Returns the client's process id, or 0. Without CLAUDE_PID it is the nearest ancestor that is no shell."""
    named = os.environ.get("CLAUDE_PID")
    if named:
        return int(named)
    pid = os.getppid()
    while os.path.basename(_ps(pid, "comm=").strip()) in _SHELLS:
        pid = int(_ps(pid, "ppid=").strip() or 0)
    return pid if _ps(pid, "pid=") else 0


def alive(pid: int) -> bool:
    """Tells whether the process exists and is no zombie."""
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return pid > 0 and not _ps(pid, "stat=").strip().startswith("Z")


def command_line(pid: int) -> str:
    return _ps(pid, "args=")


def teammate_arguments() -> tuple[str, str]:
    """Returns the name and the lead's session of a teammate with its own process. Its SessionStart has neither."""
    words = command_line(client_pid()).split()
    options = dict(zip(words, words[1:]))
    return options.get("--agent-name", ""), options.get("--parent-session-id", "")
