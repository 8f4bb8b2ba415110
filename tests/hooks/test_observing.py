import json
import re
import subprocess
import sys
import time

import pytest
from lab.client import CHECKOUT
from lab.model import use

from beeteam.guard.event import HookEvent
from beeteam.suggest import observing, sessions


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "client"))
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    sessions.turn_on(tmp_path / "my_app")
    return tmp_path.resolve() / "my_app"


def user(content, **more):
    return {"type": "user", "message": {"content": content}, **more}


def calls(*blocks):
    return [{"type": "assistant", "message": {"id": blocks[0]["id"], "content": [block]}} for block in blocks]


def record(root, rows, name="one", folder=None):
    """Writes a transcript where the client would, and returns its SessionEnd."""
    cwd = str(folder or root)
    path = root.parent / "client/projects" / re.sub(r"[^A-Za-z0-9]", "-", cwd) / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        "".join(json.dumps({**row, "cwd": cwd, "timestamp": "2026-01-01T00:00:00.000Z"}) + "\n" for row in rows)
    )
    return HookEvent({"hook_event_name": "SessionEnd", "session_id": name, "cwd": cwd, "transcript_path": str(path)})


def test_a_session_is_recorded_without_its_secrets_and_without_site_packages(root):
    push = use("Bash", command="git push hunter")
    refusal = {"type": "tool_result", "tool_use_id": push["id"], "is_error": True}
    rows = [
        user("<command-name>/clear</command-name>"),
        user("<command-message>tdd</command-message>\n<command-name>/tdd</command-name><command-args>hunter"),
        user("Base directory for this skill: hunter", isMeta=True),
        *calls(use("Skill", skill="sql", args="hunter"), use("Skill", skill="team:core")),
        *calls(use("Bash", command="KEY=hunter npm test && git commit -m hunter")),
        *calls(use("Write", file_path=f"{root}/a.py", content="hunter"), use("Read", file_path=f"{root}/../hunter")),
        *calls(*(use("Agent", subagent_type=kind, prompt="hunter") for kind in ("a", "b", "team:investigator"))),
        *calls(use("Agent", subagent_type="c")),
        *calls(push),
        user([{**refusal, "content": "The user doesn't want to proceed with this tool use. hunter"}]),
    ]
    hook = [sys.executable, "-S", "hooks/enter.py", "observe"]
    subprocess.run(hook, input=json.dumps(record(root, rows).fields).encode(), cwd=CHECKOUT, check=True)
    [session], _ = sessions.read(root)
    assert (session.skills, session.files, session.corrections) == (["tdd", "sql"], ["a.py"], ["git push"])
    assert (session.sequence, session.agents) == (["npm test", "git commit"], [["a", "b"], ["c"]])
    assert "hunter" not in (sessions.folder(root) / sessions.LOG).read_text()


def test_nothing_is_recorded_of_a_teammate_or_while_observation_is_off(root):
    work = calls(use("Bash", command="make"))
    observing.session_ended(record(root, [user('<teammate-message teammate_id="team-lead">Go'), *work]))
    assert sessions.read(root) == ([], 0)
    sessions.forget(root)
    observing.session_ended(record(root, work))
    assert not sessions.folder(root).exists()


def test_a_long_transcript_is_cut_short(root):
    event = record(root, calls(use("Bash", command="make test; " * 100)))
    with open(event.text("transcript_path"), "r+b") as file:
        file.write(file.read() * 80_000)
    began = time.process_time()
    observing.session_ended(event)
    assert time.process_time() - began < 1
    assert sessions.read(root)[0][0].commands == ["make test"]


def test_backfill_takes_subfolders_but_no_neighbours_and_can_be_repeated(root):
    for name, folder in (("top", root), ("below", root / "web"), ("beside", f"{root}-web")):
        record(root, calls(use("Bash", command="make")), name, folder)
    steps = []
    assert [observing.backfill(root, lambda *step: steps.append(step)) for _ in range(2)] == [2, 2]
    assert steps[-1] == (3, 3)
    assert sorted(session.id for session in sessions.read(root)[0]) == ["below", "top"]
    assert (sessions.folder(root) / sessions.LOG).read_text().count("\n") == 2
