"""How long it takes to see what changed in a large repository."""

from __future__ import annotations

import statistics
import subprocess
import tempfile
import time
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from beeteam.repo import tree
from beeteam.repo.snapshots import Snapshots

FILES = 50_000
_SETTINGS = ("user.name=Bee", "user.email=bee@example.com", "commit.gpgsign=false", "gc.auto=0", "maintenance.auto=0")


def large_repository(root: Path) -> None:
    """Makes a packed repository of small files, with five of them edited and one new."""
    paths = [root / f"package{number // 100}" / f"module{number}.py" for number in range(FILES)]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"name = {path.stem!r}\n")
    time.sleep(1)  # git rereads every file that is as new as its index
    git = ["git", "-C", str(root), *(part for setting in _SETTINGS for part in ("-c", setting))]
    for arguments in (["init"], ["-c", "core.bigFileThreshold=1", "add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    for path in [*paths[:: FILES // 5], root / "new.py"]:
        path.write_text("changed = True\n")


def rows() -> Iterator[tuple[str, float, float | None]]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "project")
        large_repository(root)
        snapshots = Snapshots(root, Path(folder, "store"))
        for name, look in (("changed files", partial(tree.stamps, root)), ("snapshot", snapshots.take)):
            seconds = statistics.median(timeit.repeat(look, number=1, repeat=3))
            yield f"{name}, {FILES:,} files (ms)", seconds * 1000, None
