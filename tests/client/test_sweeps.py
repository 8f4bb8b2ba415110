"""A whole fix with a sweep, on the real client under the module."""

import re
import shutil

from lab import bills, fixing
from lab.model import use

SWEEP = """import json
from bills.split import split
for total in range(1, 15):
    for people in (3, 7):
        shares = split(total, people)
        print(json.dumps({"input": f"{total} by {people}", "output": shares, "ok": {"adds up": sum(shares) == total}}))
"""
COMMAND = "python3 sweep.py"
CARELESS = fixing.FIXED.replace("    each,", "    if people == 7:\n        return []\n    each,")
# It adds up, but the first of seven pays for all.
LOPSIDED = CARELESS.replace("return []", "return [total] + [0] * 6")


def test_a_sweep_sends_the_patch_back_and_its_author_is_asked_only_about_what_is_new(make_team):
    rules = {"allow": [*fixing.ALLOWED, f"Bash({fixing.CHECK})", f"Bash({COMMAND})", "Bash(bee-team sweep *)"]}
    sandbox = {"enabled": bool(shutil.which("bwrap") and shutil.which("socat"))}
    team = make_team("headless", driver=None, settings={"permissions": rules, "sandbox": sandbox})
    check = {"command": fixing.CHECK, "files": ["tests/test_remainder.py"], "expect": "99 != 100"}

    @team.on("solve")
    def _(worker):
        copy = fixing.copy_of(worker)
        yield [use("Write", file_path=f"{copy}/tests/test_remainder.py", content=fixing.TEST)]
        for source in (CARELESS, LOPSIDED, fixing.FIXED):
            yield [use("Read", file_path=f"{copy}/bills/split.py")]  # A worker that goes on has read nothing.
            yield [use("Write", file_path=f"{copy}/bills/split.py", content=source)]
            yield worker.hand_off({"status": "done", "summary": "Mended.", "root_cause": bills.CAUSE, "check": check})

    @team.on("challenge")
    def _(worker):
        yield [use("Write", file_path=f"{fixing.copy_of(worker)}/sweep.py", content=SWEEP)]
        yield [use("Bash", command=f"bee-team sweep -- {COMMAND}")]
        sweep = {"command": COMMAND, "files": ["sweep.py"]}
        asked = yield worker.hand_off({"status": "done", "summary": "Swept.", "findings": [], "sweep": sweep})
        for judgement in ("regression", "intended"):  # The last mend shares again what the one before had fixed.
            judged = [{"id": id, "judgement": judgement} for id in re.findall(r"\[(\w+)\] unexplained", asked)]
            asked = yield worker.hand_off({"status": "done", "summary": "Judged.", "judged": judged})

    team.type(f'/team:fix --allow-command "{fixing.SUITE}" {bills.SYMPTOM}')
    assert "28 inputs: 10 fixed, 2 broken, 12 still wrong." in "".join(team.worker("challenge").heard)
    assert "input:  7 by 7" in "".join(team.worker("solve").heard)
    assert team.shows("Result: proved") and team.shows("28 inputs: 22 fixed, none broken.")
    assert (sorted(team.script.steps_run), team.exit_code, team.lead.requests) == (["challenge", "solve"], 0, [])
