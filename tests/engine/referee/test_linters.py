"""The real tools on a patch whose project already has ugly lines and old complaints."""

import os
import shutil
from pathlib import Path

import pytest
from fixing import FIXED, RUNNER, SPLIT, SUITE, report, solve, start, write
from lab import bills
from projects import write as write_into
from runners import ENV

from beeteam.engine.referee import linters
from beeteam.engine.referee.running import Referee
from beeteam.store import runs

TOOLS = Path(__file__).parents[3] / ".clients"
CACHES = {name: ENV[name] for name in ("RUSTUP_HOME", "GOCACHE")}
PYTHON = (
    "a.py",
    "import os\nold  = 1\nx: int = 'a'\n",
    "{}new  = 2\n",
    "{}new = 2\n",
    "import sys\n{}y: int = 'b'\n",
)
SCRIPT = (
    "a.ts",
    "export const old  = 1;\ndebugger;\nexport const x: number = 'a';\n",
    "export const fresh  = 2;\n{}",
    "export const fresh = 2;\n{}",
    "{}if (old) {{\n  debugger;\n}}\nexport const y: number = true;\n",
)
JAVASCRIPT = ("a.js", "export const old  = 1;\ndebugger;\n", *SCRIPT[2:4], "{}if (old) {{\n  debugger;\n}}\n")
GO_OLD = 'package a\n\nimport "fmt"\n\nvar Old  = 1\n\nfunc A() { fmt.Printf("%d", "a") }\n'
GO = ("a.go", GO_OLD, "{}\nvar New  = 2\n", "{}\nvar New = 2\n", '{}\nfunc B() {{ fmt.Printf("%d", "b") }}\n')
RUST = (
    "src/lib.rs",
    "pub const OLD: u8  = 1;\npub fn a() -> u8 {\n    return 1;\n}\n",
    "pub const NEW: u8  = 2;\n{}",
    "pub const NEW: u8 = 2;\n{}",
    "{}pub fn b() -> u8 {{\n    return 2;\n}}\n",
)
ESLINT = {"eslint.config.mjs": 'export default [{ rules: { "no-debugger": "error" } }];\n', ".prettierrc": "{}"}
STACKS = {
    "ruff": ({"ruff.toml": "", "mypy.ini": ""}, PYTHON, ["ruff format", "ruff check", "mypy"], "ruff"),
    "black": (
        {"pyproject.toml": "[tool.black]\n", ".flake8": "[flake8]\nselect = F\n"},
        PYTHON,
        ["black", "flake8"],
        "black",
    ),
    "biome": (
        {"biome.json": "{}", "tsconfig.json": '{"compilerOptions": {"lib": ["es5"]}}'},
        SCRIPT,
        ["biome format", "biome lint", "tsc"],
        "biome",
    ),
    "eslint": (ESLINT, JAVASCRIPT, ["prettier", "eslint"], "eslint"),
    "go": ({"go.mod": "module a\n\ngo 1.18\n"}, GO, ["gofmt", "go vet"], "gofmt"),
    "rust": (
        {"Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'},
        RUST,
        ["cargo fmt", "cargo clippy"],
        "cargo-clippy",
    ),
}


@pytest.fixture
def desk(desk, monkeypatch):
    folders = ("tools/node_modules/.bin", "linters/node_modules/.bin", "python-linters/bin")
    monkeypatch.setenv("PATH", os.pathsep.join([os.environ["PATH"], *(str(TOOLS / folder) for folder in folders)]))
    for name, value in CACHES.items():
        monkeypatch.setenv(name, value)
    return desk


def commit(desk, files):
    write_into(desk.project, files)
    bills.git(desk.project, "add", *files)
    bills.git(desk.project, "commit", "-qm", "Set up")


def referee_with(desk, files):
    """The referee of a run that may start every linter which the project names."""
    commit(desk, files)
    allowed = [
        word for command in linters.commands(desk.project, desk.project) for word in ("--allow-command", command)
    ]
    desk.start(bills.SYMPTOM, *allowed, "--without", "investigate,live-test")
    folder = runs.choose(desk.project)
    return Referee(folder, folder.read())


def states(results):
    return {result.command: result.state for result in results}


@pytest.mark.parametrize("stack", STACKS)
def test_only_what_the_patch_adds_is_formatted_and_complained_of(desk, stack):
    files, (path, old, ugly, tidy, faulty), commands, needed = STACKS[stack]
    if not shutil.which(needed):
        pytest.skip(f"{needed} is not installed")
    referee = referee_with(desk, {**files, path: old})
    base = referee.start

    patched = linters.formatted(referee, base, referee.with_files(base, {path: ugly.format(old).encode()}))
    assert referee.snapshots.read(patched, path).decode() == tidy.format(old)
    assert states(linters.judged(referee, base, patched)) == dict.fromkeys(commands, "nothing new")

    results = linters.judged(referee, base, referee.with_files(base, {path: faulty.format(old).encode()}))
    assert states(results) == {commands[0]: "nothing new", **dict.fromkeys(commands[1:], "failed")}
    assert [len(result.complaints) for result in results[1:]] == [1] * len(commands[1:])


def test_half_a_change_of_indentation_is_never_made(desk):
    old = "def f(a):\n  if a:\n    a += 1\n  return a\n"
    referee = referee_with(desk, {"ruff.toml": "", "a.py": old})
    patched = referee.with_files(referee.start, {"a.py": old.replace("  return", "  a *= 2\n  return").encode()})
    assert linters.formatted(referee, referee.start, patched) == patched


def test_old_lines_that_a_patch_puts_out_of_format_are_left_to_its_author(desk):
    referee = referee_with(desk, {"ruff.toml": "", "a.py": "print(\n    1,\n    2,\n)\n"})
    patched = referee.with_files(referee.start, {"a.py": b"print(\n    1,\n    2\n)\n"})
    assert linters.formatted(referee, referee.start, patched) == patched
    assert states(linters.judged(referee, referee.start, patched)) == {"ruff format": "failed", "ruff check": "passed"}


def test_a_deny_rule_outweighs_an_approval(desk):
    rules = '{"permissions": {"deny": ["Bash(ruff:*)"]}}'
    referee = referee_with(desk, {"ruff.toml": "", ".claude/settings.json": rules})
    patched = referee.with_files(referee.start, {"a.py": b"a  = 1\n"})
    assert set(states(linters.judged(referee, referee.start, patched)).values()) == {"skipped"}


def test_a_patch_is_formatted_before_its_proof_and_goes_back_for_the_rest(desk):
    commit(desk, {"ruff.toml": ""})
    start(desk, "--without", "challenge", "--allow-prefix", "ruff")
    back = solve(desk, "import os\n" + FIXED)
    assert (back.code, f"{SPLIT}:1:8: F401" in back.err) == (1, True)
    assert solve(desk, FIXED.replace("total, people", "total,people")).code == 0
    proof = report(desk)["proof"]
    assert (proof["state"], [one["state"] for one in proof["lints"]]) == ("proved", ["passed", "passed"])
    desk.cli("apply")
    assert (desk.project / SPLIT).read_text() == FIXED
    assert '"remainder is "' in (desk.project / "tests/test_remainder.py").read_text()


def test_a_check_may_expect_a_line_of_its_test_that_formatting_moves(desk):
    commit(desk, {"ruff.toml": ""})
    start(desk, "--without", "challenge", "--allow-prefix", "ruff")
    test = (
        "import inspect\nimport unittest\nfrom bills.split import split\n"
        "class Sum(unittest.TestCase):\n    def test_sum(self):\n"
        "        assert sum(split(100, 3)) == 100, f'test_sum.py:{inspect.stack()[0].lineno}'\n"
    )
    write(desk, "solve", {SPLIT: FIXED, "tests/test_sum.py": test})
    check = {"command": f"{RUNNER} tests/test_sum.py", "files": ["tests/test_sum.py"], "expect": "test_sum.py:6"}
    assert (
        desk.submit("solve", {"status": "done", "summary": "Mended.", "root_cause": "Rounding.", "check": check}).code
        == 0
    )


def test_a_gate_that_fails_to_the_end_or_cannot_run_is_named_beside_the_result(desk):
    gates = {"tests": SUITE, "lint": "! grep -H divmod bills/*.py", "types": "no-such-tool", "docs": "make docs"}
    start(
        desk, "--without", "challenge", "--allow-command", gates["lint"], "--allow-command", gates["types"], gates=gates
    )
    assert [solve(desk).code for _ in range(3)] == [1, 1, 0]
    assert "It fails `! grep -H divmod bills/*.py`. Not run on it: `no-such-tool`, `make docs`." in desk.report()
    assert "`no-such-tool` was skipped. It is not installed" in desk.report()
    assert "To allow it: --allow-command 'make docs'" in desk.report()
