"""`bee-team bench` on real cases, with the real client and a scripted model."""

import json
import re
from pathlib import Path

from bench import history
from lab import bills
from lab.fixing import copy_of
from lab.model import say, text_of, use
from lab.script import handoff_block

CITED = bills.finding(evidence=[bills.citation(line=2, path="shares.py")])
SWEEP = """\
import json
from shares import split
for total in range(9):
    shares = split(total, 3)
    print(json.dumps({"input": total, "output": shares, "ok": {"adds up": sum(shares) == total}}))
"""


def writes(folder, files):
    for path, text in files.items():
        yield [use("Read", file_path=f"{folder}/{path}")]
        yield [use("Write", file_path=f"{folder}/{path}", content=text)]


def test_every_arm_runs_and_the_teams_check_finds_a_gap_in_the_plain_patch(make_team):
    team = make_team("headless", plugin=None)
    cases, prepared = history.write_cases(team.root), team.root / "prepared"
    two, script = history.check("two", "sum(split(5, 3)) == 5")
    own, own_script = history.check("own", "sum(split(100, 3)) == 100")

    @team.on("solve")
    def _(worker):
        yield from writes(copy_of(worker), {"shares.py": history.RIGHT, **script})
        yield worker.hand_off({"status": "done", "summary": "Mended.", "root_cause": bills.CAUSE, "check": two})

    def sweeps(worker):
        yield from writes(copy_of(worker), {"sweep.py": SWEEP})
        sweep = {"command": f"{history.PYTHON} sweep.py", "files": ["sweep.py"]}
        yield worker.hand_off(
            {"status": "done", "summary": "Swept.", "findings": [], "tried": ["sums"], "sweep": sweep}
        )

    def others(worker):
        if "commit message says what the change is for" in worker.brief:
            yield from sweeps(worker)
            return
        more = {"challenge": {"tried": ["a free meal"]}, "synthesize": {"verdict": "fixes_required"}}
        found = [CITED] if worker.step in ("review-tests", "synthesize") else []
        yield worker.hand_off({"status": "done", "summary": "Read.", "findings": found, **more.get(worker.step, {})})

    def fixes_narrowly():
        yield from writes(next(prepared.glob("*/shares")), {"shares.py": history.NARROW, **own_script})
        yield [say(handoff_block(bills.handoff(check=own)))]

    def without_the_team(*_):
        asked = text_of(team.lead.requests[-1]["messages"])
        if "Fix this bug in the project" in asked:
            return next(plain)
        if "Try equally hard" in asked:
            folders = dict(re.findall(r"^- ([A-C]): (\S+)$", asked, re.M))
            merge = [key for key, folder in folders.items() if Path(folder, "shares.py").read_text() == history.RIGHT]
            return [say(handoff_block(bills.handoff(would_merge=merge)))]
        if "Do not mend them" in asked:
            return [say(handoff_block(bills.handoff()))]
        if "Return findings as a JSON array" in asked:
            return [say(json.dumps([{"file": "shares.py", "line": 2, "summary": "A cent is lost."}]))]
        return None

    plain, team.script.default, team.lead.drift = fixes_narrowly(), others, without_the_team
    places = ("--cases", cases, "--work", team.root / "work", "--into", prepared)
    done = team.cli("bench", *places, "--json", "--judges", "1", "--claude", team.client.claude)
    assert done.returncode == 0 and not team.faults(), done.stdout + done.stderr
    scores = {(score["kind"], score["arm"]): score for score in json.loads(done.stdout)["scores"]}
    assert (scores["bug", "team"]["hidden_passed"], scores["bug", "team"]["broken"]) == (2, False), done.stderr
    assert scores["bug", "plain"]["hidden_passed"] == 1
    assert [gap["author"] for gap in scores["bug", "plain"]["gaps"]] == ["team"]
    assert [scores["change", arm]["fault_cited"] for arm in ("team", "code-review", "plain")] == [True, True, False]
    assert [scores["change", arm]["fault_shown"] for arm in ("prove", "team")] == [True, False]
    assert [scores["bug", arm]["votes_to_merge"] for arm in ("team", "plain", "project")] == [1, 0, 0]
    del scores["bug", "project"]
    assert all(score["tokens"] and score["price"] and score["seconds"] for score in scores.values())
    assert "the suite loses nothing" in done.stderr
    asked = json.dumps([*team.lead.requests, *(worker.first_request for worker in team.script.workers)])
    assert "lost-cent" not in asked and "two_left" not in asked
