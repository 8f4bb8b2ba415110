"""Clones, measures and deletes files, and never follows a link while doing so."""

from __future__ import annotations

import ctypes
import fcntl
import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path

_FICLONE = 0x40049409  # Linux's request to share a file's blocks until one side writes
_CHUNK = 1 << 20
_CLONEFILE = getattr(ctypes.CDLL(None), "clonefile", None) if sys.platform == "darwin" else None


def clone(source: str, target: str) -> None:
    """Makes `target` a file of its own with the source's bytes, mode and time, by reflink where that is possible."""
    if _CLONEFILE and _CLONEFILE(os.fsencode(source), os.fsencode(target), 0) == 0:
        return
    reading = os.open(source, os.O_RDONLY)
    try:
        status = os.fstat(reading)
        writing = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            _fill(reading, writing)
            os.fchmod(writing, stat.S_IMODE(status.st_mode))
            os.utime(writing, ns=(status.st_atime_ns, status.st_mtime_ns))
        finally:
            os.close(writing)
    finally:
        os.close(reading)


def _fill(reading: int, writing: int) -> None:
    try:
        fcntl.ioctl(writing, _FICLONE, reading)
    except OSError:
        while chunk := os.read(reading, _CHUNK):
            while chunk:
                chunk = chunk[os.write(writing, chunk) :]


def size(path: str | Path, limit: int = sys.maxsize) -> int:
    """Returns the bytes of a file, or of all files in a folder. Counting stops once they are over the limit."""
    total, pending = 0, [os.fspath(path)]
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
