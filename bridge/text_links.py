"""Where symlinks are not available, a checkout holds each as a small file whose text is the link's target."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

_LINK_MODE = b"120000 "


def is_text_link(path: Path, text: str) -> bool:
    """Returns whether this regular file stands for a symlink, whose target git would take to be all its text."""
    if "\n" not in text and os.path.isfile(path.parent / text):  # An archive or a copy has no git to ask.
        return True
    if _git(path.parent, "config", "--bool", "core.symlinks").strip() != b"false":
        return False
    return _git(path.parent, "ls-files", "--stage", "--", path.name).startswith(_LINK_MODE)


def _git(folder: Path, *arguments: str) -> bytes:
    """Returns what git prints, which is empty where there is no git or no repository."""
    try:
        return subprocess.run(["git", *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True).stdout
    except FileNotFoundError:
        return b""
