"""`bee-team prove`, and the teams that stand on it, on the example project with its real suite."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import fixing
import pytest
from lab import bills
from lab.client import CHECKOUT

from benchmarks import proving

RUNNER = f"{shlex.quote(sys.executable)} -m unittest"
ALLOW = ("--allow-prefix", RUNNER)
REMAINDER = {"tests/test_remainder.py": fixing.unit_test("sum(split(100, 3)) == 100", "remainder")}
TIP = "\n\ndef tip(total):\n    return total // 10\n"
RUSTUP_HOME = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
GO_CACHE = os.path.expanduser("~/.cache/go-build")
PRE_COMMIT = CHECKOUT / ".clients/pre-commit/bin/pre-commit"
DONE = {"status": "done", "summary": "Done."}


def change(desk, files, **settings):
    fixing.configure(desk, **{"suite": f"{RUNNER} discover -s tests", **settings})
    for path, text in files.items():
        (desk.project / path).write_text(text)


def prove(desk, *arguments):
    done = desk.cli("prove", *ALLOW, "--format", "json", *arguments)
    return done.code, json.loads(done.out)["proof"] if done.out else done.err


def places(proof):
    return [(place["path"], place["line"]) for place in proof["untested"]]


def test_a_change_is_proved_by_its_own_test_and_its_untested_part_is_listed(desk):
    idle = {"tests/test_idle.py": fixing.unit_test("split(4, 2) == [2, 2]", "idle")}
    change(desk, {fixing.SPLIT: f"# Shares bills.\n{fixing.FIXED}{TIP}", "NOTES.md": "New.\n", **REMAINDER, **idle})
    before = fixing.changed(desk)
    code, proof = prove(desk)
    assert (code, proof["state"]) == (0, "proved")
    assert proof["own_tests"]["proving"] == ["tests/test_remainder.py::Case::test_remainder"]
    assert proof["own_tests"]["either_way"] == ["tests/test_idle.py::Case::test_idle"]
    assert places(proof) == [(fixing.SPLIT, 7)]
    assert fixing.changed(desk) == before
    assert "No model took part." in desk.report() and "you gave" not in desk.report()
    for kind in ("md", "html", "sarif"):
        assert "def tip(total):" in desk.cli("report", "--format", kind).out


def test_a_change_that_is_too_large_for_one_reader_is_proved_whole(desk):
    notes = {f"notes-{number}.md": "A line of the manual.\n" * 3000 for number in range(3)}
    change(desk, {fixing.SPLIT: fixing.FIXED, **notes, **REMAINDER})
    code, proof = prove(desk)
    assert (code, proof["state"]) == (0, "proved")
    assert "Not Covered" not in desk.report()


@pytest.mark.parametrize(("flags", "wanted"), [((), 0), (("--require-proof",), 1)])
def test_a_change_with_no_test_is_unproved(desk, flags, wanted):
    change(desk, {fixing.SPLIT: fixing.FIXED})
    code, proof = prove(desk, *flags)
    assert (code, proof["state"]) == (wanted, "unproved")


@pytest.mark.parametrize(
    "files",
    [
        {fixing.SPLIT: "def split(total, people):\n    return []\n"},
        {fixing.SPLIT: "def split(:\n"},
        REMAINDER,
    ],
    ids=["an old test fails", "no test loads", "a new test fails"],
)
def test_a_change_that_loses_a_test_is_broken(desk, files):
    change(desk, files)
    code, proof = prove(desk)
    assert (code, proof["state"]) == (1, "broken")
    assert [finding["standing"] for finding in fixing.report(desk)["fixes"]] == ["proved"]


def test_a_test_that_the_change_removes_is_only_listed(desk):
    change(desk, {"tests/test_gone.py": fixing.unit_test("split(2, 1) == [2]", "gone")})
    bills.git(desk.project, "add", "tests")
    bills.git(desk.project, "commit", "-m", "Add a test")
    bills.git(desk.project, "rm", "tests/test_gone.py")
    bills.git(desk.project, "commit", "-m", "Remove it")
    code, proof = prove(desk, "HEAD~1..HEAD")
    assert (code, proof["state"]) == (0, "unproved")
    assert "test_gone" in desk.report()


@pytest.mark.parametrize("suite", ["no-such-runner", "make test"], ids=["cannot start", "not allowed"])
def test_a_suite_that_cannot_be_run_exits_3(desk, suite):
    change(desk, {fixing.SPLIT: fixing.FIXED}, suite=suite)
    done = desk.cli("prove", "--allow-command", "no-such-runner")
    assert done.code == 3
    assert suite in done.err
    assert not any(words in done.out for words in ("the bug", "quote"))


def test_no_change_exits_3(desk):
    bills.git(desk.project, "branch", "main")
    code, said = prove(desk)
    assert (code, said.startswith("Nothing to prove"), "bee-team prove HEAD~3..HEAD" in said) == (3, True, True)


def test_a_mistyped_branch_is_refused_and_not_taken_for_a_purpose(desk):
    change(desk, {fixing.SPLIT: fixing.FIXED})
    code, said = prove(desk, "mian")
    assert (code, '"mian" is no branch' in said) == (3, True)


def test_parts_that_cannot_load_apart_are_taken_back_together(desk):
    change(desk, {"bills/rates.py": "RATE = 1\n", fixing.SPLIT: f"from bills.rates import RATE\n\n\n{fixing.FIXED}"})
    bills.git(desk.project, "add", "bills")
    bills.git(desk.project, "commit", "-m", "Add a rate")
    bills.git(desk.project, "branch", "-f", "main")
    change(desk, {"bills/rates.py": "FEE = 1\n", fixing.SPLIT: f"from bills.rates import FEE\n\n\n{fixing.FIXED}"})
    assert places(prove(desk)[1]) == [("bills/rates.py", 1), (fixing.SPLIT, 1)]


def test_the_time_limit_names_what_it_leaves(desk):
    change(desk, {fixing.SPLIT: fixing.FIXED + TIP, **REMAINDER}, prove_seconds=0)
    _, proof = prove(desk)
    assert (proof["state"], proof["untested"]) == ("proved", [])
    assert [place["line"] for place in proof["own_tests"]["not_tried"]] == [1, 6]


def test_a_tested_change_of_ten_parts_costs_two_suites_and_twelve_runs_of_its_tests(desk):
    assert proving.count_runs(desk) == (2, 12)


def test_a_pre_push_hook_stops_only_the_push_of_a_broken_commit(desk):
    change(desk, {})
    bills.git(desk.root, "init", "--bare", "remote.git")
    bills.git(desk.project, "remote", "add", "origin", str(desk.root / "remote.git"))
    bills.git(desk.project, "push", "origin", "HEAD:refs/heads/main")
    hook = desk.project / ".git/hooks/pre-push"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\nexec {shlex.join([str(CHECKOUT / 'bin/bee-team'), 'prove', '--pre-push', *ALLOW])}\n")
    hook.chmod(0o755)

    def push(source):
        change(desk, {fixing.SPLIT: source})
        bills.git(desk.project, "commit", "-m", "Change it", "bills")
        change(desk, {fixing.SPLIT: "not pushed ("})
        return subprocess.run(["git", "push", "origin", "HEAD:refs/heads/topic"], capture_output=True, text=True)

    assert push(fixing.FIXED).returncode == 0
    refused = push("def split(total, people):\n    return []\n")
    assert refused.returncode == 1
    assert "Result: broken" in refused.stderr


def test_the_real_pre_commit_lets_a_first_push_pass_and_stops_a_broken_one(desk):
    hooks = desk.root / "hooks"
    hooks.mkdir()
    (hooks / "bin").symlink_to(CHECKOUT / "bin")
    shutil.copy(CHECKOUT / ".pre-commit-hooks.yaml", hooks)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Offer the hook"]):
        bills.git(hooks, *arguments)
    revision = bills.git(hooks, "rev-parse", "HEAD").strip()
    config = {"repos": [{"repo": str(hooks), "rev": revision, "hooks": [{"id": "bee-team-prove", "args": ALLOW}]}]}
    change(desk, {".pre-commit-config.yaml": json.dumps(config), fixing.SPLIT: fixing.FIXED})
    bills.git(desk.project, "add", ".pre-commit-config.yaml", "bills")
    bills.git(desk.project, "commit", "-m", "Prove each push")
    bills.git(desk.root, "init", "--bare", "remote.git")
    bills.git(desk.project, "remote", "add", "origin", str(desk.root / "remote.git"))

    def run(*command):
        done = subprocess.run(command, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    assert run(PRE_COMMIT, "install", "--hook-type", "pre-push")[0] == 0
    code, shown = run("git", "push", "origin", "HEAD:refs/heads/main")
    assert (code, "Untested Parts" in shown) == (0, True), shown
    code, shown = run(PRE_COMMIT, "run", "--hook-stage", "pre-push")
    assert (code, "Nothing to prove" in shown) == (0, True), shown
    change(desk, {fixing.SPLIT: "def split(total, people):\n    return []\n"})
    bills.git(desk.project, "commit", "-m", "Break it", "bills")
    code, shown = run("git", "push", "origin", "HEAD:refs/heads/main")
    assert (code, "Result: broken" in shown, "Purpose" in shown) == (1, True, False), shown


@pytest.mark.parametrize("gates", [{"tests": f"{RUNNER} discover -s tests"}, {}], ids=["a suite", "no suite"])
def test_no_challenger_starts_where_a_copy_cannot_get_its_dependencies(desk, gates):
    bills.git(desk.project, "rm", "-r", "tests", "pyproject.toml")
    change(desk, {"package.json": '{"dependencies": {"old": "1"}}', "package-lock.json": "{}"})
    bills.git(desk.project, "add", "package.json", "package-lock.json")
    bills.git(desk.project, "commit", "-m", "Depend on a package")
    bills.git(desk.project, "branch", "-f", "main")
    change(desk, {"package.json": '{"dependencies": {"new": "1"}}'}, gates=gates)
    assert desk.start("", *ALLOW, recipe="prove").code == 0
    assert desk.states()["challenge"] == "skipped"
    assert "The dependencies differ" in fixing.report(desk)["proof"]["why"]


def test_it_runs_beside_an_open_run_and_logs_no_team(desk):
    fixing.start(desk)
    change(desk, {fixing.SPLIT: fixing.FIXED})
    assert prove(desk)[0] == 0
    assert fixing.ready(desk) == ["solve"]
    assert not (desk.project / ".bee/team-metrics.log").exists()


def test_the_challenger_is_told_the_purpose_and_its_regression_breaks_the_change(desk):
    bills.git(desk.project, "branch", "main")
    change(desk, {fixing.SPLIT: fixing.CARELESS + TIP, **REMAINDER})
    bills.git(desk.project, "add", "bills", "tests")
    bills.git(desk.project, "commit", "-m", "Hand out the last cents")
    fixing.start(desk, recipe="prove", task="no cent may be lost")
    brief = desk.cli("brief", "challenge").out
    assert all(text in brief for text in ("no cent may be lost", "Hand out the last cents", "def tip(total):"))
    fixing.challenge(desk, fixing.claim(desk, "challenge", "split(7, 7) == [1] * 7", "seven"))
    assert fixing.report(desk)["proof"]["state"] == "broken"

    fixing.start(desk, "--from", desk.status()["run"], "--without", "challenge", task="")
    fixing.solve(desk, fixing.FIXED + TIP, check=fixing.check(desk, "solve", "split(7, 7) == [1] * 7", "seven"))
    assert desk.cli("apply").code == 0
    assert (desk.project / fixing.SPLIT).read_text() == fixing.FIXED + TIP


SWEEP = """import json
from bills.split import split
for people in range(1, 30):
    print(json.dumps({"input": str(people), "output": %s}))
"""


@pytest.mark.parametrize(("output", "state"), [("split(100, people)", "proved"), ("people", "unproved")])
def test_a_refactoring_is_proved_by_a_sweep_that_reaches_it(desk, output, state):
    change(desk, {fixing.SPLIT: "def split(total, people):\n    return [total // people for _ in range(people)]\n"})
    command = f"{shlex.quote(sys.executable)} -S sweep.py"
    fixing.start(desk, "--allow-command", command, recipe="prove", task="a refactoring")
    fixing.write(desk, "challenge", {"sweep.py": SWEEP % output})
    sweep = {"command": command, "files": ["sweep.py"]}
    while "challenge" in fixing.ready(desk):
        desk.submit("challenge", {**DONE, "findings": [], "tried": ["many"], "sweep": sweep})
    assert fixing.report(desk)["proof"]["state"] == state


def test_tests_for_untested_parts_arrive_as_a_patch_with_no_source(desk):
    change(desk, {fixing.SPLIT: fixing.FIXED + TIP, **REMAINDER})
    fixing.start(desk, recipe="cover", task="")
    assert "def tip(total):" in desk.cli("brief", "cover").out
    idle = fixing.unit_test("split(2, 1) == [2]", "tip")
    fixing.write(desk, "cover", {"tests/test_tip.py": idle, fixing.SPLIT: fixing.FIXED + TIP + "X = 1\n"})
    assert "can still be taken back" in desk.submit("cover", DONE).err
    noticing = fixing.unit_test("tip(50) == 5", "tip", imports="from bills.split import tip")
    fixing.write(desk, "cover", {"tests/test_tip.py": noticing})
    assert desk.submit("cover", DONE).code == 0
    assert desk.cli("apply").code == 0
    assert (desk.project / "tests/test_tip.py").read_text() == noticing
    assert (desk.project / fixing.SPLIT).read_text() == fixing.FIXED + TIP


def test_a_fix_of_a_bug_that_the_working_tree_mends_points_to_prove(desk):
    change(desk, {fixing.SPLIT: fixing.FIXED})
    fixing.start(desk)
    assert fixing.solve(desk, None).code == 0
    assert "/team:prove" in fixing.report(desk)["proof"]["why"]


def test_a_proof_that_was_killed_leaves_no_open_run_after_the_next(desk):
    killer = f'kill -9 "$(cat {desk.root}/pid)"'
    change(desk, {fixing.SPLIT: fixing.FIXED}, suite=killer)
    command = [sys.executable, "-m", "beeteam", "prove", "--allow-command", killer]
    line = f"echo $$ >{desk.root}/pid; exec {shlex.join(command)}"
    assert subprocess.run(line, shell=True, env={**os.environ, "PYTHONPATH": str(CHECKOUT)}).returncode == -9
    change(desk, {})
    assert prove(desk)[0] == 0
    assert not list(desk.project.glob(".bee/runs/.open/*.json"))


GO = """package calc

import (
%s\t"strings"
)

func Up(s string) string {
%s\treturn strings.ToUpper(s)
}

func Half(n int) int {
\treturn %s
}
"""
GO_TEST = 'package calc\nimport "testing"\nfunc TestHalf%d(t *testing.T) {\n\tif Half(%d) != 2 { t.Fail() }\n}\n'
RUST = "pub fn half(n: u32) -> u32 {\n    %s\n}\n\npub fn one() -> u32 {\n    %s\n}\n\n#[cfg(test)]\nmod tests {\n%s}\n"
RUST_TEST = "    #[test]\n    fn of_%d() {\n        assert_eq!(super::half(%d), 2);\n    }\n"


@pytest.mark.parametrize(
    ("runner", "before", "after", "untested"),
    [
        (
            "go test",
            {"go.mod": "module calc\n\ngo 1.19\n", "calc.go": GO % ("", "", "n / 2"), "a_test.go": GO_TEST % (4, 4)},
            {"calc.go": GO % ('\t"fmt"\n', "\tfmt.Print()\n", "(n + 1) / 2"), "b_test.go": GO_TEST % (3, 3)},
            [("calc.go", 4), ("calc.go", 9)],
        ),
        (
            "cargo test",
            {
                "Cargo.toml": "[package]\nname = 'calc'\nversion = '0.1.0'\nedition = '2021'\n",
                "src/lib.rs": RUST % ("n / 2", "1", RUST_TEST % (4, 4)),
            },
            {"src/lib.rs": RUST % ("(n + 1) / 2", "2 - 1", RUST_TEST % (4, 4) + RUST_TEST % (3, 3))},
            [("src/lib.rs", 6)],
        ),
    ],
    ids=["go", "rust"],
)
def test_a_compiled_change_is_proved_with_no_config(desk, monkeypatch, runner, before, after, untested):
    monkeypatch.setenv("RUSTUP_HOME", RUSTUP_HOME)
    monkeypatch.setenv("GOCACHE", GO_CACHE)
    project = desk.root / "compiled"
    for files in (before, after):
        for path, text in files.items():
            (project / path).parent.mkdir(parents=True, exist_ok=True)
            (project / path).write_text(text)
        bills.git(project, "init")
        bills.git(project, "add", ".")
        bills.git(project, "commit", "-m", "A state")
    monkeypatch.chdir(project)
    code, proof = prove(desk, "HEAD", "--allow-prefix", runner)
    assert (code, proof["state"], places(proof)) == (0, "proved", untested)
    assert bills.git(project, "status", "--porcelain") == ""


def test_a_broken_test_that_needs_an_ignored_file_is_no_old_failure(desk):
    needs_env = fixing.unit_test("open('.env').read() and split(7, 7) == [1] * 7", "local")
    change(desk, {".gitignore": ".env\n__pycache__\n", ".env": "MODE=test\n", "tests/test_local.py": needs_env})
    bills.git(desk.project, "add", ".gitignore", "tests")
    bills.git(desk.project, "commit", "-qm", "Test a bill for seven")
    change(desk, {fixing.SPLIT: fixing.CARELESS, **REMAINDER})
    stopped = desk.cli("prove", *ALLOW)
    assert (stopped.code, '"/.env"' in stopped.out + stopped.err) == (3, True)
    change(desk, {}, copies={"include": ["/.env"]})
    assert prove(desk)[1]["state"] == "broken"


@pytest.mark.parametrize("by", ["the user", "a solver"])
def test_source_in_a_folder_called_spec_is_proved_as_any_other(desk, by):
    (desk.project / "spec").mkdir()
    change(desk, {"spec/rates.py": "TIP = 1\n"})
    bills.git(desk.project, "add", "spec")
    bills.git(desk.project, "commit", "-m", "Add the rates")
    bills.git(desk.project, "branch", "-f", "main")
    mend = {"spec/rates.py": "TIP = 2\n"}
    imports = "from spec.rates import TIP"
    if by == "the user":
        change(desk, {**mend, "tests/test_tip.py": fixing.unit_test("TIP == 2", "tip", imports)})
        proof = prove(desk)[1]
    else:
        fixing.start(desk, "--without", "challenge")
        fixing.write(desk, "solve", mend)
        fixing.solve(desk, None, check=fixing.check(desk, "solve", "TIP == 2", "tip", imports=imports))
        proof = fixing.report(desk)["proof"]
    assert (proof["state"], proof["changed_tests"]) == ("proved", [])
