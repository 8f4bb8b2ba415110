"""The rehearsal's question and /team:prove, as a user meets them."""

import json
import re

from lab import bills, fixing
from lab.model import use

NEEDS_ENV = """import unittest


class Settings(unittest.TestCase):
    def test_mode(self):
        self.assertEqual(open(".env").read(), "MODE=test\\n")
"""
TIP = "\n\ndef tip(total):\n    return total // 10\n"
TIP_TEST = """import unittest

from bills.split import tip


class Tip(unittest.TestCase):
    def test_a_tenth(self):
        self.assertEqual(tip(50), 5)
"""


def test_a_rehearsal_asks_once_for_what_a_copy_lacks(make_team):
    team = make_team("flag-off", driver="module", consent=None)
    for path, text in {".gitignore": ".env\n", ".env": "MODE=test\n", "tests/test_settings.py": NEEDS_ENV}.items():
        team.write(path, text)
    team.script.behaviours.update(solve=fixing.solver())
    team.type(f"/team:fix --without challenge {bills.SYMPTOM}")
    team.choose("a model wrote", 1)
    team.wait_for_screen("The tests need `.env`. Use it in copies?")
    assert team.script.steps_run == []
    team.choose("The tests need", 1)
    team.wait_for_end()
    proof = json.loads(team.cli("report", "--format", "json").stdout)["proof"]
    assert (proof["state"], proof["suites"][0]["failing"]) == ("proved", [])
    assert team.config()["copies"]["include"] == ["/.env"]


def test_prove_lists_an_untested_part_and_its_test_arrives_as_a_patch(make_team):
    team = make_team("flag-off", driver="module", consent=None)
    team.configure(offer_next_steps=True)
    team.write("bills/split.py", fixing.FIXED + TIP)
    team.write("tests/test_remainder.py", fixing.TEST)
    team.hands_off("challenge", {"status": "done", "summary": "It holds.", "tried": ["100 by 3"], "findings": []})

    @team.on("cover")
    def _(worker):
        assert re.search(r"bills/split.py:\d+: def tip", worker.brief)
        yield [use("Write", file_path=f"{fixing.copy_of(worker)}/tests/test_tip.py", content=TIP_TEST)]
        yield worker.hand_off({"status": "done", "summary": "Tested."})

    team.type("/team:prove no cent is lost")
    team.choose("a model wrote", 1)
    team.wait_for_screen("No test notices 1 of its 2 parts")
    team.choose("Write the missing tests", 1)
    team.choose("Put the patch into your working tree", 1)
    team.wait(lambda: (team.project / "tests/test_tip.py").exists())
    assert team.lead.said == []
