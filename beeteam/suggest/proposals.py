"""What is on offer, with its evidence, and what a yes or a no does."""

from __future__ import annotations

import gc
import json
import time
from dataclasses import dataclass
from pathlib import Path

from beeteam.catalog.index import Catalog
from beeteam.catalog.models import TeamFile
from beeteam.catalog.reading import Recipe
from beeteam.catalog.recipes import examine
from beeteam.catalog.sources import Source
from beeteam.catalog.syntax.json_document import JsonDocument
from beeteam.errors import Refusal
from beeteam.suggest import decisions, drafter, patterns, sessions
from beeteam.suggest.decisions import Decision, Entry, Ledger
from beeteam.suggest.drafts import Draft, draft_all, plain
from beeteam.suggest.patterns import Pattern
from beeteam.text import count


@dataclass(frozen=True)
class Proposal:
    """A pattern that is on offer, with the file that it would become."""

    pattern: Pattern
    draft: Draft

    @property
    def evidence(self) -> str:
        """Returns a line that says what recurred, how often and when."""
        pattern = self.pattern
        separator = " → " if pattern.form in ("sequence", "pipeline") else ", "
        line = separator.join(map(plain, pattern.members))
        if pattern.kind != "agent":
            line += f" ({pattern.form})"
        line += f": {count(pattern.sessions, 'session')}, {_day(pattern.first)} to {_day(pattern.last)}."
        if pattern.corrections:
            line += f" You stopped: {', '.join(map(plain, pattern.corrections))}."
        return line


@dataclass(frozen=True)
class Survey:
    """The proposals, with the number of sessions that were read and of log lines that were skipped."""

    proposals: list[Proposal]
    sessions: int
    skipped: int
    observing: bool


def mine(root: Path) -> tuple[list[sessions.PastSession], int, list[patterns.Pattern]]:
    """Returns the sessions, the number of lines skipped, and the patterns."""
    gc.disable()  # Sessions hold no cycles, and the collector's passes over a long history grow faster than it does.
    try:
        seen, skipped = sessions.read(root)
        return seen, skipped, patterns.find(seen)
    finally:
        gc.enable()


def survey(root: Path) -> Survey:
    """Returns what is on offer, best first. What was put off comes last, so that the rest gets its turn."""
    seen, skipped, offered = mine(root)
    if offered or decisions.path(root).exists():
        with decisions.editing(root) as ledger:
            ledger.take_in(offered)
        offered = [pattern for pattern in offered if not ledger.has_settled(pattern)]
        offered.sort(key=lambda pattern: ledger.suggestions[pattern.id].decided)
    proposals = [Proposal(*pair) for pair in zip(offered, draft_all(root, offered, seen))]
    return Survey(proposals, len(seen), skipped, sessions.is_on(root))


def find(root: Path, key: str) -> Proposal:
    """Returns the proposal with this id. Raises Refusal if it is settled or not on offer."""
    for proposal in survey(root).proposals:
        if proposal.pattern.id == key:
            return proposal
    with decisions.editing(root) as ledger:
        _unsettled(ledger, key)
    raise _not_on_offer(key)


def accept(root: Path, key: str, draft: Draft, claude: str | None) -> str:
    """Writes the draft's file, and returns what to tell the user.

    With `claude`, a worker of that client improves the draft first. None asks for the plain draft.
    """
    origin = ""
    if claude is not None and draft.members:  # A question asked by an earlier version kept no members.
        with decisions.editing(root) as ledger:  # The lock is not held while the worker writes.
            _unsettled(ledger, key)
        draft, origin = drafter.improve(root, draft, claude)
    with decisions.editing(root) as ledger:
        entry = _unsettled(ledger, key)
        decisions.require_inside(root, root / draft.path)
        warnings = _validate_team(root, draft) if draft.kind == "team" else []
        _create(root / draft.path, draft.text)
        _decide(entry, "accepted")
        entry.path = draft.path
    use = f"Run it: /team:run {draft.name} TASK" if draft.kind == "team" else "Your next session loads it."
    return "\n".join(filter(None, [f"Wrote {draft.path}. {use}", origin, *warnings]))


def dismiss(root: Path, key: str) -> str:
    """Records that the proposal is never to be offered again, and returns what to tell the user."""
    with decisions.editing(root) as ledger:
        _decide(_unsettled(ledger, key), "dismissed")
    return f"Dismissed {key}. It is not offered again."


def put_off(root: Path, key: str) -> str:
    """Moves the proposal to the end of the list, and returns what to tell the user."""
    with decisions.editing(root) as ledger:
        _decide(_unsettled(ledger, key), "later")
    return f"Left {key} for later."


def _decide(entry: Entry, decision: Decision) -> None:
    entry.decision = decision
    entry.decided = time.time_ns() // 1_000_000


def _unsettled(ledger: Ledger, key: str) -> Entry:
    entry = ledger.suggestions.get(key)
    if entry is None:
        raise _not_on_offer(key)
    if entry.settled:
        raise Refusal(f"{key} was already {entry.decision}. For what is on offer, see: /team:suggest")
    return entry


def _not_on_offer(key: str) -> Refusal:
    return Refusal(f'There is no proposal "{plain(key)}". For what is on offer, see: /team:suggest')


def _validate_team(root: Path, draft: Draft) -> list[str]:
    """Validates the team before its file exists, and returns the warnings. Raises Refusal on an error."""
    document = JsonDocument(root / draft.path, json.loads(draft.text), draft.text)
    source = Source(document.path, "project", trusted=False)
    recipe = Recipe(source, document, TeamFile.model_validate(document.fields), [])
    examined = examine(Catalog(root), recipe)
    errors = [problem.message for problem in examined.problems if problem.error]
    if errors:
        raise Refusal("\n".join([f"{draft.path} is not written, since it would fail its checks:", *errors]))
    return [f"Warning: {problem.message}" for problem in examined.problems]


def _create(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        raise Refusal(f"{path} exists, and is left as it is. For a name that is free, see: /team:suggest") from None
    try:
        path.write_bytes(text.encode("utf-8", "replace"))
    except OSError:
        path.unlink()
        raise


def _day(milliseconds: float) -> str:
    try:
        return time.strftime("%Y-%m-%d", time.localtime(milliseconds / 1000))
    except (OverflowError, OSError, ValueError):
        return "an unknown day"
