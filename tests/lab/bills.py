"""The example project, and what scripted workers find in it."""

import shutil
import subprocess

from lab.client import CHECKOUT
from lab.model import use

SYMPTOM = "splitting 100 cents three ways loses a cent"
COMMAND = "python3 -m bills 100 3"
CAUSE = "split() divides with // and drops the remainder, so the shares add up to less than the total."


def git(project, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.run(
        ["git", *identity, *arguments], cwd=project, check=True, capture_output=True, text=True
    ).stdout


def copy_to(project, branch="find-the-cent"):
    shutil.copytree(CHECKOUT / "examples/bills", project, ignore=shutil.ignore_patterns("__pycache__", ".*_cache"))
    git(project, "init", "-q")
    git(project, "checkout", "-q", "-b", branch)
    git(project, "add", ".")
    git(project, "commit", "-q", "-m", "Split bills")
    return project


def citation(quote="each = total // people", line=3, path="bills/split.py"):
    return {"path": path, "line": line, "quote": quote}


def finding(title="The remainder of the division is lost", severity="critical", evidence=None, **more):
    fix = "Use divmod, and give one more cent to each of the first `remainder` people."
    evidence = [citation()] if evidence is None else evidence
    return {"title": title, "severity": severity, "category": "bug", "fix": fix, "evidence": evidence, **more}


def handoff(*findings, **more):
    return {
        "status": "done",
        "summary": "Floor division loses the remainder." if findings else "Nothing to report.",
        "root_cause": CAUSE,
        "repro": f"{COMMAND} prints 33 33 33, which is 99.",
        "verdict": "fixes_required" if findings else "no_fixes_needed",
        "findings": list(findings),
        **more,
    }


OBSERVED = finding(evidence=[citation(), {"command": COMMAND, "output": "33 33 33"}])
UNTESTED = finding(
    "No test has a total that does not divide evenly",
    "medium",
    [citation("return [each] * people", 4)],
    category="test",
    fix="Test that the shares always add up to the total.",
)
HANDOFFS = {
    "investigate": handoff(finding()),
    "live-test": handoff(OBSERVED),
    "consolidate": handoff(OBSERVED, UNTESTED),
}


def investigate(worker):
    if worker.step == "live-test":
        yield [use("Bash", command=COMMAND)]
    yield worker.hand_off(HANDOFFS.get(worker.step, handoff()))
