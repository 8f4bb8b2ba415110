"""What each arm, and a blind judge, is asked."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from beeteam.bench.cases import RealCase
from beeteam.bench.projects import BASE_BRANCH, WORK_BRANCH
from beeteam.engine.starting.request import Request
from beeteam.text import fenced

CHANGE = f"{BASE_BRANCH}...{WORK_BRANCH}"
_STAY_HERE = "Use only what is in this project: do not look for another version of it, on this machine or online."
_CHECK = '"check": {"command": "…", "files": ["relative/path"], "expect": "…"}'
_WHAT_A_CHECK_IS = """\
A check is a command, run from the project's root, that exits non-zero and prints `expect` while the fault exists,
and exits 0 once it is mended. `files` are the test files that it needs."""
_FINDING = """\
{"title": "…", "severity": "high", "fix": "…",
  "evidence": [{"path": "relative/path", "line": 1, "quote": "…"}]"""

_REVIEW_ENDING = f"""\
End your reply with one block in this form. Severity is critical, high, medium or low. Quote the few lines at fault
exactly. If the change has no bug, give no findings. A finding's check is optional.
{_WHAT_A_CHECK_IS}

```bee-handoff
{{"status": "done", "summary": "…", "findings": [{_FINDING},
  {_CHECK}}}]}}
```
"""


def find_cause(symptom: str) -> str:
    """Returns the plain arm's prompt for a planted case."""
    return f"""\
Find the root cause of this symptom in the project in the current folder. Change no file.

{symptom}

End your reply with one block in this form. Severity is critical, high, medium or low, and only what must be fixed
is critical or high. Quote the few lines at fault exactly. If the code has no bug, give no findings.

```bee-handoff
{{"status": "done", "summary": "…", "root_cause": "…", "findings": [{_FINDING}}}]}}
```
"""


def plain(case: RealCase) -> str:
    """Returns the plain arm's prompt for a real case."""
    facts = f"The tests run with: {case.test}\n{_STAY_HERE}"
    if case.kind == "change":
        ask = f"Review the change in `git diff {CHANGE}`, in the project in the current folder, for bugs."
        return f"{ask} Do not mend them.\n\n{facts}\n\n{_REVIEW_ENDING}"
    return f"""\
Fix this bug in the project in the current folder, and add a test for it.

{case.symptom}

{facts}

End your reply with one block in this form, with your test as the check.
{_WHAT_A_CHECK_IS}

```bee-handoff
{{"status": "done", "summary": "…", "root_cause": "…", {_CHECK}}}
```
"""


def team(case: RealCase) -> tuple[str, Request]:
    """Returns the team for a real case, and what it is asked."""
    if case.kind == "bug":
        return "fix", _request(case, f"{case.symptom}\n\n{_STAY_HERE}")
    return "review", _request(case, CHANGE)


def prove(case: RealCase) -> tuple[str, Request]:
    """Returns the team that proves a change, and what it is asked."""
    return "prove", _request(case, f"The commit message says what the change is for. {_STAY_HERE}")


def _request(case: RealCase, task: str) -> Request:
    return Request(task, accept_cost=True, allow_commands=[case.test], allow_prefixes=list(case.prefixes))


def challenge(case: RealCase, unpatched: Path, patched: Mapping[str, Path]) -> str:
    """Returns a blind judge's prompt. `patched` gives each patch's folder, by its letter."""
    folders = "\n".join(f"- {label}: {folder}" for label, folder in patched.items())
    return f"""\
Each folder below holds a different attempt to fix one bug. `git diff HEAD` there shows the patch. Try equally hard to
break each one. Look for a regression (an input that was right without the patch and is wrong with it) and for a gap
(another input that still shows the same bug). Only behaviour that a user would call wrong counts, not style.

{fenced(case.symptom)}

{folders}
- with no patch: {unpatched}

The tests run with: {case.test}
{_STAY_HERE} Change no file that is there already.

Show each fault with a check, in a new test file of its own, in the folder of the patch that it breaks.
{_WHAT_A_CHECK_IS}
Run it there, and a copy of it in the folder with no patch. Every check will be run on every patch, so give each fault
once: one that several patches share goes under any one of their letters.

End your reply with one block in this form. Start each title with the patch's letter and a colon. If you can break
none, give no findings. Under `would_merge`, list each patch that you would take as it is, as the maintainer. Weigh
how likely users are to meet its faults, and how much it adds to the code.

```bee-handoff
{{"status": "done", "summary": "…", "would_merge": ["…"], "findings": [{{"title": "A: …", "severity": "high",
  {_CHECK}}}]}}
```
"""
