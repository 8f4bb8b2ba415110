"""What a worker may do, given the rules that the engine publishes."""

import json
import os
import subprocess
import venv

import pytest
from desk import denial, silent, specific
from lab.bills import SYMPTOM

from beeteam.claude.hooks.dispatch import respond
from beeteam.copies.places import Lease
from beeteam.copies.pool import Needs, Pool
from beeteam.guard import identity, tool_calls
from beeteam.guard.event import HookEvent
from beeteam.guard.transcript import own_transcript
from beeteam.names import HANDOFF_TOOLS, SHELL_TOOLS, WRITING_TOOLS
from beeteam.repo.snapshots import Snapshots

WORKER = {
    **dict.fromkeys(("session", "scratch"), ""),
    **dict.fromkeys(("finished", "awaits_permission", "subagents", "writes", "needs_plan"), False),
    **{key: [] for key in ("transcripts", "deny", "ask", "owns")},
    **{"step": "fix", "team": "bee-run", "agent_id": "a1", "tools": None},
}


class Run:
    """A read-only run in which one worker has two copies, and another worker has one."""

    def __init__(self, root):
        self.project = root / "project"
        self.copy, self.before, self.other = (self.project / ".bee/copies" / name for name in ("a", "a-base", "b"))
        for folder in (self.project, self.copy, self.before, self.other):
            (folder / "src").mkdir(parents=True)
            (folder / "src/a.py").write_text("old\n")
            (folder / ".git").mkdir()
        for name in ("node_modules", ".venv"):
            (self.project / name / "bin").mkdir(parents=True)
            (self.copy / name).symlink_to(self.project / name)
        (self.copy / "out").symlink_to(self.project / "src")
        for name in ("bee-run", ".open"):
            (self.project / ".bee/runs" / name).mkdir(parents=True)
        (self.project / ".bee/runs/bee-run/events.jsonl").write_text("[]\n")
        self.publish()

    def publish(self, budget=1000, has_writers=False, **own):
        shared = [str(self.copy / name) for name in ("node_modules", ".venv")]
        workers = {
            "bee-fixer": {**WORKER, "workdir": str(self.copy), "basedir": str(self.before), "shared": shared, **own},
            "bee-other": {**WORKER, "agent_id": "a2", "workdir": str(self.other)},
        }
        rules = {"run": "bee-run", "session": "", "base": str(self.project), "frozen": [], "owners": [], "metered": []}
        rules.update(workers=workers, budget=budget, has_writers=has_writers)
        (self.project / ".bee/runs/.open/bee-run.json").write_text(json.dumps(rules))

    def event(self, name, tool, cwd=None, mode="default", **arguments):
        given = {key: value.format(**vars(self)) for key, value in arguments.items()}
        fields = {"hook_event_name": name, "agent_id": "a1", "tool_name": tool, "tool_input": given}
        return respond(HookEvent({**fields, "cwd": str(cwd or self.copy), "permission_mode": mode}))

    def use(self, tool, cwd=None, **arguments):
        return self.event("PreToolUse", tool, cwd, **arguments)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    return Run(tmp_path.resolve())


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("src/a.py", ""),
        ("{copy}/new/b.py", ""),
        ("{before}/src/a.py", ""),
        ("{project}/src/a.py", "not in your copy"),
        ("{other}/src/a.py", "not in your copy"),
        ("../../runs/bee-run/report.md", "not in your copy"),
        ("{copy}-2/a.py", "not in your copy"),
        ("out/a.py", "not in your copy"),
        ("node_modules/x/index.js", "shares"),
        ("{project}/.venv/x.py", "shares"),
    ],
)
def test_a_worker_writes_in_its_copies_alone(run, path, reason):
    replies = [run.use(tool, **{argument: path}) for tool, argument in WRITING_TOOLS.items()]
    replies += [run.use(tool, command=f"echo new > {path}") for tool in SHELL_TOOLS]
    assert all(reason in denial(reply) if reason else silent(reply) for reply in replies)


@pytest.mark.parametrize(
    "command",
    [
        "cd {copy} && echo new > src/a.py && rm -r src",
        "sed -i s/old/new/ {copy}/src/a.py",
        "ruff check --fix {copy}",
        "cp src/a.py {copy}/src",
        "cat src/a.py > {project}/../notes",
        'cd "$COPY" && touch a',
        "git -C {copy} commit -am x",
        "cd {before}/src && git stash && git checkout main",
        "git log && git diff",
    ],
)
def test_a_worker_that_stands_in_the_project_can_work_in_its_copy(run, command):
    assert silent(run.use("Bash", run.project, command=command))


@pytest.mark.parametrize(
    "command",
    [
        "sed -i s/old/new/ src/a.py",
        "(cd {copy}); uv run rm -r src",
        "cp {copy}/src/a.py src",
        "mkdir build",
        "git commit -am x",
        "git add .",
        "git -C {other} reset --hard",
        "cd {copy} && git --git-dir={project}/.git stash",
        "cd {copy} && git push",
        "npm install",
    ],
)
def test_a_worker_that_stands_in_the_project_cannot_change_it(run, command):
    assert denial(run.use("Bash", run.project, command=command))


def test_git_in_a_copy_with_no_repository_would_reach_the_project(run):
    (run.copy / ".git").rmdir()
    assert "user's repository" in denial(run.use("Bash", command="git stash"))


@pytest.mark.parametrize(
    "command",
    [
        *("npm i", "npm --prefix . ci", "pnpm --filter web add x", "yarn", "yarn workspace a add x", "bun install"),
        *("pip3 install -e .", "python -m pip uninstall x", ".venv/bin/pip install x", "uv pip install x", "uv sync"),
        *("uv run pip install x", "poetry add x", "uv venv", "pip install -t {project}/lib x", "true; sh -c 'npm ci'"),
    ],
)
def test_an_install_into_a_shared_folder_is_denied(run, command):
    assert "shares with the user's project" in denial(run.use("Bash", command=command))


@pytest.mark.parametrize(
    "command",
    [
        *("npm test", "npm run install", "yarn jest", "yarn -v", "pip list", "uv run pytest", "echo npm install"),
        *("npm install --dry-run", "cd {project}/.. && npm install x", "composer install"),
        *("pip install --target lib x", "own/bin/python -m pip install x", "uv venv own"),
    ],
)
def test_a_command_that_changes_no_shared_folder_passes(run, command):
    assert silent(run.use("Bash", command=command))


def test_a_copy_that_shares_nothing_may_install(run):
    run.publish(shared=[])
    assert silent(run.use("Bash", command="npm ci && own/bin/pip install x && uv sync"))


@pytest.fixture
def outside(run, tmp_path, monkeypatch):
    """An environment outside the project, which the user has activated."""
    run.publish(shared=[])
    (tmp_path / "conda/conda-meta").mkdir(parents=True)
    venv.create(tmp_path / "active", symlinks=True)
    (tmp_path / "active/bin/pip").touch()
    monkeypatch.setenv("PATH", str(tmp_path / "active/bin"), prepend=os.pathsep)
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    monkeypatch.delenv("UV_PROJECT_ENVIRONMENT", raising=False)


@pytest.mark.parametrize(
    "command",
    [
        *("pip install x", "A=1 python3 -m pip uninstall x", "uv pip install x", "uv sync --active", "poetry add x"),
        *("conda install x", "{project}/../active/bin/pip install x", "{project}/../conda/bin/pip install x"),
        "./mvnw clean install",
    ],
)
def test_an_install_into_an_environment_outside_the_project_is_denied(run, outside, command):
    assert "the user's own" in denial(run.use("Bash", command=command))


@pytest.mark.parametrize(
    "command",
    [
        *("uv sync", "uv add x", "uv run pytest", "pip list", "mvn verify", "pip install --target lib x"),
        *("own/bin/python -m pip install x", ". own/bin/activate && pip install x", "conda install -p own x"),
    ],
)
def test_an_install_that_leaves_the_active_environment_passes(run, outside, command):
    assert silent(run.use("Bash", command=command))


def test_uv_may_not_sync_an_environment_that_an_inherited_variable_names(run, outside, monkeypatch):
    monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", os.environ["VIRTUAL_ENV"])
    assert "the user's own" in denial(run.use("Bash", command="uv run pytest"))
    assert silent(run.use("Bash", command="UV_PROJECT_ENVIRONMENT=own uv run pytest"))


@pytest.mark.parametrize("stands_in", ["project", "copy"])
def test_a_roles_path_rules_are_relative_to_the_copy(run, stands_in):
    cwd = getattr(run, stands_in)
    run.publish(tools=["Read", "Edit(/src/**)", "Bash(make:*)"], deny=["Read(./secrets/**)", "Edit(.bee/**)"])
    assert silent(run.use("Write", cwd, file_path="{copy}/src/a.py"))
    assert "not among" in denial(run.use("Write", cwd, file_path="{copy}/docs/a.md"))
    for folder in ("{copy}", "{before}", "{project}"):
        assert "denies" in denial(run.use("Read", cwd, file_path=f"{folder}/secrets/key"))
    assert silent(run.use("Bash", cwd, command="cd {copy} && make test"))
    assert "not among" in denial(run.use("Bash", cwd, command="cd {other} && make test"))


def test_a_command_gets_the_copys_variables_only_where_that_brings_no_prompt(run):
    run.publish(copy_env={"PYTHONPATH": "it's $here"})
    told = run.use("Bash", command="pytest")
    assert ("export 'PYTHONPATH=" in specific(told, "additionalContext"), specific(told, "updatedInput")) == (True, "")
    assert silent(run.use("Bash", command="pytest"))
    rewritten = specific(run.use("Bash", mode="bypassPermissions", command="printenv PYTHONPATH"), "updatedInput")
    assert subprocess.check_output(rewritten["command"], shell=True, text=True) == "it's $here\n"


def test_a_scripts_write_to_the_project_is_traced(run):
    call = {"command": "python3 -c \"open('{project}/src/a.py', 'w')\""}
    assert silent(run.use("Bash", **call))
    (run.project / "src/a.py").write_text("")
    assert "src/a.py" in specific(run.event("PostToolUse", "Bash", **call), "additionalContext")


@pytest.mark.parametrize("tool", SHELL_TOOLS)
def test_every_shell_tool_meets_the_bash_rules_the_git_guard_and_tracing(run, tool):
    run.publish(has_writers=True, workdir="", basedir="", deny=["Bash(kubectl delete:*)"])
    assert "denies" in denial(run.use(tool, run.project, command="kubectl delete pod x"))
    assert "do not commit" in denial(run.use(tool, run.project, command="git reset --hard"))
    assert silent(run.use(tool, run.project, command="echo new > src/a.py"))
    subprocess.run("echo new > src/a.py", shell=True, cwd=run.project, check=True)
    assert "src/a.py" in specific(run.event("PostToolUse", tool), "additionalContext")
    run.publish(deny=["Bash"])
    assert "denies Bash" in denial(run.use(tool, command="ls"))
    run.publish(tools=["Bash(make:*)"])
    assert [bool(denial(run.use(tool, command=command))) for command in ("make", "ls")] == [False, True]


@pytest.mark.parametrize("tool", HANDOFF_TOOLS)
@pytest.mark.parametrize("limit", [{"budget": 0}, {"tools": []}, {"deny": ["*"]}, {"finished": True}], ids=str)
def test_a_worker_can_always_hand_off(run, tool, limit):
    run.publish(**limit)
    assert denial(run.use("Read", file_path=os.devnull))
    event = HookEvent({"hook_event_name": "PreToolUse", "agent_id": "a1", "tool_name": tool, "cwd": str(run.copy)})
    assert tool_calls.guard(event, identity.identify(event)) is None


def test_the_guards_hold_in_real_copies(desk):
    (desk.project / ".gitignore").write_text(".venv\n.bee\n")
    venv.create(desk.project / ".venv", symlinks=True)
    desk.type(f"/team:debug {SYMPTOM}")
    worker, snapshots = desk.spawn("live-test"), Snapshots(desk.project, desk.root / "snapshots")
    work, base = (
        Pool(snapshots, Needs([".venv"])).lease(snapshots.take(), Lease(str(desk.root), str(desk.project)))
        for name in "ab"
    )
    rules = json.loads(desk.marker().read_text())
    for own in rules["workers"].values():
        own.update(workdir=str(work.path), basedir=str(base.path), shared=[str(work.path / p) for p in work.shared])
        own.update(tools=None, deny=[], scratch="", transcripts=[own_transcript(HookEvent(desk.fields("", worker)))])
    desk.marker().write_text(json.dumps(rules))
    for copy in (work, base):
        assert silent(desk.use("Bash", worker, command=f"cd {copy.path} && touch new.py && git commit -am x"))
        for command in (".venv/bin/python -m pip install x", "touch .venv/new.py"):
            assert "shares" in denial(desk.use("Bash", worker, command=f"cd {copy.path} && {command}"))
