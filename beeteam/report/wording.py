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
    """Returns the verdict in words, or "" if the report has none."""
    if report.verdict == "fixes_required":
        if report.fixes:
            return "fixes required"
        return "fixes required, but no critical fix is verified"
    if report.proof_expected and not report.findings_expected:
        return ""
    if report.result != "success":
        return "none, since the run is incomplete"
    if not report.verdict:
        return ""
    if report.written:
        return "no further fixes needed"
    return "no fixes needed"


def why(report: Report) -> str:
    """Returns the sentence that follows the proof's state."""
    if report.proof.why:
        return " ".join([report.proof.why[0].upper() + report.proof.why[1:], *_lint_caveats(report.proof)])
    return {
        "proved": "The check fails without the patch and passes with it.",
        "reproduced": "A check shows the bug, but no patch is proved.",
        "unproved": "No check has shown the bug.",
    }[report.proof.state]


def outcome(result: SuiteResult) -> str:
    """Says how one of the engine's own commands ended. A suite's verdict is the gate's, and is not made again here."""
    if result.green:
        if result.code == 0:
            return "passed"
        return result.reason or "no test that passed before fails"
    ended = _ending(result.code) if result.green is None else "failed"
    if result.reason:
        return f"{ended}: {result.reason}"
    return ended


def _ending(code: int | None) -> str:
    if code is None:
        return "hit its time limit"
    return "failed" if code else "passed"


def standing(report: Report, finding: Finding) -> str:
    """Says what a finding rests on, after its mark from a second review."""
    result = report.results.get(finding.id)
    words = _STANDINGS.get(finding.standing, finding.standing)
    if finding.standing == "proved" and result:
        words = _PROVED.get(result.kind, words)
    elif finding.standing == "quoted" and not finding.citations:
        words = "observed by a worker"
    if finding.status:
        return f"{finding.status}, {words}"
    return words


def check_of(report: Report, finding: Finding) -> CheckResult | None:
    """Returns the finding's check with its outcomes, or as not run if it has no result, or None if it has no check."""
    result = report.results.get(finding.id)
    if result and result.check:
        return result.check
    if finding.check:
        return CheckResult(**vars(finding.check))
    return None


def before_and_after(check: CheckResult) -> str:
    """Says what a check does without a patch or a change, and with it."""
    before = _counted(check.before, check.counts_before)
    after = _counted(check.after, check.counts_after)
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
    if check.note:
        return f"{ran} ({check.note})"
    return ran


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
        commands = dict.fromkeys(code_span(result.command) for result in proof.lints if result.state == state)
        if commands:
            caveats.append(f"{opening} {', '.join(commands)}.")
    return caveats


def asides(result: SuiteResult) -> list[str]:
    """Returns the notes on a run of the suite, after its flaky tests unless a note is about them."""
    is_noted = any(test in note for test in result.flaky for note in result.notes)
    if not result.flaky or is_noted:
        return list(result.notes)
    return [f"Flaky: {', '.join(result.flaky[:30])}.", *result.notes]


def stretches(citation: Evidence) -> list[str]:
    """Returns the cited lines, or the two ends of a long passage."""
    lines = citation.quote.split("\n")
    if len(lines) <= 3 * _QUOTE_LINES:
        return [citation.quote]
    return ["\n".join(lines[:_QUOTE_LINES]), "\n".join(lines[-_QUOTE_LINES:])]


def diff(report: Report) -> tuple[str, int]:
    """Returns the start of the patch without git's bookkeeping, and how many lines follow it."""
    lines = [line for line in report.proof.diff.removesuffix("\n").split("\n") if not line.startswith("index ")]
    return "\n".join(lines[:_DIFF_LINES]), max(0, len(lines) - _DIFF_LINES)


def footnote(report: Report) -> str:
    """Says what was verified, and what that does not show."""
    ran = ""
    if report.proof.checks or report.results:
        ran = "The engine ran each check itself."
    if not any(step.role and step.state == "done" for step in report.steps) and report.proof.suites:
        return "No model took part. The engine ran each test itself."
    if report.proof_expected and all(step.state == "skipped" for step in report.steps if step.role):
        return "No model took part."
    if ran and not (report.findings or report.unverified):
        return ran
    commands = ", and each command in the workers' transcripts"
    if report.by_hand:
        commands = ". The run had no transcripts, so no worker's command could be confirmed"
    limit = "That shows that the code is as quoted, not that the conclusions are right."
    return f"{ran} Each quote was looked up in its file{commands}. {limit}".lstrip()
