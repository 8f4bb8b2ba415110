"""What a step's handoff holds: as an example for the brief, and as a schema for the handoff tool."""

from __future__ import annotations

from typing import Any

from beeteam.engine.handoffs import assignments, claims
from beeteam.evidence.schema import handoff_schema
from beeteam.run.flow import messaging
from beeteam.run.flow.conditions import flags_named
from beeteam.run.recipe import REQUIRED_RETURNS
from beeteam.run.state import Run

_CHECK = {"command": "…", "files": ["tests/test_x.py"], "expect": "text of its failure"}
_EXAMPLES: dict[str, Any] = {
    "plan": "the changes that you intend, file by file, and how you will test them",
    "approved": True,
    "tests": {"command": "a command that runs only the new tests"},
    "root_cause": "what is wrong, where, and why it gives the symptom",
    "repro": "the input or command, and observed against expected",
    "check": _CHECK,
    "verdict": "fixes_required",
    "document": "your full text, in Markdown",
    "timeline": [{"time": "ISO 8601, with its zone", "event": "what happened", "source": "where you saw it"}],
    "hypotheses": [{"claim": "a cause", "outcome": "survived, refuted or open", "reason": "the evidence that decided"}],
    "tried": ["each kind of input that you tried, in a line"],
    "sweep": {"command": "…", "files": ["sweep.py"]},
    "keep": ["an id", {"id": "an id", "severity": "low"}],
    "merge": [{"ids": ["an id", "another"], "title": "one title for both"}],
    "drop": [{"id": "an id", "reason": "why it does not hold"}],
    "messages": [],
    "not_covered": [],
}
_NOT_IN_EXAMPLE = ("declined", "dispute", "include", "disputed", "judged")


def useful_flags(run: Run, step: str) -> list[str]:
    """Returns the flags that could still call in a step."""
    later = run.descendants(step)
    beside = [name for name in run.steps if name != step and name not in (*later, *run.ancestors(step))]
    whens = {name: run.steps[name].step.when for name in (*later, *beside) if name not in run.forced}
    return sorted({flag for name, when in whens.items() for flag in flags_named(when, only_late=name in beside)})


def sums_up(run: Run, step: str) -> bool:
    """Says whether the step writes the report from the findings of earlier steps."""
    spec = run.steps[step].step
    earlier = any(run.steps[name].findings for name in run.ancestors(step))
    return spec.report and "findings" in spec.returns and earlier


def takes_checks(run: Run, step: str) -> bool:
    """Says whether the step's findings may carry checks."""
    return run.steps[step].step.copy and claims.are_tested(run, step) and run.may_run_code and not sums_up(run, step)


def fields(run: Run, step: str) -> list[str]:
    """Returns the fields of a handoff that the step uses, besides `status` and `summary`."""
    spec = run.steps[step].step
    if spec.judges:
        return ["approved"]
    sweeps = "sweep" in spec.returns and takes_checks(run, step)
    returns = [name for name in spec.returns if name != "sweep" or sweeps]
    wanted = {
        "plan": run.needs_plan(step),
        "tests": spec.proof == "red",
        "dispute": spec.proof == "green",
        "check": "root_cause" in spec.returns and takes_checks(run, step),
        "declined": spec.solves,
        "disputed": spec.solves and any("sweep" in progress.step.returns for progress in run.steps.values()),
        "judged": sweeps,
        "include": spec.solves or ("root_cause" in spec.returns and takes_checks(run, step)),
        "assignments": bool(assignments.takers(run, step)),
        "messages": spec.claim or (run.session.backend != "teammates" and bool(messaging.colleagues(run, step))),
        "not_covered": bool(spec.files),
        "findings": not (run.writes(step) or spec.solves),
        **dict.fromkeys(("keep", "merge", "drop"), sums_up(run, step)),
    }
    return list(dict.fromkeys([*returns, *(name for name, used in wanted.items() if used)]))


def requirement(run: Run, step: str) -> str:
    """Returns the sentences on what a handoff must have, which the brief and the tool's schema share."""
    needed = [f"`{name}`" for name in run.steps[step].step.returns if name in (*REQUIRED_RETURNS, "check")]
    when_done = ""
    if needed:
        when_done = f" If done, also {', '.join(needed)}."
    return f"Required: `status`, `summary`.{when_done}"


def schema(run: Run, step: str) -> dict[str, Any]:
    """Returns the JSON schema of the step's handoff, for the handoff tool."""
    extras = []
    if takes_checks(run, step):
        extras.append("check")
    if run.judges_users_change(step):
        extras.append("suggestion")
    if run.steps[step].step.blind:
        extras.append("other_bug")
    shape = handoff_schema(fields(run, step), useful_flags(run, step), extras=extras)
    return {**shape, "description": requirement(run, step)}


def example(run: Run, step: str) -> dict[str, Any]:
    """Returns an example of the step's handoff, for its brief."""
    names = ["plan"] if run.needs_plan(step) else fields(run, step)
    if "tests" in names and "tests" in run.recipe.gates:
        names.remove("tests")
    examples = {**_EXAMPLES, "assignments": [_assignment(run, step)], "findings": [_finding(run, step)]}
    summary = "your result in a few sentences, with what you could not check"
    if "approved" in names:
        summary = "your reasons"
    shown = {name: examples[name] for name in names if name not in _NOT_IN_EXAMPLE}
    return {"status": "done", "summary": summary, **shown}


def _finding(run: Run, step: str) -> dict[str, Any]:
    spec = run.steps[step].step
    finding = {"title": "the fault in one line", "severity": "high", "category": "bug", "fix": "the change to make"}
    if spec.blind:
        return {**finding, "check": _CHECK}
    evidence = [{"path": "dir/file.ext", "line": 12, "quote": "that whole line, copied exactly"}]
    cited = {**finding, "detail": "why it matters", "evidence": evidence}
    if takes_checks(run, step) and "root_cause" not in spec.returns:
        return {**cited, "check": _CHECK}
    return cited


def _assignment(run: Run, step: str) -> dict[str, Any]:
    assignment: dict[str, Any] = {"id": "short-name"}
    if any(not (taker.role or taker.claim) for taker in assignments.takers(run, step)):
        assignment["role"] = run.recipe.assignable[0]
    if run.recipe.may_write:
        assignment["owns"] = ["dir/file.ext", "other-dir/**"]
    return {**assignment, "task": "all that its worker needs to know", "after": []}
