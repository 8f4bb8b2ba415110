"""The folder that keeps a measurement, so that it can be stopped, resumed and scored again."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from beeteam.bench.attempts import Attempt
from beeteam.bench.cases import read_model
from beeteam.copies import disk
from beeteam.errors import Refusal
from beeteam.store import files

_Model = TypeVar("_Model", bound=BaseModel)


@dataclass(frozen=True)
class Records:
    """One file for each case and arm."""

    folder: Path

    def save(self, case: str, arm: str, result: BaseModel) -> None:
        files.replace(self._path(case, arm), result.model_dump_json(indent=1).encode())

    def save_attempt(self, case: str, arm: str, attempt: Attempt) -> None:
        """Saves the attempt, and puts its patch and scripts in a folder of the arm's name, for people."""
        self.save(case, arm, attempt)
        folder = (self.folder / case / arm).resolve()
        disk.remove(folder)
        if attempt.diff:
            files.replace(folder / "patch.diff", attempt.diff)
        for number, script in enumerate([*attempt.checks, *attempt.sweeps], 1):
            place = folder / f"script-{number}"
            for path, content in script.contents().items():
                if (place / path).resolve().is_relative_to(place):
                    files.replace(place / path, content)

    def load(self, case: str, arm: str, model: type[_Model]) -> _Model | None:
        path = self._path(case, arm)
        return read_model(model, path) if path.exists() else None

    def all(self, case: str, model: type[_Model]) -> dict[str, _Model]:
        """Returns every record of the case, by arm."""
        return {path.stem: read_model(model, path) for path in sorted((self.folder / case).glob("*.json"))}

    def _path(self, case: str, arm: str) -> Path:
        if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,59}", arm):
            raise Refusal(f'"{arm}" cannot name an arm. Use letters, digits, dots and dashes, as in: plain, team-2')
        return self.folder / case / f"{arm}.json"
