"""Clones, measures and deletes files, and never follows a link while doing so."""

from __future__ import annotations

import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

# A clone shares its source's blocks where the file system can do that, and is a plain copy elsewhere.
_CLONE = ("cp", "-RPpc") if sys.platform == "darwin" else ("cp", "-RP", "--preserve=mode,timestamps", "--reflink=auto")
_BATCH = 64


def clone(batches: Mapping[str, Sequence[str]]) -> None:
    """Clones files, links and folders with their modes and times. Each key is the folder that gets its sources."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        started = [
            pool.submit(_clone_into, folder, sources[start : start + _BATCH])
            for folder, sources in batches.items()
            for start in range(0, len(sources), _BATCH)
        ]
    for batch in started:
        batch.result()


def _clone_into(folder: str, sources: Sequence[str]) -> None:
    if subprocess.run([*_CLONE, *sources, folder], capture_output=True).returncode == 0:
        return
    # One by one, it shows whether a file is merely gone or closed to us, or whether the disk is full.
    for source in sources:
        target = os.path.join(folder, os.path.basename(source))
        remove(target)
        copy(source, target)


def copy(source: str, target: str) -> None:
    """Copies a file, a link or a folder with modes and times, and leaves out what is gone or may not be read."""
    with suppress(FileNotFoundError, PermissionError):
        mode = os.lstat(source).st_mode
        if stat.S_ISDIR(mode):
            os.mkdir(target)
            for name in os.listdir(source):
                copy(f"{source}/{name}", f"{target}/{name}")
        elif stat.S_ISREG(mode) or stat.S_ISLNK(mode):
            shutil.copy2(source, target, follow_symlinks=False)


def size(path: str | Path, limit: int = sys.maxsize) -> int:
    """Returns the bytes of a file, or of all files in a folder. Counting stops once they are over the limit."""
    total = 0
    pending = [os.fspath(path)]
    while pending and total <= limit:
        current = pending.pop()
        with suppress(OSError):
            status = os.lstat(current)
            if stat.S_ISDIR(status.st_mode):
                pending += [f"{current}/{name}" for name in os.listdir(current)]
            else:
                total += status.st_size
    return total


def remove(path: str | Path) -> None:
    """Deletes a file, a link or a folder, if it is there."""
    if os.path.islink(path) or not os.path.isdir(path):
        with suppress(FileNotFoundError):
            os.unlink(path)
        return
    shutil.rmtree(path, ignore_errors=True)
    if os.path.exists(path):  # Tests and package caches leave folders that may not be written.
        _open_up(os.fspath(path))
        shutil.rmtree(path, ignore_errors=True)


def _open_up(folder: str) -> None:
    with suppress(OSError):
        os.chmod(folder, stat.S_IRWXU)
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False):
                _open_up(entry.path)
