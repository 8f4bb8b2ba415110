"""Says what the user should do next, given a report."""

from __future__ import annotations

from beeteam.evidence.handoff import Finding
from beeteam.evidence.merge import related
from beeteam.report.model import Report
from beeteam.text import count

EPIC_SIZE = 3


def recommend(report: Report) -> list[str]:
    """Returns the lines of the report's recommendation, of which there is at least one."""
    advice = []
    if report.result != "success":
        advice.append("Run the missing steps before you rely on this report.")
    is_proved = report.proof.state == "proved"
    if report.proof.patch and is_proved:
        advice.append(f"Apply the patch: bee-team apply {report.run}")
    elif report.proof.patch:
        advice.append(f"The patch is not proved. To take it as it is: bee-team apply {report.run}")
    if report.fixes:
        fixes = count(len(report.fixes), "critical fix", "critical fixes")
        if is_proved and not report.proof.open:
            advice.append(f"Make {fixes}, unless the patch already does.")
        else:
            advice.append(f"Make {fixes}.")
    if report.follow_ups:
        advice.append(_how_to_file(report.follow_ups))
    if any(not doubt.finding_stands for doubt in report.unverified):
        advice.append("Check the unverified claims yourself before you act on them.")
    grave = [finding for finding in report.set_aside if finding.must_fix]
    if grave:
        advice.append(f"Look at {count(len(grave), 'grave finding')} that the last step left out.")
    if not advice:
        advice.append(_nothing_to_do(report))
    cut_short = [step.id for step in report.steps if step.cut_short]
    warnings = [f"The budget cut {name} short, so do not take its silence for a pass." for name in cut_short]
    return warnings + advice


def _how_to_file(follow_ups: list[Finding]) -> str:
    shared, group = related(follow_ups)
    if len(group) < EPIC_SIZE:
        return f"File {count(len(follow_ups), 'issue')} for the follow-up work."
    epic = f"Open an epic for the {len(group)} related follow-ups {shared}"
    others = len(follow_ups) - len(group)
    if others:
        return f"{epic}, and file the other {others} apart."
    return f"{epic}."


def _nothing_to_do(report: Report) -> str:
    if report.proof.untested:
        return "To have tests written for the untested parts, in Claude Code: /team:run cover"
    is_about_a_change = report.proof_expected and report.subject and not report.cause_expected
    if report.proof.own_tests or (is_about_a_change and report.proof.state == "proved"):
        return "Nothing that was run calls for a change."
    if is_about_a_change and report.proof.state == "unproved":
        return "Nothing was proved. See to what the result names, and prove the change again."
    if report.proof.state == "reproduced":
        return "The bug is reproduced, but there is no patch. Start from the check above."
    if report.proof_expected and not report.findings_expected:
        return "Nothing was proved. Try again with an input or a command that shows the bug."
    if report.document and report.summary:
        return "See the text above. It is its author's own, and was not checked."
    return "No verified finding calls for a change."
