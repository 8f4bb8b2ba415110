"""Returns whether a path is owned, from patterns that are already compiled."""

from __future__ import annotations

import re
import unicodedata

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def owns(compiled: list[list[Any]], path: str) -> bool:
    """Returns whether the patterns own the path, which is relative to the project. The last match decides.

    Letter case does not count, since on many disks `UI/a.js` is the file `ui/a.js`.
    """
    if path.startswith("/") or ".." in path.split("/"):
        return False
    name = unicodedata.normalize("NFC", path)
    for regex, include in reversed(compiled):
        if re.search(regex, name, re.I):
            return bool(include)
    return False
