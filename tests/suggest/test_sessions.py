import json
import subprocess
from dataclasses import replace

from beeteam.suggest import sessions

ONE = sessions.PastSession("one", 1, 2, ["make"], ["a.py"], ["Bash"], ["tdd"], ["make"], [["a", "b"], ["c"]], ["Edit"])


def test_a_resumed_session_replaces_its_line(tmp_path):
    two, resumed = replace(ONE, id="two", start=2, skills=["one"]), replace(ONE, end=9)
    for session in (ONE, two, resumed):
        sessions.append(tmp_path, session)
    assert sessions.read(tmp_path) == ([resumed, two], 0)
    assert (sessions.folder(tmp_path) / sessions.LOG).read_text().count("\n") == 2


def test_an_existing_log_is_read_as_it_is_and_odd_lines_are_counted(tmp_path):
    def line(**data):
        return json.dumps({"timestamp": 5, "category": "sessions", "data": {"sessionId": "a", "startTime": 1, **data}})

    odd = ["[]", '{"category": "other"}', line(topFiles=[1]), line(topTools="x"), line(startTime=1e99), '{"time']
    sessions.turn_on(tmp_path)
    text = "\r\n".join([line(endTime=7, activeSkills=["tdd"]), "", line(endTime=3), *odd])
    (sessions.folder(tmp_path) / sessions.LOG).write_bytes(text.encode("utf-8-sig"))
    sessions.append(tmp_path, ONE)
    assert sessions.read(tmp_path) == ([sessions.PastSession("a", 1, 7, skills=["tdd"]), ONE], len(odd))


def test_git_sees_nothing_and_forgetting_leaves_nothing(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    sessions.turn_on(tmp_path)
    sessions.append(tmp_path, ONE)
    (sessions.folder(tmp_path) / sessions.SUGGESTIONS).write_text("{}")
    assert sessions.is_on(tmp_path)
    assert not subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path)
    sessions.forget(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [".git"]


def test_the_users_rules_and_files_stay(tmp_path):
    folder = sessions.folder(tmp_path)
    folder.mkdir(parents=True)
    (folder / ".gitignore").write_text("*.bak")
    (folder / "notes.md").touch()
    sessions.turn_on(tmp_path)
    sessions.turn_on(tmp_path)
    sessions.forget(tmp_path)
    rules = (folder / ".gitignore").read_text().splitlines()
    assert rules[0] == "*.bak"
    assert rules.count("/sessions.jsonl") == 1
    assert sorted(path.name for path in folder.iterdir()) == [".gitignore", "notes.md"]
