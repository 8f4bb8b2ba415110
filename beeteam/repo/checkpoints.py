"""Records the working folder as a git tree, and leaves the user's index, stash and refs alone."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from beeteam.names import SKIPPED_FOLDERS
from beeteam.repo.git import git

_LITTER_GLOBS = [f"**/{name}{inside}" for name in sorted(SKIPPED_FOLDERS - {".git"}) for inside in ("", "/**")]
# A split index would leave a file in .git, and a hook is for the user's own changes to the index.
_SETTINGS = ("-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", f"core.hooksPath={os.devnull}")


def take(root: Path) -> str:
    """The id of a tree of the whole repository, with the files under `root` as they are now; "" without git."""
    index = git(root, "rev-parse", "--git-path", "index")
    if index is None:
        return ""
    with tempfile.TemporaryDirectory(prefix="bee-index-") as folder:
        copy = os.path.join(folder, "index")
        with suppress(FileNotFoundError):
            # With its time, by which git knows to reread a file that was edited in the same moment.
            shutil.copy2(root / index.rstrip("\n"), copy)

        def on_copy(*arguments: str) -> subprocess.CompletedProcess[bytes]:
            return subprocess.run(
                ["git", *_SETTINGS, "-C", str(root), *arguments],
                env={**os.environ, "GIT_INDEX_FILE": copy},
                capture_output=True,
                stdin=subprocess.DEVNULL,
            )

        added = on_copy("add", "-A", "--ignore-errors", ".", *(f":(exclude,glob){glob}" for glob in _LITTER_GLOBS))
        if added.returncode not in (0, 1):  # 1: it passed over something, such as an unreadable file
            return ""
        on_copy("rm", "-rfq", "--cached", "--ignore-unmatch", *(f":(glob){glob}" for glob in _LITTER_GLOBS))
        return on_copy("write-tree").stdout.decode().strip()


def summary(root: Path, before: str) -> list[tuple[str, int, int]]:
    """Path, lines added and lines removed, for each file changed since the checkpoint. A binary file has no lines."""
    if not before or not (now := take(root)):
        return []
    counts = git(root, "diff-tree", "-r", "-z", "--numstat", "--no-renames", "--relative", before, now, "--") or ""
    rows = (row.split("\t", 2) for row in counts.split("\0") if row)
    return [(path, int(added.replace("-", "0")), int(removed.replace("-", "0"))) for added, removed, path in rows]
