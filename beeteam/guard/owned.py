"""Whether a path is owned, from patterns that are already compiled."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def owns(compiled: list[list[Any]], path: str) -> bool:
    """The path is relative to the project, and the last pattern that matches it decides."""
    if path.startswith("/") or ".." in path.split("/"):
        return False
    return next((bool(include) for regex, include in reversed(compiled) if re.search(regex, path)), False)
