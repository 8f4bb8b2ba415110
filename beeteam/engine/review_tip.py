"""What a run is about, and review gates, which hold only as long as its commit does."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Sequence
from pathlib import Path

from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.repo.scope import targets
from beeteam.run.events.steps import Failed, Reopened, TipMoved, ToldOfTip
from beeteam.run.events.user import Show
from beeteam.run.recipe import ResolvedRecipe
from beeteam.run.scope import Scope
from beeteam.store import dismissals, files
from beeteam.store.runs import RunFolder

MAX_MOVES = 3


def with_scope(
    root: Path,
    recipe: ResolvedRecipe,
    task: str,
    *,
    cwd: Path,
    exclude: Sequence[str] = (),
    full: bool = False,
    skipped: Collection[str] = (),
    comment: bool = False,
) -> ResolvedRecipe:
    """Returns the recipe with the diff or the files that the run covers.

    `cwd` is where the user stands, and `skipped` are the steps that they have turned off.
    """
    # These are slow to load, and hooks import this module.
    from beeteam.repo.scope import descriptions, diffs, shares
    from beeteam.report.pull_request import history, posting

    base = recipe.base(root)
    gated = any(gate.review for gate in recipe.gates.values())
    dismissals.read(root)  # A damaged file is refused now, and not when the report is due.
    if recipe.on_change:
        target = targets.find(base, task, cwd=cwd, committed=gated)
        if comment:
            posting.pull_request_for(base, target.pull_request, target.tip, target.head)
        earlier: list[history.Review] = []
        if not (full or recipe.proves_change):
            earlier, trouble = history.reviews(root, base, target.pull_request)
            if trouble:
                target = dataclasses.replace(target, notes=(*target.notes, trouble))
        readers = [f"{recipe.name}/{step.id}" for step in recipe.steps if step.id not in skipped]
        # A gate approves a whole commit, so its reviewers read all of it each time.
        scope = diffs.changes(base, target, cwd=cwd, exclude=exclude, readers=readers, earlier=earlier, whole=gated)
        last = next((review for review in earlier if review.run == scope.since), None)
        if last:
            scope = dataclasses.replace(scope, earlier=[finding.model_dump() for finding in last.findings])
        description = descriptions.of_change(base, scope, with_commits=recipe.proves_change)
        scope = dataclasses.replace(scope, description=description)
        if recipe.proves_change:  # A proof is always of the whole change, and no later review follows on from it.
            scope = dataclasses.replace(scope, series="")
    elif recipe.about == "files":
        scope = shares.split_files(base, task, cwd)
    elif gated and not recipe.may_write:
        scope = Scope(head=targets.tip(base, "HEAD"), tip="HEAD")
    else:
        return recipe
    return dataclasses.replace(recipe, scope=scope)


def share_diff(folder: RunFolder, number: int) -> Path:
    """Returns the path of the diff of one share of a large change. Shares are numbered from 1."""
    return folder.path / f"share-{number}.diff"


def save_diff(folder: RunFolder, scope: Scope) -> Scope:
    """Writes the diffs into the run's folder, and returns the scope without them."""
    if scope.diff:
        files.replace(folder.diff, scope.diff.encode("utf-8", "replace"))
    for number, diff in enumerate(scope.share_diffs, 1):
        files.replace(share_diff(folder, number), diff.encode("utf-8", "replace"))
    return dataclasses.replace(scope, diff="", share_diffs=[])


def follow_tip(live: LiveRun, *, online: bool = True) -> None:
    """Reopens the gates, and all that rests on them, if the commit under review is no longer the tip."""
    run = live.run
    ref = live.run.recipe.scope.tip
    gated = [step for step in run.steps if run.review_gates(step)]
    if run.result or run.cancelled or not (gated and run.head and ref):
        return
    if ref.startswith("pr:") and not online:
        return
    head = targets.tip(live.base, ref)
    if head == run.head:
        return
    if not head:
        live.record(Show(f"The tip of {ref} cannot be learned, so the gates hold for {run.head[:12]} only."))
        return
    live.record(TipMoved(head))
    if run.recipe.on_change:
        _renew_diff(live)
    stale = [step for step in gated if run.steps[step].state == "done"]
    begun = [step for step, progress in run.steps.items() if progress.state in ("running", "done")]
    resting_on_stale = [step for step in begun if set(stale) & set(run.ancestors(step))]
    for step in [*stale, *resting_on_stale]:
        live.record(Reopened(step, f"the tip has moved to {head[:12]}"))
    if run.moves > MAX_MOVES:
        for step in gated:
            live.record(Failed(step, f"the tip moved more than {MAX_MOVES} times during the review"))


def _renew_diff(live: LiveRun) -> None:
    """The shares were cut for the old tip, so each of their readers now gets the whole diff."""
    from beeteam.repo.scope import diffs
    from beeteam.store import config

    count = len(live.run.recipe.scope.shares)
    try:
        target = targets.find(live.base, live.run.task, cwd=live.base, committed=True)
        exclude = config.load(live.root).teams.review.exclude
        diff = diffs.changes(live.base, target, cwd=live.base, exclude=exclude).diff
    except Refusal:  # An old diff would mislead, and the brief names the commit.
        for path in [live.folder.diff, *(share_diff(live.folder, number + 1) for number in range(count))]:
            path.unlink(missing_ok=True)
    else:
        save_diff(live.folder, Scope(diff=diff, share_diffs=[diff] * count))


def has_moved_under(live: LiveRun, step: str) -> bool:
    """Says whether the step is a review gate whose commit is no longer the tip."""
    return bool(live.run.review_gates(step)) and live.run.steps[step].commit != live.run.head


def tell_of_move(live: LiveRun, step: str) -> str:
    """Moves the step on to the new tip, and returns what to tell its worker."""
    reviewed = live.run.steps[step].commit
    head = live.run.head
    live.record(ToldOfTip(step))
    return f"The tip has moved from {reviewed} to {head}, and a gate holds at one commit. Review what changed."
