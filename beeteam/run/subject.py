"""What a lane judges."""

from __future__ import annotations

from dataclasses import dataclass

USER = "the user"  # No step has this id.


@dataclass(frozen=True)
class Subject:
    """Two snapshots of the project, without and with a change, and who wrote that change."""

    base: str
    candidate: str = ""  # empty until a step has a patch that passes its check
    author: str = ""  # the id of that step, or USER

    @property
    def is_users(self) -> bool:
        return self.author == USER
