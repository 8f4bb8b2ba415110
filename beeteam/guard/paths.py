"""Compares paths by where they really lead."""

from __future__ import annotations

import os
import unicodedata


def is_inside(path: str, folder: str) -> bool:
    """Returns whether the path is the folder or lies in it, with the links in both followed."""
    return relative(path, folder).split(os.sep)[0] != os.pardir


def relative(path: str, folder: str) -> str:
    """Returns the way from the folder to the path, also where the path spells the folder in another letter case."""
    path = os.path.realpath(path)
    folder = os.path.realpath(folder)
    above = os.sep.join(path.split(os.sep)[: folder.count(os.sep) + 1])
    if above != folder and folded(above) == folded(folder) and _is_same_folder(above, folder):
        folder = above
    return os.path.relpath(path, folder)


def folded(path: str) -> str:
    """Returns one spelling for all that are the same name on a disk that ignores letter case, as a Mac's does."""
    return unicodedata.normalize("NFC", path).casefold()


def _is_same_folder(first: str, second: str) -> bool:
    return os.path.isdir(first) and os.path.isdir(second) and os.path.samefile(first, second)
