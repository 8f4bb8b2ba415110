"""Reads and replaces CLAUDE.md: under a lock, atomically, and only inside the project."""

from __future__ import annotations

import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bridge import agents_md, block, markers
from bridge.errors import BridgeError, TooLong, Unsuitable
from bridge.naming import project_name
from bridge.text_links import is_text_link

MAX_LINES = 2000
BOM = "\ufeff"


@dataclass(frozen=True)
class Written:
    """Where the block now stands, and whether the file had to change for that."""

    path: Path
    lines: int  # of the block
    changed: bool


@dataclass(frozen=True)
class _Document:
    real_path: Path  # behind any symlink
    exists: bool
    bom: str
    text: str
    parts: markers.Parts | None


def target(project: Path) -> Path:
    return project / "CLAUDE.md"


def write(project: Path, sections: str) -> Written:
    """Appends the block, or replaces it where it stands. `sections` is Markdown."""
    path = target(project)
    with _opened(project) as document:
        if document.parts:
            parts = block.refresh(document.parts, sections)
        elif document.text:
            parts = block.append(document.text, sections)
        else:
            parts = block.begin(_title(project, document.real_path), sections, existed=document.exists)
        text = parts.before + parts.block + parts.after
        _require_harmless(project, document, text)
        count = len(markers.lines(text))
        if count > MAX_LINES:
            raise TooLong(
                f"{path}: with the skills block it would have {count:,} lines, and the limit is {MAX_LINES:,}. "
                "Nothing was written. To use the block, shorten the file and run: bee-team bridge write"
            )
        if not _reads_back(text, parts):
            raise BridgeError(
                f"{path}: the block could not be found again once written. "
                "Look for a marker or an unclosed code fence in the skills' text."
            )
        changed = text != document.text
        if changed:
            _save(document, text)
    return Written(path, len(markers.lines(parts.block)), changed)


def remove(project: Path) -> bool:
    """Undoes `write`, and returns whether there was a block."""
    with _opened(project) as document:
        if document.parts is None:
            return False
        text = block.take_out(document.parts)
        if text is None:
            document.real_path.unlink()
        else:
            _save(document, text)
    return True


def status(project: Path, sections: str) -> Literal["absent", "current", "stale"]:
    """Returns whether the file has a block, and whether that holds these sections."""
    with _opened(project) as document:
        if document.parts is None:
            return "absent"
        return "current" if block.refresh(document.parts, sections) == document.parts else "stale"


def hidden(project: Path) -> list[Path]:
    """Returns the AGENTS.md files that the model misses because of a CLAUDE.md that holds only our block."""
    with _opened(project) as document:
        if document.parts is None or not agents_md.is_blank(block.take_out(document.parts) or ""):
            return []
        return agents_md.hidden_by(document.text, document.real_path, project)


def _require_harmless(project: Path, document: _Document, text: str) -> None:
    path = target(project)
    if document.exists and is_text_link(document.real_path, document.text):
        raise Unsuitable(
            f"{path}: it is a symlink that was checked out as a text file, and adding to it would break the link "
            "for everyone. Nothing was written. To use the block, clone with: git clone -c core.symlinks=true"
        )
    if not agents_md.is_blank(document.text):  # It hides them already.
        return
    lost = agents_md.hidden_by(text, document.real_path, project)
    if lost:
        others = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
        raise Unsuitable(
            f"{path}: with this file, Claude Code would stop reading {lost[0]}{others}. Nothing was written. "
            "To use the block, write a CLAUDE.md that imports each with a line such as @AGENTS.md, "
            "and run: bee-team bridge write"
        )


@contextmanager
def _opened(project: Path) -> Iterator[_Document]:
    """Reads the file under a lock on its folder, which outlasts the file's replacement and leaves nothing behind."""
    try:
        descriptor = os.open(project, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield _read(project)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise BridgeError(
            f"{target(project)}: {error.strerror or error}. Check that the file and its folder can be read and written."
        ) from error


def _read(project: Path) -> _Document:
    path = target(project)
    real_path = Path(os.path.realpath(path))
    if not real_path.is_relative_to(os.path.realpath(project)):
        raise BridgeError(
            f"{path}: it is a symlink to {real_path}, outside the project. "
            "Make it a file of its own, or a link to one in the project."
        )
    try:
        mode = real_path.stat().st_mode
    except FileNotFoundError:
        return _Document(real_path, exists=False, bom="", text="", parts=None)
    if not stat.S_ISREG(mode):
        raise BridgeError(f"{path}: it is not a regular file. Move it away, and try again.")
    data = real_path.read_bytes()
    try:
        whole = data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BridgeError(
            f"{path}:{line}: the file is not UTF-8 (byte 0x{data[error.start]:02x}). Save it as UTF-8, and try again."
        ) from None
    text = whole.removeprefix(BOM)
    bom = BOM if whole.startswith(BOM) else ""
    try:
        return _Document(real_path, exists=True, bom=bom, text=text, parts=markers.split(text))
    except markers.BadMarker as error:
        raise BridgeError(
            f"{path}:{error.line}: {error}. Delete what is left of the block, markers included, and try again."
        ) from None


def _title(project: Path, real_path: Path) -> str:
    title = f"# {project_name(project)}"
    agents = project / agents_md.NAME
    # Once a CLAUDE.md exists, the client reads AGENTS.md only if it is imported.
    if agents.is_file() and agents.resolve() != real_path:
        title += f"\n\n{agents_md.IMPORT}"
    return title


def _reads_back(text: str, parts: markers.Parts) -> bool:
    try:
        return markers.split(text) == parts
    except markers.BadMarker:
        return False


def _save(document: _Document, text: str) -> None:
    path = document.real_path
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            if document.exists:
                os.fchmod(file.fileno(), stat.S_IMODE(path.stat().st_mode))
            file.write((document.bom + text).encode())
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
