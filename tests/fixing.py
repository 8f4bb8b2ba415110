"""Runs whose workers have copies, driven by hand on a desk, with real checks and a real suite."""

import json
import shlex
import sys
from pathlib import Path

from desk import CONFIG
from lab import bills

RUNNER = f"{shlex.quote(sys.executable)} -S -m unittest"
SUITE = f"{RUNNER} discover -s tests"
SPLIT = "bills/split.py"
FIXED = """def split(total, people):
    each, rest = divmod(total, people)
    return [each + (index < rest) for index in range(people)]
"""
# It mends the symptom, and breaks a bill for seven.
CARELESS = FIXED.replace("    each,", "    if people == 7:\n        return []\n    each,")
# It mends the symptom, and no other total.
NARROW = """def split(total, people):
    each = total // people
    return [34, 33, 33] if (total, people) == (100, 3) else [each] * people
"""


def configure(desk, suite=SUITE, **settings):
    config = {"agent_teams": {**CONFIG["agent_teams"], "gates": {"tests": suite}, **settings}}
    (desk.project / ".bee/config.json").write_text(json.dumps(config))


def start(desk, *flags, recipe="fix", task=bills.SYMPTOM, **settings):
    configure(desk, **settings)
    started = desk.start(task, "--allow-prefix", RUNNER, *flags, recipe=recipe)
    assert started.code == 0, started.err
    return started


def workdir(desk, step, kind="workdir"):
    return Path(desk.status()["steps"][step][kind])


def write(desk, step, files):
    folder = workdir(desk, step)
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def unit_test(claim, name, imports="from bills.split import split"):
    return (
        f"import unittest\n{imports}\n\n\nclass Case(unittest.TestCase):\n"
        f"    def test_{name}(self):\n        assert {claim}, '{name} is ' + 'wrong'\n"
    )


def check(desk, step, claim="sum(split(100, 3)) == 100", name="remainder", **more):
    """Writes a test into the step's copy, and returns the check that runs it."""
    path = f"tests/test_{name}.py"
    write(desk, step, {path: unit_test(claim, name, **more)})
    return {"command": f"{RUNNER} {path}", "files": [path], "expect": f"{name} is wrong"}


def solve(desk, source=FIXED, step="solve", **more):
    write(desk, step, {SPLIT: source} if source else {})
    given = more.pop("check", None) or check(desk, step)
    return desk.submit(
        step, {"status": "done", "summary": "Mended.", "root_cause": bills.CAUSE, "check": given, **more}
    )


def claim(desk, step, claimed, name, **more):
    """A finding with a check."""
    return {"title": f"The {name} case is wrong", "severity": "high", "check": check(desk, step, claimed, name), **more}


def challenge(desk, *findings, step="challenge"):
    done = desk.submit(step, {"status": "done", "summary": "Tried.", "tried": ["zero"], "findings": list(findings)})
    assert done.code == 0, done.err


def ready(desk):
    return [step for step, state in desk.states().items() if state == "ready"]


def report(desk):
    return json.loads(desk.cli("report", "--format", "json").out)


def changed(desk):
    return [line for line in bills.git(desk.project, "status", "--porcelain").splitlines() if ".bee" not in line]
