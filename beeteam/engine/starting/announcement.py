"""Words the line with which a run starts."""

from __future__ import annotations

from beeteam.run import estimate
from beeteam.run.session import Session
from beeteam.run.state import Run
from beeteam.text import one_line


def first_line(run: Run) -> str:
    """Returns the line that says what will run, on what, and at what estimated cost."""
    work = ", ".join(_steps(run))
    if run.recipe.scope.text:
        work += f" on {one_line(run.recipe.scope.text)}"
    cost = f"{run.settings.estimate:,} tokens"
    if run.settings.history:
        cost += f" ({run.settings.history})"
    return f"Started {run.name}{_where(run.session)}. Runs {work}. Estimate: {cost}."


def _where(session: Session) -> str:
    if not session.id:
        return ""
    if session.why:
        return f" on {session.backend}, since {session.why}"
    return f" on {session.backend}"


def _steps(run: Run) -> list[str]:
    names = []
    for step in estimate.expected_steps(run.recipe, run.task, run.forced):
        workers = estimate.workers(run.recipe, step)
        if workers > 1 and run.recipe.scope.shares:
            names.append(f"{step.id} (×{workers})")
        else:
            names.append(step.id)
    return names
