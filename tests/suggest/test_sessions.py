import json
import subprocess
from dataclasses import replace

import pytest

from beeteam.suggest import commands, sessions

ONE = sessions.Session("one", 1, 2, ["make"], ["a.py"], ["Bash"], ["tdd"], ["make"], [["a", "b"], ["c"]], ["Edit"])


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
    assert sessions.read(tmp_path) == ([sessions.Session("a", 1, 7, skills=["tdd"]), ONE], len(odd))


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


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("TOKEN=hunter npm run build -- hunter 2>&1 | tail", ["npm run build"]),
        ("cd web && .venv/bin/python3 -m pytest -k hunter", ["python -m pytest"]),
        ("git commit -m \"$(cat <<'EOF'\nit's \"a\nhunter )\nEOF\n)\" && git push hunter", ["git commit", "git push"]),
        ("cat > .env <<EOF\nhunter\nEOF\nmake test", ["cat", "make test"]),
        ("cat <<EOF\nhunter", ["cat"]),
        ("echo 'a; hunter' \"b\nhunter\" $'c\\'; hunter' d\\;hunter # ; hunter", ["echo"]),
        ('echo "open; hunter', ["echo"]),
        ('make "hunter"; make KEY=hunter; make ghp_4hunter9', ["make"] * 3),
        ("A='x hunter' B=$(echo hunter) C=(x hunter) mysql -p hunter", ["mysql"]),
        ("curl https://example.com/hunter \\\n hunter; npx https://example.com/hunter", ["curl", "npx"]),
        ("(cd a && git -C hunter status); sudo -u hunter ls", ["git status", "ls"]),
        ("for x in hunter; do gh pr view hunter; done", ["gh pr view"]),
        ("case $x in\nhunter) ls;; esac", []),
    ],
)
def test_only_the_names_of_commands_are_kept(line, names):
    assert commands.names_in(line) == names
