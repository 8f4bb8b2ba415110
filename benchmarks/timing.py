"""Times commands as ratios to a bare Python start, measured in turn with them."""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Optional

from lab.client import CHECKOUT

Row = tuple[str, float, Optional[float]]  # what, its value, and the most that it may be
BASELINE = [sys.executable, "-I", "-S", "-c", "import json"]


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def ratio(action: Callable[[], object], rounds: int = 30, before: Callable[[], object] = lambda: None) -> float:
    ours, bare = [], []
    for _ in range(rounds):
        before()
        ours.append(seconds(action))
        bare.append(seconds(lambda: subprocess.run(BASELINE, check=True)))
    return statistics.median(ours) / statistics.median(bare)


def hook(event: Mapping[str, object], project: Path, env: Mapping[str, str]) -> Callable[[], str]:
    """Runs an event's command from hooks.json through a shell, as the client does."""
    hooks = json.loads((CHECKOUT / "hooks/hooks.json").read_text())["hooks"]
    command = ["/bin/sh", "-c", hooks[event["hook_event_name"]][0]["hooks"][0]["command"]]
    env = {**env, "CLAUDE_PLUGIN_ROOT": str(CHECKOUT), "CLAUDE_PROJECT_DIR": str(project)}
    given = json.dumps({"cwd": str(project), **event})
    return lambda: subprocess.run(command, input=given, cwd=project, env=env, text=True, capture_output=True).stdout
