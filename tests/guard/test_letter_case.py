"""On a Mac, names that differ only in letter case or in how an accent is encoded are one file."""

import os

import pytest

from beeteam.guard import file_writes, paths
from beeteam.guard.event import HookEvent
from beeteam.guard.identity import Caller
from beeteam.run import ownership


def objection(tmp_path, path):
    own = {"writes": True, "needs_plan": False, "owns": [], "scratch": ""}
    other = {"worker": "bee-back", "step": "api", "at_work": True, "owns": ownership.compiled(["api/**", "café.py"])}
    rules = {"base": str(tmp_path), "frozen": ["tests/test_a.py"], "owners": [other], "workers": {"bee-front": own}}
    event = HookEvent({"tool_name": "Write", "tool_input": {"file_path": path}})
    return file_writes.objection(event, Caller(str(tmp_path), rules, "bee-front"))


@pytest.mark.parametrize(
    ("path", "reason"),
    [("Tests/TEST_a.py", "seen to fail"), ("API/a.py", "bee-back"), ("CAFE\u0301.py", "bee-back"), (".Git/x", "among")],
)
def test_another_spelling_gets_a_writer_past_no_guard(tmp_path, path, reason):
    assert reason in objection(tmp_path, path)
    assert not objection(tmp_path, "apis/a.py")


def test_owners_overlap_whatever_the_letter_case():
    assert ownership.overlap(["Src/*.py"], ["src/A*"]) and not ownership.overlap(["Src/*.py"], ["lib/A*"])


def test_a_folder_in_other_letters_is_the_same_only_if_the_disk_says_so(tmp_path, monkeypatch):
    for name in ("app", "App"):
        (tmp_path / name).mkdir(exist_ok=True)
    for is_same in (True, False):
        monkeypatch.setattr(os.path, "samefile", lambda *_, answer=is_same: answer)
        assert paths.is_inside(f"{tmp_path}/App/a.py", f"{tmp_path}/app") == is_same
