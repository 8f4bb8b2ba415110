"""Traces a worker's shell writes to files that it does not own.

Others change the tree at the same time, so only the files that a command names and could write are looked at.
"""

from __future__ import annotations

import os
import re

from beeteam.guard.commands import shell_targets
from beeteam.guard.paths import relative
from beeteam.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_MAX_COPY = 2 * 1024 * 1024


def before(folder: str, call: str, command: str, cwd: str, base: str, may_write: Callable[[str], bool]) -> None:
    """Notes how the files stand that the command could write and the worker may not."""
    base = os.path.realpath(base)
    noted: dict[str, list[str]] = {}
    for target in shell_targets.of_line(command, cwd or base):
        real = os.path.realpath(target)
        path = relative(real, base)
        is_project_file = {"..", ".git", ".bee"}.isdisjoint(path.lower().split(os.sep))
        if path in noted or not is_project_file or os.path.isdir(real) or may_write(path):
            continue
        # Absolute, since the worker is told to copy it back.
        copy = os.path.abspath(os.path.join(folder, f"{os.urandom(6).hex()}.copy"))
        noted[path] = [_fingerprint(real, copy), copy]
    if noted:
        files.write_json(_notes(folder, call), noted)
    if noted and os.path.exists(_ledger(folder)):
        with files.Lock(folder):  # An old checksum can be matched only while the file is as it was left.
            files.write_json(_ledger(folder), _strays(folder, base))


def after(folder: str, call: str, base: str) -> list[str]:
    """Returns the noted paths that the command has changed, other than by putting them back."""
    noted = files.read_json(_notes(folder, call))
    if not noted:
        return []
    changed = []
    with files.Lock(folder):
        strays = _strays(folder, base)
        copies = {copy for _, copy in noted.values()} | {stray["copy"] for stray in strays.values()}
        for path, (was, copy) in noted.items():
            now = _fingerprint(os.path.join(base, path))
            if now == was:
                continue
            stray = strays.pop(path, None)
            # If someone else has changed the file in between, the earlier copy would undo their work.
            if not stray or stray["left"] != was:
                stray = {"was": was, "copy": copy}
            if now != stray["was"]:
                strays[path] = {**stray, "left": now}
                changed.append(path)
        files.write_json(_ledger(folder), strays)
        for spent in {_notes(folder, call), *copies} - {stray["copy"] for stray in strays.values()}:
            if os.path.exists(spent):
                os.unlink(spent)
    return sorted(changed)


def outstanding(folder: str, base: str) -> dict[str, str]:
    """Returns the paths that are still as the worker left them, each with its copy, or "" if the worker made it.

    The copy of a file that was too large is named all the same, but does not exist.
    """
    return {
        path: stray["copy"] if stray["was"] else ""
        for path, stray in sorted(_strays(folder, base).items())
        if _fingerprint(os.path.join(base, path)) == stray["left"]
    }


def advice(outstanding: dict[str, str], base: str = "the top of the project") -> str:
    """Returns the instructions for putting these paths back, or "" if there are none."""
    if not outstanding:
        return ""
    lines = [f"Your shell commands changed files that you do not own. Put them back, from {base}:"]
    for path, copy in outstanding.items():
        if not copy:
            lines.append(f"  rm {_quote(path)}")
        elif os.path.exists(copy):
            lines.append(f"  cp {_quote(copy)} {_quote(path)}")
        else:
            lines.append(f"There is no copy of {_quote(path)}: undo your change by hand, or say so in your handoff.")
    lines.append("If you removed a file's folder, make it first. If you put a link in a file's place, remove it first.")
    lines.append("Do not use git for this: a file may hold the user's uncommitted work. Ask its owner for the change.")
    return "\n".join(lines)


def _quote(path: str) -> str:
    import shlex  # Needed only once a stray write is found.

    return shlex.quote(f"./{path}" if path.startswith("-") else path)


def _notes(folder: str, call: str) -> str:
    return os.path.join(folder, f"call-{re.sub(r'[^A-Za-z0-9_-]', '_', call)[-100:]}.json")


def _ledger(folder: str) -> str:
    return os.path.join(folder, "strays.json")


def _strays(folder: str, base: str) -> dict[str, dict[str, str]]:
    """Returns, for each stray write, the file's fingerprint before (`was`) and after (`left`), and its `copy`."""
    strays: dict[str, dict[str, str]] = files.read_json(_ledger(folder)) or {}
    for path, stray in strays.items():
        # Format 1 stored a decimal checksum in place of a hash.
        for key, file in (("was", stray["copy"]), ("left", os.path.join(base, path))):
            if stray[key].isdigit() and os.path.isfile(file):
                with open(file, "rb") as content:
                    if int.from_bytes(b"\1" + content.read(), "big") % (2**64 - 59) == int(stray[key]):
                        stray[key] = _fingerprint(file)
    return strays


def _fingerprint(path: str, copy: str = "") -> str:
    """Returns a text that stands for the file's content, or "" if there is no file. A small one is saved as `copy`."""
    if os.path.islink(path):
        return f"link to {os.readlink(path)}"
    if not os.path.exists(path) or os.path.isdir(path):
        return ""
    if not os.path.isfile(path):
        return "special"
    if not os.access(path, os.R_OK):
        return "unreadable"
    import hashlib  # Slow to load, and most commands name no file to compare.

    digest = hashlib.sha256()
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        if copy and status.st_size <= _MAX_COPY:
            files.replace(copy, file.read(), durable=False)
            os.chmod(copy, status.st_mode & 0o777 | 0o400)
            file.seek(0)
        while chunk := file.read(1 << 16):
            digest.update(chunk)
    return digest.hexdigest()
