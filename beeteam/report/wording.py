"""The phrases that every format of a report shares."""

from __future__ import annotations

from beeteam.evidence.handoff import Evidence, Finding
from beeteam.report.model import Report
from beeteam.report.proof import CheckResult, Counts, LintResult, Proof, SuiteResult
from beeteam.text import code_span

_DIFF_LINES = 80
_QUOTE_LINES = 6  # at each end of a long quote
_PROVED = {"regression": "proved regression", "gap": "proved gap", "new fault": "proved fault in new code"}
_OUTCOMES = {
    "fails otherwise": "fails for another reason",
    "flaky": "is flaky",
    "killed": "was killed",
    "not run": "was not run",
}
_STANDINGS = {"older": "older than this change", "quoted": "quoted, not run"}


def verdict(report: Report) -> str:
    if report.verdict == "fixes_required":
        return "fixes required" if report.fixes else "fixes required, but no critical fix is verified"
    if report.proof_expected and not report.findings_expected:
        return ""
    if report.result != "success":
        return "none, since the run is incomplete"
    return ("no further fixes needed" if report.written else "no fixes needed") if report.verdict else ""


def why(report: Report) -> str:
    """The sentence that follows the proof's state."""
    if report.proof.why:
        return " ".join([report.proof.why[0].upper() + report.proof.why[1:], *_lint_caveats(report.proof)])
    return {
        "proved": "The check fails without the patch and passes with it.",
        "reproduced": "A check shows the bug, but no patch is proved.",
        "unproved": "No check has shown the bug.",
    }[report.proof.state]


def outcome(check: SuiteResult) -> str:
    """How one of the engine's own commands ended. A suite's verdict is the gate's, and is never made again here."""
    if check.green is None:
        ended = "hit its time limit" if check.code is None else "failed" if check.code else "passed"
        return f"{ended}: {check.reason}" if check.reason else ended
    if not check.green:
        return f"failed: {check.reason}" if check.reason else "failed"
    return "passed" if check.code == 0 else check.reason or "no test that passed before fails"


def standing(report: Report, finding: Finding) -> str:
    """What a finding rests on, after its mark from a second review."""
    kind = report.results[finding.id].kind if finding.id in report.results else ""
    words = _STANDINGS.get(finding.standing, finding.standing)
    if finding.standing == "proved":
        words = _PROVED.get(kind, words)
    elif finding.standing == "quoted" and not finding.citations:
        words = "observed by a worker"
    return f"{finding.status}, {words}" if finding.status else words


def check_of(report: Report, finding: Finding) -> CheckResult | None:
    result = report.results.get(finding.id)
    if result and result.check:
        return result.check
    return CheckResult(**vars(finding.check)) if finding.check else None


def before_and_after(check: CheckResult) -> str:
    """Says what a check does without a patch or a change, and with it."""
    before, after = _counted(check.before, check.counts_before), _counted(check.after, check.counts_after)
    if check.after == "not run":
        ran = before
    elif check.mended:
        ran = f"{before} without the change, fails with an earlier patch, and {after} with this one"
    elif before == after:
        ran = f"{before} with and without the change"
    elif check.before == "not run":
        ran = f"{after} with the change, and was not run without it"
    else:
        ran = f"{before} without the change, and {after} with it"
    return f"{ran} ({check.note})" if check.note else ran


def _counted(outcome: str, counts: Counts | None) -> str:
    if not (counts and counts.runs):
        return _OUTCOMES.get(outcome, outcome)
    if outcome == "passes":
        return f"passes {counts.runs} of {counts.runs} runs"
    if outcome in ("fails", "flaky"):
        return f"fails {counts.failures} of {counts.runs} runs"
    return _OUTCOMES.get(outcome, outcome)


def suite(result: SuiteResult) -> str:
    """Returns `outcome` and `asides` on one line."""
    return ". ".join(part.rstrip(".") for part in (outcome(result), *asides(result)))


def lint(result: LintResult) -> str:
    """Says how a linter did. One that was skipped is never said to pass."""
    return {
        "passed": "passes",
        "nothing new": "complains as it did before, and of nothing that the patch adds",
        "failed": "fails on what the patch adds",
        "skipped": f"was skipped. {result.reason}",
    }[result.state]


def _lint_caveats(proof: Proof) -> list[str]:
    caveats = []
    for state, opening in (("failed", "It fails"), ("skipped", "Not run on it:")):
        commands = dict.fromkeys(code_span(one.command) for one in proof.lints if one.state == state)
        if commands:
            caveats.append(f"{opening} {', '.join(commands)}.")
    return caveats


def asides(result: SuiteResult) -> list[str]:
    """The notes on a run of the suite, and its flaky tests unless a note is about them."""
    told = any(test in note for test in result.flaky for note in result.notes)
    return [*([f"Flaky: {', '.join(result.flaky[:30])}."] if result.flaky and not told else []), *result.notes]


def stretches(citation: Evidence) -> list[str]:
    """The cited lines, or the two ends of a long passage."""
    lines = citation.quote.split("\n")
    if len(lines) <= 3 * _QUOTE_LINES:
        return [citation.quote]
    return ["\n".join(lines[:_QUOTE_LINES]), "\n".join(lines[-_QUOTE_LINES:])]


def diff(report: Report) -> tuple[str, int]:
    """The start of the patch without git's bookkeeping, and how many lines follow it."""
    lines = [line for line in report.proof.diff.removesuffix("\n").split("\n") if not line.startswith("index ")]
    return "\n".join(lines[:_DIFF_LINES]), max(0, len(lines) - _DIFF_LINES)


def footnote(report: Report) -> str:
    """What was checked, and what that does not show."""
    ran = "The engine ran each check itself." if report.proof.checks or report.results else ""
    if ran and not (report.findings or report.unverified):
        return ran
    commands = ", and each command in the workers' transcripts"
    if report.by_hand:
        commands = ". The run had no transcripts, so no worker's command could be confirmed"
    limit = "That shows that the code is as quoted, not that the conclusions are right."
    return f"{ran} Each quote was looked up in its file{commands}. {limit}".lstrip()
