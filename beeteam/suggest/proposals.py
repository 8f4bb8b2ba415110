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
    pattern: Pattern
    draft: Draft

    @property
    def evidence(self) -> str:
        pattern = self.pattern
        members = (" → " if pattern.form in ("sequence", "pipeline") else ", ").join(map(plain, pattern.members))
        form = f" ({pattern.form})" if pattern.kind != "agent" else ""
        corrections = f" You stopped: {', '.join(map(plain, pattern.corrections))}." if pattern.corrections else ""
        seen = f"{count(pattern.sessions, 'session')}, {_day(pattern.first)} to {_day(pattern.last)}"
        return f"{members}{form}: {seen}.{corrections}"


@dataclass(frozen=True)
class Survey:
    proposals: list[Proposal]
    sessions: int
    skipped: int
    observing: bool


def mine(root: Path) -> tuple[list[sessions.PastSession], int, list[patterns.Pattern]]:
    """The sessions, the number of lines skipped, and the patterns."""
    gc.disable()  # Sessions hold no cycles, and the collector's passes over a long history grow faster than it does.
    try:
        seen, skipped = sessions.read(root)
        return seen, skipped, patterns.find(seen)
    finally:
        gc.enable()


def survey(root: Path) -> Survey:
    """Best first. What was put off comes last, so that the rest gets its turn."""
    seen, skipped, found = mine(root)
    if found or decisions.path(root).exists():
        with decisions.editing(root) as ledger:
            ledger.take_in(found)
        found = [pattern for pattern in found if not ledger.has_settled(pattern)]
        found.sort(key=lambda pattern: ledger.suggestions[pattern.id].decided)
    proposals = [Proposal(*pair) for pair in zip(found, draft_all(root, found, seen))]
    return Survey(proposals, len(seen), skipped, sessions.is_on(root))


def find(root: Path, key: str) -> Proposal:
    for proposal in survey(root).proposals:
        if proposal.pattern.id == key:
            return proposal
    with decisions.editing(root) as ledger:
        _unsettled(ledger, key)
    raise _not_on_offer(key)


def accept(root: Path, key: str, draft: Draft, claude: str | None) -> str:
    """With `claude`, a worker of that client improves the draft first. None asks for the plain draft."""
    origin = ""
    if claude is not None and draft.members:  # A question asked by an earlier version kept no members.
        with decisions.editing(root) as ledger:  # The lock is not held while the worker writes.
            _unsettled(ledger, key)
        draft, origin = drafter.improve(root, draft, claude)
    with decisions.editing(root) as ledger:
        entry = _unsettled(ledger, key)
        decisions.require_inside(root, root / draft.path)
        warnings = _check_team(root, draft) if draft.kind == "team" else []
        _create(root / draft.path, draft.text)
        _decide(entry, "accepted")
        entry.path = draft.path
    use = f"Run it: /team:run {draft.name} TASK" if draft.kind == "team" else "Your next session loads it."
    return "\n".join(filter(None, [f"Wrote {draft.path}. {use}", origin, *warnings]))


def dismiss(root: Path, key: str) -> str:
    with decisions.editing(root) as ledger:
        _decide(_unsettled(ledger, key), "dismissed")
    return f"Dismissed {key}. It is not offered again."


def put_off(root: Path, key: str) -> str:
    with decisions.editing(root) as ledger:
        _decide(_unsettled(ledger, key), "later")
    return f"Left {key} for later."


def _decide(entry: Entry, decision: Decision) -> None:
    entry.decision, entry.decided = decision, time.time_ns() // 1_000_000


def _unsettled(ledger: Ledger, key: str) -> Entry:
    entry = ledger.suggestions.get(key)
    if entry is None:
        raise _not_on_offer(key)
    if entry.settled:
        raise Refusal(f"{key} was already {entry.decision}. For what is on offer, see: /team:suggest")
    return entry


def _not_on_offer(key: str) -> Refusal:
    return Refusal(f'There is no proposal "{plain(key)}". For what is on offer, see: /team:suggest')


def _check_team(root: Path, draft: Draft) -> list[str]:
    """Runs the six checks before the file exists, and returns their warnings."""
    document = JsonDocument(root / draft.path, json.loads(draft.text), draft.text)
    recipe = Recipe(Source(document.path, "project", False), document, TeamFile.model_validate(document.fields), [])
    examined = examine(Catalog(root), recipe)
    if errors := [problem.message for problem in examined.problems if problem.error]:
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
