"""What a run is about, and review gates, which hold only as long as its commit does."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.repo.scope import diffs, shares
from beeteam.run.recipe import ResolvedRecipe
from beeteam.run.scope import Scope
from beeteam.store import files
from beeteam.store.runs import RunFolder

MAX_MOVES = 3


def with_subject(root: Path, recipe: ResolvedRecipe, task: str) -> ResolvedRecipe:
    gated = any(gate.review for gate in recipe.gates.values())
    if recipe.about == "changes":
        scope = diffs.changes(recipe.base(root), task, committed=gated)
    elif recipe.about == "files":
        scope = shares.split_files(recipe.base(root), task)
    elif gated and not recipe.may_write:
        scope = Scope(head=diffs.tip(recipe.base(root), "HEAD"), tip="HEAD")
    else:
        return recipe
    return dataclasses.replace(recipe, scope=scope)


def save_diff(folder: RunFolder, scope: Scope) -> None:
    if scope.diff:
        files.replace(folder.diff, scope.diff.encode("utf-8", "replace"))


def follow_tip(live: LiveRun, *, online: bool = True) -> None:
    """Reopens the gates, and all that rests on them, if the commit under review is no longer the tip."""
    run, ref = live.run, live.run.recipe.scope.tip
    gated = [step for step in run.steps if run.review_gates(step)]
    if run.result or run.cancelled or not (gated and run.head and ref) or (ref.startswith("pr:") and not online):
        return
    head = diffs.tip(live.base, ref)
    if head == run.head:
        return
    if not head:
        live.record("note", text=f"The tip of {ref} cannot be learned, so the gates hold for {run.head[:12]} only.")
        return
    live.record("tip_moved", head=head)
    if run.recipe.about == "changes":
        try:
            save_diff(live.folder, diffs.changes(live.base, run.task, committed=True))
        except Refusal:
            live.folder.diff.unlink(missing_ok=True)  # An old diff would mislead, and the brief names the commit.
    stale = [step for step in gated if run.steps[step].state == "done"]
    later = [s for s, p in run.steps.items() if p.state in ("running", "done") and set(stale) & set(run.ancestors(s))]
    for step in [*stale, *later]:
        live.record("reopened", step=step, reason=f"the tip has moved to {head[:12]}")
    for step in gated if run.moves > MAX_MOVES else ():
        live.record("failed", step=step, reason=f"the tip moved more than {MAX_MOVES} times during the review")


def moved_under(live: LiveRun, step: str) -> str:
    """Why this step's review cannot count, or "" if it is of the tip."""
    progress, head = live.run.steps[step], live.run.head
    if not live.run.review_gates(step) or progress.commit == head:
        return ""
    reviewed = progress.commit
    live.record("told_of_tip", step=step)
    return f"The tip has moved from {reviewed} to {head}, and a gate holds at one commit. Review what changed."
