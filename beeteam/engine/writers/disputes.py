"""A writer who finds a frozen test wrong sends it back to its author, and goes on once red is proved again."""

from __future__ import annotations

from beeteam.engine.handoffs.outcomes import WorkRejected
from beeteam.engine.referee import gates
from beeteam.engine.transaction import LiveRun
from beeteam.engine.writers import frozen, proofs
from beeteam.evidence.handoff import Handoff
from beeteam.run.events.steps import Remarked, Reopened
from beeteam.run.events.writers import Thawed
from beeteam.run.flow.repeats import may_repeat
from beeteam.text import count, one_line


def is_dispute(live: LiveRun, step: str, handoff: Handoff) -> bool:
    """Says whether the handoff disputes a frozen test that its step must make pass."""
    return bool(handoff.dispute.strip() and live.run.writes(step) and _open_to(live, step))


def take(live: LiveRun, step: str, handoff: Handoff) -> None:
    """Reopens the tests' author, and makes the step wait for it. Raises WorkRejected if the dispute is refused."""
    run = live.run
    by_author = _open_to(live, step)
    named = [author for author, proof in by_author.items() if any(path in handoff.dispute for path in proof.files)]
    author = (named or list(by_author))[-1]
    frozen.reject_tampering(live)
    _reject_if_disputed_too_often(live, author)
    proof = by_author[author]
    proof.corrected = sorted({*proof.corrected, *(path for path in frozen.changed(live) if path in proof.files)})
    proofs.save(live, author, proof)
    gates.forget_verdicts(live.folder)
    live.record(Remarked(author, _request(step, handoff.dispute, proof.corrected)))
    if run.steps[author].settled:  # Another writer's dispute may have reopened it already.
        live.record(Thawed([path for path in proof.files if path not in proof.corrected]))
        live.record(Reopened(author, f"{step} disputes a test: {one_line(handoff.dispute, 200)}", "dispute"))
    resumed = f"This step's work so far is in the files. It stopped to dispute a test: {handoff.dispute}"
    live.record(Remarked(step, f"{resumed}\nThe handoff of {author} has the answer. Go on from there."))
    live.record(Reopened(step, f"it goes on when {author} has answered"))


def _open_to(live: LiveRun, step: str) -> dict[str, proofs.RedProof]:
    """Returns the red tests that the step must make pass, by the step that wrote them."""
    return {author: proof for author, proof in proofs.by_step(live).items() if author in live.run.ancestors(step)}


def _reject_if_disputed_too_often(live: LiveRun, author: str) -> None:
    progress = live.run.steps[author]
    if not progress.settled or may_repeat(progress, "dispute"):
        return
    raise WorkRejected(
        f"The tests were disputed {count(progress.repeats['dispute'], 'time')} already, and stand. "
        "Make them pass, and hand off without "
        "`dispute`. If that cannot be right, hand off as blocked instead, so that the user can correct them."
    )


def _request(step: str, reason: str, corrected: list[str]) -> str:
    correction = ""
    if corrected:
        correction = f"\nThe user has corrected {', '.join(corrected)}. Leave that as it is."
    return (
        f"This step's tests are already in the files, and {step} disputes them:\n{reason}\n"
        "Judge that by the task, not by the code. Mend the test if it is wrong; otherwise leave it, and say why "
        "in your summary. Part of the change may be written by now, so the engine runs the tests on the source "
        f"as it was.{correction}"
    )
