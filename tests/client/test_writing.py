"""Teams that write code, on the example project."""

import json
import shlex
import subprocess
import sys
import threading

from lab import bills, gh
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


def two_writers(team, more=""):
    team.write(".claude/agents/mason.md", "---\nname: mason\ndescription: Builds.\npermissionMode: plan\n---\nBuild.")
    steps = "- {id: one, role: mason, owns: [bills/split.py]}\n- {id: two, role: implementer, owns: [README.md]}"
    recipe = f"---\nname: pair\ndescription: Two.\nroles: mason, implementer\nsteps:\n{steps}\n{more}\n---\n"
    team.write(".bee/teams/pair/team.md", recipe)


def test_from_the_symptom_to_a_fix_with_a_test_that_was_red_first(make_team, tmp_path):
    tools = gh.install(tmp_path).parent
    team = make_team(settings=ALLOW, env={"PATH": f"{tools}:{sys.executable.rpartition('/')[0]}:/usr/bin:/bin"})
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
        yield [use("Bash", command="cp .bee/runs/*/red/tests/test_remainder.py tests/")]
        yield from write(team, "bills/split.py", FIXED)
        yield worker.hand_off(DONE)

    team.type(f"/team:debug {bills.SYMPTOM}")
    team.wait_for_screen("What next?")
    assert not (tmp_path / "issues.json").exists() or "No test has" not in (tmp_path / "issues.json").read_text()
    team.choose("What next?", 3)
    team.choose(SUITE, 1)
    team.wait_for_end(2)

    assert "No test has a total that does not divide evenly" in (tmp_path / "issues.json").read_text()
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


def test_a_plan_is_rejected_then_approved_and_only_then_may_its_worker_write(make_team):
    team = make_team("headless")
    (team.client.home / ".claude/settings.json").write_text(json.dumps(ALLOW))
    two_writers(team, "plan_approval: true")
    team.hands_off("one.approval1", {"status": "done", "summary": "It has no test.", "approved": False})
    team.hands_off("one.approval2", {"status": "done", "summary": "Good.", "approved": True})

    @team.on("one")
    def _(worker):
        yield from write(team, "bills/split.py", "too early")
        yield worker.hand_off({**DONE, "plan": "Use divmod."})
        yield worker.hand_off({**DONE, "plan": "Use divmod, and test it."})
        yield from write(team, "bills/split.py", FIXED)
        yield worker.hand_off(DONE)

    team.run("/team:run pair mend the split")

    heard = team.worker("one").heard
    assert "not approved yet" in heard[2]
    assert "rejected: It has no test." in heard[3]
    assert "Use divmod, and test it." in team.worker("one.approval2").brief
    assert (team.project / "bills/split.py").read_text() == FIXED
    assert team.status()["result"] == "success"


def test_an_unapproved_gate_command_does_not_run(make_team):
    team = make_team("headless", settings=ALLOW)
    two_writers(team, "gates: {lint: {run: 'echo x >> ran; test -e ok', retries: 1}}")
    team.type("/team:develop mend the split")
    assert f"--allow-command '{SUITE}'" in team.printed
    team.type("/team:run pair tidy up")
    assert "--allow-command 'echo x >> ran; test -e ok'" in team.printed
    assert not (team.project / "ran").exists()
    assert team.script.workers == []

    team.run("/team:run pair tidy up --without one --allow-command 'echo x >> ran; test -e ok'")
    assert "The gate lint fails" in team.worker("two").heard[1]
    assert (team.project / "ran").read_text() == "x\nx\n"
    assert team.states()["two"] == "failed"


def test_a_cancel_in_mid_write_loses_none_of_the_user_s_changes(make_team):
    team = make_team(settings=ALLOW)
    two_writers(team)
    team.write("README.md", "My own words.\n")
    team.write("tests/mine.py", "# untracked\n")

    @team.on("one")
    def _(worker):
        yield from write(team, "bills/split.py", "half written")
        while "Your step is over" not in (yield [use("Bash", command="sleep 1")]):
            pass
        yield [say("Stopping.")]

    team.type("/team:run pair mend the split")
    team.wait(lambda: (team.project / "bills/split.py").read_text() == "half written")
    team.wait_for_screen("two done")
    team.type("/team:cancel")
    team.wait_for_end()
    assert (team.project / "README.md").read_text() == "My own words.\n"
    assert (team.project / "tests/mine.py").exists()
    assert "bills/split.py" in team.section("Changes")
    assert "README.md" not in team.section("Changes")
