"""Teams that write code, on the example project."""

import json
import re
import shlex
import subprocess
import threading

import pytest
from lab import bills
from lab.bills import git, handoff
from lab.model import say, use

SUITE = "python3 -m unittest discover -s tests"
ALLOW = {"permissions": {"allow": ["Bash", "Write", "Edit"]}}
TEST = """import unittest

from bills.split import split


class Remainder(unittest.TestCase):
    def test_no_cent_is_lost(self):
        self.assertEqual(sum(split(100, 3)), 100)
"""
FIXED = """def split(total: int, people: int) -> list[int]:
    each, rest = divmod(total, people)
    return [each + (index < rest) for index in range(people)]
"""
DONE = {"status": "done", "summary": "All tests pass."}


def write(team, path, text):
    """The client wants a file read before it is overwritten."""
    if (team.project / path).exists():
        yield [use("Read", file_path=str(team.project / path))]
    return (yield [use("Write", file_path=str(team.project / path), content=text)])


def two_writers(team):
    team.write(".claude/agents/mason.md", "---\nname: mason\ndescription: Builds.\npermissionMode: plan\n---\nBuild.")
    steps = "- {id: one, role: mason, owns: [bills/split.py]}\n- {id: two, role: implementer, owns: [README.md]}"
    recipe = f"---\nname: pair\ndescription: Two.\nroles: mason, implementer\nsteps:\n{steps}\n---\n"
    team.write(".bee/teams/pair/team.md", recipe)


def test_from_the_symptom_to_a_fix_with_a_test_that_was_red_first(make_team):
    team = make_team(settings=ALLOW)
    team.configure(offer_next_steps=True)
    team.hands_off("plan", handoff(assignments=[{"id": "fix", "task": "Use divmod.", "owns": ["bills/**"]}]))

    @team.on("failing-tests")
    def _(worker):
        yield from write(team, "bills/split.py", FIXED)
        yield from write(team, "tests/test_remainder.py", TEST)
        yield worker.hand_off(DONE)

    @team.on("implement")
    def _(worker):
        yield worker.hand_off(DONE)
        yield [use("Bash", command="echo > tests/test_remainder.py")]
        yield worker.hand_off(DONE)
        yield [use("Bash", command="cp .bee/runs/*/frozen/*.saved tests/test_remainder.py")]
        yield from write(team, "bills/split.py", FIXED)
        yield worker.hand_off(DONE)

    team.type(f"/team:debug {bills.SYMPTOM}")
    team.choose("What next?", 1)
    team.choose(SUITE, 1)
    for step in ("failing-tests", "implement.fix", "code-review"):  # Each has its own share of patience.
        team.wait(lambda step=step: step in team.script.steps_run)
    team.wait_for_end(2)

    assert "The remainder of the division is lost" in team.worker("plan").brief
    assert "outside the files that you own" in team.worker("failing-tests").heard[2]
    heard = team.worker("implement.fix").heard
    assert "The new tests still fail" in heard[1]
    assert "99 != 100" in heard[1]
    assert "tests/test_remainder.py" in heard[3]
    assert "+    each, rest = divmod" in (team.runs()[-1] / "subject.diff").read_text()
    evidence = team.section("Evidence")
    assert (
        evidence.index("before the change: failed") < evidence.index("99 != 100") < evidence.index("after it: passed")
    )
    assert team.status()["result"] == "success"
    assert subprocess.check_output(shlex.split(bills.COMMAND), cwd=team.project, text=True) == "34 33 33\n"
    assert git(team.project, "rev-list", "--count", "HEAD") == "1\n"
    assert team.teammates() == []


def test_a_writer_that_strays_with_edit_and_then_with_bash_is_sent_back(make_team):
    team = make_team("tmux", settings=ALLOW)
    two_writers(team)
    readme, source = team.project / "README.md", team.project / "bills/split.py"
    source.write_text(mine := source.read_text() + "# my own note\n")
    strayed = threading.Event()

    @team.on("one")
    def _(worker):
        strayed.wait(100)
        yield worker.hand_off(DONE)

    @team.on("two")
    def _(worker):
        yield [use("Read", file_path=str(source))]
        yield [use("Edit", file_path=str(team.project / "tests/../bills/split.py"), old_string="//", new_string="/")]
        yield [use("Bash", command="sed -i 's|//|/|' bills/split.py")]
        reason = yield worker.hand_off(DONE)
        yield [use("Bash", command="git checkout bills/split.py")]
        yield [use("Bash", command=reason[reason.index("cp ") :].splitlines()[0].strip("`"))]
        yield from write(team, readme, "Bills.\n")
        team.write("notes.txt", "the user's\n")
        strayed.set()
        yield worker.hand_off(DONE)

    team.run("/team:run pair tidy up")

    heard = team.worker("two").heard
    assert "belongs to bee-mason" in heard[2]
    assert all("bills/split.py" in text for text in heard[3:5])
    assert "the user's uncommitted work" in heard[5]
    assert source.read_text() == mine
    assert "`notes.txt`" in team.report().partition("Nothing was reverted")[2]
    assert team.status()["result"] == "success"


@pytest.mark.parametrize("kind", ["in-process", "headless"])
def test_fix_proves_a_patch_while_the_lead_waits_for_the_engine(make_team, kind):
    team = make_team(kind, settings=ALLOW)
    team.configure(gates={"tests": SUITE})
    check = {"command": "python3 -m unittest tests/test_remainder.py", "files": ["tests/test_remainder.py"]}
    proof = {**DONE, "root_cause": bills.CAUSE, "check": {**check, "expect": "99 != 100"}}

    @team.on("solve")
    def _(worker):
        copy = re.search(r"disposable copy[^/]*(/\S+)", worker.brief)[1]
        yield from write(team, "bills/split.py", FIXED)
        yield from write(team, f"{copy}/tests/test_remainder.py", TEST)
        yield from write(team, f"{copy}/bills/split.py", FIXED.replace("index < rest", "0"))
        yield worker.hand_off(proof)
        while not any("hand off again" in text for text in worker.heard[1:]):
            yield [say("Waiting.")]
        yield from write(team, f"{copy}/bills/split.py", FIXED)
        yield worker.hand_off(proof)

    team.hands_off("challenge", handoff(tried=["one person"]))
    team.run(f"/team:fix --allow-prefix 'python3 -m unittest' {bills.SYMPTOM}")

    assert team.script.steps_run == ["challenge", "solve"]
    assert json.loads(team.cli("report", "--format", "json").stdout)["proof"]["state"] == "proved"
    assert git(team.project, "status", "--porcelain", "--untracked-files=no") == ""
    assert team.teammates() == []
    assert team.cli("apply").returncode == 0
    assert (team.project / "bills/split.py").read_text() == FIXED
