"""Writes that survive a crash, and locks. Guards import this, so it stays light."""

from __future__ import annotations

import fcntl
import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Union

    AnyPath = Union[str, os.PathLike[str]]


def replace(path: AnyPath, data: bytes, *, durable: bool = True) -> None:
    """Writes a file so that readers see the old content or the new. A symlink stays one, and the mode is kept."""
    target = os.path.realpath(path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    temporary = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        with open(temporary, "xb") as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        if os.path.exists(target):
            os.chmod(temporary, os.stat(target).st_mode & 0o7777)
        os.replace(temporary, target)
    finally:
        if os.path.exists(temporary):
            os.unlink(temporary)


def write_json(path: AnyPath, value: object) -> None:
    replace(path, json.dumps(value).encode())


def read_json(path: AnyPath) -> Any:
    """Returns the file's value, or None if there is no such file."""
    try:
        with open(path, "rb") as file:
            return json.load(file)
    except FileNotFoundError:
        return None


def can_write(folder: str) -> bool:
    """Returns whether a file can be written in the folder. It writes one, since only that shows a full disk."""
    path = os.path.join(folder, f"write-test-{os.getpid()}")
    try:
        replace(path, bytes(8192), durable=False)
        os.unlink(path)
    except OSError:
        return False
    return True


def append_line(path: AnyPath, line: str) -> None:
    """Appends one line. After a torn last line it starts a new one, so that only the torn line is lost."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        size = os.fstat(file.fileno()).st_size
        data = line.encode() + b"\n"
        if size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n":
            data = b"\n" + data
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


class Lock:
    """Holds a folder for one process. The system lets go when the holder dies, and no file is left behind."""

    def __init__(self, folder: AnyPath) -> None:
        self._folder = folder

    def __enter__(self) -> None:
        self._descriptor = os.open(self._folder, os.O_RDONLY)
        fcntl.flock(self._descriptor, fcntl.LOCK_EX)

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)


def data_path(*parts: str) -> str:
    """Returns a path in the plugin's own folder, which lies outside every project and outlives an upgrade."""
    home = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    folder = os.environ.get("BEE_DATA") or os.environ.get("CLAUDE_PLUGIN_DATA") or os.path.join(home, "bee-team")
    return os.path.join(folder, *parts)
