"""Where each review gate stands."""

from __future__ import annotations

from beeteam.run.state import Run


def review_gates(run: Run) -> dict[str, dict[str, str]]:
    """Each gate's `state` (open, satisfied or refused), with the `commit` that it holds at."""
    found = {}
    for gate in (name for name, gate in run.recipe.gates.items() if gate.review):
        steps = [p for name, p in run.steps.items() if gate in run.review_gates(name) and not p.rounds]
        judged = [p for p in steps if p.state == "done" and p.commit == run.head and run.role(p.step.id).reviewer]
        state = "satisfied" if steps and len(judged) == len(steps) and not any(p.cut_short for p in judged) else "open"
        found[gate] = {"state": state if all(p.approves for p in judged) else "refused", "commit": run.head}
    return found
