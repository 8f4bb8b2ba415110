"""The AGENTS.md files of a project. Claude Code reads them only as long as the project has no CLAUDE.md."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

NAME = "AGENTS.md"
IMPORT = f"@{NAME}"
# These hold other people's packages, or copies of the project.
_NOT_THE_USERS = {".git", ".bee", "node_modules", "site-packages"}


def is_blank(text: str) -> bool:
    """Returns whether the client takes a CLAUDE.md with this text for none at all. It strips comments first."""
    return not re.sub(r"<!--.*?-->", "", text, flags=re.DOTALL).strip()


def hidden_by(text: str, real_path: Path, project: Path) -> list[Path]:
    """Returns the files that the model no longer gets once the CLAUDE.md stored at `real_path` has this text."""
    if _has_claude_md(project / ".claude"):  # It hides them already.
        return []
    still_read = {real_path}
    if IMPORT in text.split():
        still_read.add(Path(os.path.realpath(project / NAME)))
    return [
        path
        for path in _places(project.resolve())
        if os.path.isfile(path) and os.path.getsize(path) and path.resolve() not in still_read
    ]


def _has_claude_md(folder: Path) -> bool:
    path = folder / "CLAUDE.md"
    return path.is_file() and not is_blank(path.read_text(encoding="utf-8-sig", errors="replace"))


def _places(project: Path) -> Iterator[Path]:
    """Yields where the client looks for an AGENTS.md: above the project, and in each folder inside it."""
    for above in project.parents:
        yield from (above / NAME, above / ".claude" / NAME)
    for folder, inside, _ in os.walk(project):
        skipped = set(_NOT_THE_USERS)
        if os.path.basename(folder) == ".claude":
            skipped.add("worktrees")
        inside[:] = sorted(set(inside) - skipped)
        # A subfolder's own CLAUDE.md is read in place of its AGENTS.md, whatever the root has.
        if folder == str(project) or not _has_claude_md(Path(folder)):
            yield Path(folder, NAME)
