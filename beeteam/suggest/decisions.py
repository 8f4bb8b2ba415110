"""agent-suggestions.json: the patterns that were seen, and what the user decided about each."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from beeteam.catalog.sources import real
from beeteam.errors import Refusal
from beeteam.store import files
from beeteam.suggest import sessions
from beeteam.suggest.patterns import Pattern
from beeteam.suggest.programs import INTERPRETERS
from beeteam.suggest.sequences import essence, stands_for
from beeteam.text import one_line

Decision = Literal["open", "later", "accepted", "dismissed"]
_SAME_SHARE = 0.75


class Entry(BaseModel):
    """A pattern as it was last seen, and the user's decision about it. Times are in milliseconds."""

    model_config = ConfigDict(extra="allow")

    kind: str
    members: list[str]
    form: str = ""
    sessions: int = 0
    first: int = 0
    last: int = 0
    decision: Decision = "open"
    decided: int = 0
    path: str = ""
    naming: int = 1  # In 1, a step has no script and fewer subcommands: `bash`, `npx prisma`.

    @property
    def settled(self) -> bool:
        return self.decision in ("accepted", "dismissed")

    def covers(self, pattern: Pattern) -> bool:
        """Returns whether the pattern is this one, a slice of it, or this one with a little more."""
        if pattern.kind != self.kind:
            return False
        decided = essence(self.members)
        offered = essence(pattern.members)
        # Sessions that were recorded in naming 1 stay in the log, so a later decision may have its names too.
        if self.kind == "skill" and (self.naming == 1 or len(decided) > 1):
            offered = {_as_known(step, decided) for step in offered}
        if self.kind == "skill" and self.naming == 1:
            offered = {step for step in offered if step in decided or not _runs_a_script(step)}
        if not offered:
            return False
        has_little_more = decided <= offered and len(decided) >= _SAME_SHARE * len(offered)
        return offered <= decided or has_little_more


def _as_known(step: str, known: set[str]) -> str:
    """Returns the known name that is a shorter form of this step, else the step itself."""
    forms = (step, re.sub(r"^\./(?:\S*/)?", "", step))
    return max((name for name in known if any(stands_for(name, form) for form in forms)), key=len, default=step)


def _runs_a_script(step: str) -> bool:
    program, *rest = step.split() or [""]
    return program in INTERPRETERS and rest[:1] != ["-m"]


class Ledger(BaseModel):
    """The content of agent-suggestions.json: an entry for each pattern, by its id."""

    model_config = ConfigDict(extra="allow")

    version: Literal[1]
    suggestions: dict[str, Entry]

    def take_in(self, patterns: Sequence[Pattern]) -> None:
        """Replaces the open entries with these patterns. A decision outlives its pattern, which may come back."""
        entries = {key: entry for key, entry in self.suggestions.items() if entry.decision != "open"}
        for pattern in patterns:
            entry = entries.setdefault(pattern.id, Entry(kind=pattern.kind, members=[], naming=2))
            entry.members = list(pattern.members)
            entry.form = pattern.form
            entry.sessions = pattern.sessions
            entry.first = pattern.first
            entry.last = pattern.last
        self.suggestions = entries

    def has_settled(self, pattern: Pattern) -> bool:
        """Returns whether the user has accepted or dismissed this pattern, or one that covers it."""
        settled = {key: entry for key, entry in self.suggestions.items() if entry.settled}
        return pattern.id in settled or any(entry.covers(pattern) for entry in settled.values())


def path(root: Path) -> Path:
    return sessions.folder(root) / sessions.SUGGESTIONS


def require_inside(root: Path, file: Path) -> None:
    """Refuses a file that a link leads out of the project."""
    if not real(file).is_relative_to(real(root)):
        raise Refusal(f"{file} leads out of the project, to {real(file)}, so it is not written. Remove the link.")


@contextmanager
def editing(root: Path) -> Iterator[Ledger]:
    """Holds the lock, and saves the ledger if it has changed."""
    file = path(root)
    require_inside(root, file)
    if not file.parent.is_dir():
        raise Refusal("This project has no observations, so there is nothing to decide. See: /team:suggest")
    with files.Lock(file.parent):
        ledger = _read(file)
        before = ledger.model_dump()
        yield ledger
        if ledger.model_dump() != before:
            sessions.own_folder(root)  # keeps the file out of git
            files.write_json(file, ledger.model_dump())


def _read(file: Path) -> Ledger:
    if not file.exists():
        return Ledger(version=1, suggestions={})
    try:
        return Ledger.model_validate(files.read_json(file))
    except ValidationError as invalid:
        error = invalid.errors()[0]
        cause = f"{'.'.join(map(str, error['loc'])) or 'the file'}: {error['msg']}"
    except (ValueError, RecursionError) as error:
        cause = f"it is not JSON: {error}"
    raise Refusal(
        f"{file} cannot be used ({one_line(cause, 200)}), and is left as it is. "
        "Mend it, or delete it to lose your decisions and start again."
    )
