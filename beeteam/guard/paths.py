"""Compares paths by where they really lead."""

from __future__ import annotations

import os


def is_inside(path: str, folder: str) -> bool:
    """Whether the path is the folder or lies in it, with the links in both followed."""
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))
