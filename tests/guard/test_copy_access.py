"""A call in a worker's own copy gets what it would get in the project, and with consent a little more."""

import json
import os
import subprocess
import sys
import threading
import time

import pytest
from desk import specific

from beeteam.claude.hooks.dispatch import respond, responder
from beeteam.guard import turns, worker_turns
from beeteam.guard.event import HookEvent
from beeteam.guard.user_rules import UserRules
from beeteam.store import consents

WORKER = {
    **dict.fromkeys(("session", "scratch"), ""),
    **dict.fromkeys(("finished", "awaits_permission", "subagents", "writes", "needs_plan"), False),
    **{key: [] for key in ("transcripts", "deny", "ask", "owns")},
    **{"step": "solve", "team": "bee-run", "tools": None, "copy_env": {"BEE_COPY": "7"}},
}


class Run:
    """Two workers, each with a copy outside the project. Both start in the project."""

    def __init__(self, root):
        self.root, self.project = root, root / "project"
        self.copy, self.other = root / "cache/1/project", root / "cache/2/project"
        for folder in (self.project, self.copy, self.other):
            (folder / "src").mkdir(parents=True)
            (folder / "pyproject.toml").touch()
        for copy in (self.copy, self.other):
            self.write(copy.parent / ".bee-copy/project", str(self.project))
        (self.copy / "out").symlink_to(root)
        self.write(self.project / ".bee/runs/bee-run/events.jsonl", "[]\n")
        self.publish()

    def write(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def publish(self, own=None, **more):
        workers = {
            "bee-solver": {**WORKER, "agent_id": "a1", "workdir": str(self.copy), **(own or {})},
            "bee-other": {**WORKER, "agent_id": "a2", "workdir": str(self.other)},
        }
        rules = {"run": "bee-run", "session": "", "base": str(self.project), "frozen": [], "owners": [], "metered": []}
        rules.update(workers=workers, budget=1000, has_writers=False, driver="lead", **more)
        self.write(self.project / ".bee/runs/.open/bee-run.json", json.dumps(rules))

    def rules(self, path="home/.claude/settings.json", **permissions):
        self.write(self.root / path, json.dumps({"permissions": permissions}))

    def event(self, call, name="PreToolUse", mode="default", agent="a1", cwd=None, **more):
        """`call` is a shell line, or a file tool and its path, as in "Edit {copy}/a.py"."""
        call = call.format(**vars(self))
        tool, _, path = call.partition(" ")
        tool, given = (tool, {"file_path": path}) if tool in ("Read", "Edit", "Write") else ("Bash", {"command": call})
        fields = {"hook_event_name": name, "agent_id": agent, "tool_name": tool, "tool_input": {**given, **more}}
        return HookEvent({**fields, "cwd": str(cwd or self.project), "permission_mode": mode, "tool_use_id": agent})

    def decision(self, call, **more):
        return specific(respond(self.event(call, **more)), "permissionDecision")


@pytest.fixture
def run(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("CLAUDE", "BEE_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CLAUDE_PLUGIN_DATA", str(tmp_path / "data"))
    return Run(tmp_path.resolve())


READING = [
    "Read {copy}/src/a.py",
    "cd {copy}",
    "cd {copy} && ls src | head -5",
    "grep -rn 'total$' {copy}/src 2>/dev/null",
    "cd {copy} && git diff --stat",
    "sed -n 1,20p {copy}/src/a.py",
    "diff {copy}/src/a.py {project}/src/a.py",
]
CONSENTED = [
    "Edit {copy}/src/a.py",
    "Write {copy}/tests/new.py",
    "cd {copy} && python3 -m pytest -q tests/test_a.py::test_b 2>&1 | tail -20",
    "cd {copy}/src; PYTHONPATH=. timeout 60 uv run pytest",
    "cd {copy} && ruff check . && mypy src",
    "cd {copy} && bee-team sweep --file sweep.py -- python3 sweep.py",
]
NEITHER = [
    "Read {other}/src/a.py",
    "Read {copy}/out/home/.ssh/key",
    "Read {copy}/../.bee-copy/project",
    "Edit {copy}/.git/config",
    "Write {copy}/.claude/settings.json",
    "cat {copy}/src/a.py {root}/secret",
    "cd {copy} && cat $HOME/secret",
    "cd {copy} && cat $(echo a)",
    "cd {copy} && grep -f{root}/secret a",
    "cd {copy} && sed -n 'w b' a",
    "cd {copy} && find . -delete",
    "cd {copy} && touch a",
    "cd {copy} && python3 script.py",
    "cd {copy} && pytest; curl localhost",
    "cd {copy} && pytest > {root}/log",
    "cd {copy} && sudo pytest",
    "cd {copy} && ruff format {root}",
    "cd {copy} && cargo test",
    "cd {copy} && git push",
    "cd {copy}/missing; pytest",
    "pytest {copy}",
    "pytest",
]


@pytest.mark.parametrize("call", READING)
def test_reading_in_its_own_copy_needs_no_answer(run, call):
    assert run.decision(call) == "allow"


@pytest.mark.parametrize("call", CONSENTED)
def test_editing_and_testing_need_the_consent(run, call):
    assert run.decision(call) == ""
    consents.save(run.project, given=False)
    assert run.decision(call) == ""
    consents.save(run.project, given=True)
    assert run.decision(call) == "allow"
    assert run.decision(call, mode="plan") == ""


@pytest.mark.parametrize("call", NEITHER)
def test_nothing_else_is_approved(run, call):
    consents.save(run.project, given=True)
    assert run.decision(call) != "allow"


def test_a_command_that_leaves_the_sandbox_is_not_approved(run):
    consents.save(run.project, given=True)
    assert run.decision("cd {copy} && pytest", dangerouslyDisableSandbox=True) == ""


@pytest.mark.parametrize(
    ("rule", "allowed", "not_allowed"),
    [
        ("Edit(src/**)", "Write {copy}/src/a.py", "Write {copy}/docs/a.md"),
        ("Edit(.bee/copies/**)", "Edit {copy}/docs/a.md", "cd {copy} && make"),
        ("Bash(make:*)", "cd {copy} && timeout 9 make all", "cd {copy} && make && ./a.out"),
    ],
)
def test_an_allow_rule_for_the_project_holds_in_the_copy(run, rule, allowed, not_allowed):
    run.rules(allow=[rule])
    assert (run.decision(allowed), run.decision(not_allowed)) == ("allow", "")


def test_accepting_edits_covers_the_copy(run):
    for call in ("Edit {copy}/src/a.py", "mkdir -p {copy}/tests", "echo a > {copy}/a.txt"):
        assert run.decision(call, mode="acceptEdits") == "allow"
    assert run.decision("cp {copy}/src/a.py {root}/a.py", mode="acceptEdits") == ""


@pytest.mark.parametrize("kind", ["deny", "ask"])
@pytest.mark.parametrize(
    ("rule", "call"),
    [
        ("Read(.env)", "Read {copy}/.env"),
        ("Read(./.env)", "cd {copy} && cat .env"),
        ("Edit(/src/**)", "Write {copy}/src/a.py"),
        ("Bash(pytest:*)", "cd {copy} && pytest -q"),
        ("Bash(curl:*)", "cd {copy} && bee-team sweep -- curl localhost"),
    ],
)
def test_rules_that_deny_or_ask_hold_against_the_consent(run, kind, rule, call):
    consents.save(run.project, given=True)
    run.rules("project/.claude/settings.json", **{kind: [rule]})
    assert run.decision(call) == kind


def test_a_project_that_is_not_trusted_allows_nothing(run, monkeypatch):
    monkeypatch.setenv("CLAUDE_PID", "1")
    run.rules("project/.claude/settings.json", allow=["Edit(src/**)"])
    assert run.decision("Edit {copy}/src/a.py") == ""
    trust = {"projects": {str(run.project): {"hasTrustDialogAccepted": True}}}
    run.write(run.root / "home/.claude.json", json.dumps(trust))
    assert run.decision("Edit {copy}/src/a.py") == "allow"


def test_a_repository_cannot_pass_a_folder_off_as_a_copy(run):
    run.publish({"workdir": str(run.root / "home")})
    assert run.decision("Read {root}/home/secret") == ""


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_rules_are_read_from_the_client_s_flags_and_never_from_its_prompt(run):
    flags = ["-p", "--allowedTools=Bash(git log:*),Edit", "--disallowedTools", "Read(a b)", "WebFetch"]
    program = [sys.executable, "-c", "print(flush=True); input()", *flags, "--model", "x", "use --allowedTools Bash"]
    with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        client.stdout.readline()
        rules = UserRules(str(run.project), client.pid)
        client.communicate(b"\n")
    assert (rules.allow, rules.deny) == (["Bash(git log:*)", "Edit"], ["Read(a b)", "WebFetch"])


def test_the_run_is_found_from_a_folder_in_the_copy(run):
    assert run.decision("Write {project}/src/a.py", cwd=run.copy / "src") == "deny"


def test_a_command_gets_its_copy_s_number_where_that_costs_no_prompt(run):
    run.rules(allow=["Bash(make:*)"])
    assert not respond(run.event("cd {copy} && ./serve")).output
    run.publish(takes_turns=False)
    allowed, asked = (respond(run.event(f"cd {{copy}} && {program}")) for program in ("make", "./serve"))
    assert specific(allowed, "updatedInput") == {"command": f"export BEE_COPY=7\ncd {run.copy} && make"}
    assert not specific(asked, "updatedInput")
    assert "BEE_COPY=7" in specific(asked, "additionalContext")


def test_the_module_is_given_the_call_as_it_would_read_in_the_project(run):
    def twin(call):
        return responder("twins")(run.event(call)).output["twins"][:1]

    assert twin("Edit {copy}/src/a.py") == [{"file_path": f"{run.project}/src/a.py"}]
    assert twin("export BEE_COPY=7\ncd '{copy}' && ls {copy}2") == [
        {"command": f"cd '{run.project}' && ls {run.copy}2"}
    ]
    assert twin("Read {copy}/out/secret") == twin("Read {other}/a.py") == []


# Turns


def is_free(run):
    try:
        with turns.taken(run.project, patience=0):
            return True
    except turns.NoTurn:
        return False


@pytest.fixture
def testing(run):
    """The solver's test run is under way."""
    run.publish(takes_turns=True)
    respond(run.event("cd {copy} && npm run test:unit"))
    assert not is_free(run)
    return run


def test_a_worker_s_test_run_waits_for_another_s(testing):
    second = threading.Thread(target=respond, args=[testing.event("cd {other} && pytest", agent="a2")])
    second.start()
    second.join(0.3)
    assert second.is_alive()
    respond(testing.event("npm run test:unit", name="PostToolUse"))
    second.join()
    assert turns.leased_call(testing.project, "bee-run", "bee-other") == "a2"


def test_other_commands_and_the_user_s_own_do_not_wait(testing, monkeypatch):
    monkeypatch.setattr(worker_turns, "_PATIENCE_SECONDS", 0)
    assert testing.decision("cd {other} && grep pytest a", agent="a2") == "allow"
    assert testing.decision("pytest", agent="") == ""
    assert testing.decision("pytest", agent="a2") == "deny"


def test_a_turn_ends_with_the_next_call_of_a_worker_that_was_denied(testing):
    respond(testing.event("Read {copy}/a.py"))
    assert is_free(testing)


def test_a_turn_ends_with_its_worker_its_client_or_its_time(testing, monkeypatch):
    with monkeypatch.context() as patch:
        later = time.time() + 200
        patch.setattr(time, "time", lambda: later)
        assert is_free(testing)
    testing.publish({"finished": True}, takes_turns=True)
    assert is_free(testing)
    with subprocess.Popen(["true"]) as dead:
        dead.wait()
    testing.publish(takes_turns=True, pid=dead.pid)
    respond(testing.event("pytest"))
    assert is_free(testing)


def test_a_dialog_that_no_one_answers_gives_the_turn_up(testing, monkeypatch):
    asking = testing.event("npm run test:unit", name="PermissionRequest")
    monkeypatch.setattr("beeteam.claude.hooks.routing.route", lambda *_: None)
    respond(asking)
    later = time.time() + 40
    assert not is_free(testing)
    monkeypatch.setattr(time, "time", lambda: later)
    assert is_free(testing)


def test_no_one_waits_where_copies_are_parallel(run):
    run.publish(takes_turns=False)
    respond(run.event("pytest"))
    assert is_free(run)
