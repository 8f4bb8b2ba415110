"""What the engine found out about the user's own change with no model, in the shape that a report keeps."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict


class Place(BaseModel):
    """One part of a change."""

    model_config = ConfigDict(defer_build=True)

    path: str
    line: int
    end_line: int
    code: str = ""  # its first line, or that of the code which it deletes

    @property
    def where(self) -> str:
        return f"{self.path}:{self.line}"


class OwnTests(BaseModel):
    """The tests that a change brings."""

    model_config = ConfigDict(defer_build=True)

    proving: list[str] = []  # They fail without the change's source, and pass with it.
    either_way: list[str] = []
    parts: int = 0  # of the change's source
    not_tried: list[Place] = []  # the parts that the time limit left
