"""The two kinds of case: a small project with a planted bug, and a pointer into a real project's history."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal, TypeVar, Union

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from beeteam.bench.scoring import Cause
from beeteam.errors import Refusal

_Model = TypeVar("_Model", bound=BaseModel)
Commit = Annotated[str, Field(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?$")]


class PlantedCase(BaseModel):
    """NAME/case.json, beside a folder named project."""

    format: Literal[1]
    language: str
    kind: str
    symptom: str
    clue: str = ""
    causes: list[Cause]
    explanation: str = ""


class Answer(BaseModel):
    """The later commit that decides a case. No worker may see any of this."""

    model_config = ConfigDict(extra="forbid")

    commit: Commit
    files: Annotated[list[str], Field(min_length=1)]  # its test files
    tests: Annotated[list[str], Field(min_length=1)]  # the hidden tests, named as `run_suite` names them
    causes: list[Cause] = []  # where a change has its fault
    first_fix: Union[Commit, Literal[""]] = ""  # the project's own earlier fix, which was found wrong
    explanation: str = ""


class RealCase(BaseModel):
    """NAME.json. For a bug, `commit` has the bug. For a change, `commit` is the change."""

    model_config = ConfigDict(extra="forbid")

    format: Literal[1]
    kind: Literal["bug", "change"]
    half: Literal["tuning", "held-out"]
    language: str
    repository: Annotated[str, Field(pattern=r"^[^-].*\w/?$")]
    commit: Commit
    setup: str = ""  # installs the dependencies into an empty folder
    test: str
    prefixes: list[str] = []  # how the commands start that a check may run
    symptom: str = ""
    answer: Union[Answer, None] = None  # None for a change with no known fault

    @model_validator(mode="after")
    def _can_be_scored(self) -> RealCase:
        if self.kind == "bug" and not (self.symptom and self.answer):
            raise ValueError("a bug needs a symptom and an answer")
        if self.kind == "change" and self.answer and not self.answer.causes:
            raise ValueError("a change's answer needs causes")
        return self

    @property
    def owner_and_project(self) -> tuple[str, str]:
        *_, owner, project = ["", *self.repository.rstrip("/").removesuffix(".git").replace(":", "/").split("/")]
        return owner, project

    @property
    def project(self) -> str:
        return self.owner_and_project[1]


Case = Union[PlantedCase, RealCase]


def read_cases(folder: Path, names: Sequence[str] = ()) -> dict[str, Case]:
    """Returns the named cases of the folder, or all. A folder with a planted case is taken to hold no real one."""
    planted = {path.parent.name: path for path in sorted(folder.glob("*/case.json"))}
    known = planted or {path.stem: path for path in sorted(folder.glob("*.json"))}
    if not known:
        raise Refusal(f"{folder} holds no NAME/case.json and no NAME.json. Name a folder of cases with --cases DIR.")
    cases: dict[str, Case] = {}
    for name in names or known:
        if name not in known:
            raise Refusal(f'There is no case "{name}". The cases: {", ".join(known)}.')
        if not planted:
            cases[name] = read_model(RealCase, known[name])
            continue
        cases[name] = read_model(PlantedCase, known[name])
        if not (folder / name / "project").is_dir():
            raise Refusal(f"{folder / name} has no folder named project.")
    return cases


def contexts(cases: Mapping[str, RealCase]) -> dict[str, int]:
    """Numbers the cases so that those with the same number may share a model's context.

    Two cases of one repository never may, since the later one's project holds the earlier one's fix.
    """
    seen: Counter[str] = Counter()
    numbers = {}
    for name, case in cases.items():
        seen[case.project] += 1
        numbers[name] = seen[case.project]
    return numbers


def read_model(model: type[_Model], path: Path) -> _Model:
    """Reads a JSON file as the model. Raises Refusal with the first field that is wrong."""
    try:
        return model.model_validate_json(path.read_text("utf-8-sig", "replace"))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the file"
        raise Refusal(f"{path}: {where}: {problem['msg']}") from None
