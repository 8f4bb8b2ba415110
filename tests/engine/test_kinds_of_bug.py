"""Each kind of bug is proved in a whole run, on a real toolchain."""

import shutil

import pytest
import runners
from fixing import challenge, configure, ready, report, write
from lab import bills

PYTEST = "python -m pytest -q -p no:cacheprovider"
CARGO = {
    "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[profile.dev]\ndebug = false\n',
    ".gitignore": "target\nCargo.lock\n.bee\n",
}
GO = {"go.mod": "module example.com/app\ngo 1.19\n"}
GO_TEST = "go test -vet=off ./..."
HALF = "def half(n):\n    return n %s 2\n"


def begin(desk, monkeypatch, files, suite, *, recipe="fix", flags=("--without", "challenge"), **settings):
    """Starts a run on a project that has only those files."""
    program = suite.split()[0]
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    for name, value in runners.ENV.items():
        monkeypatch.setenv(name, value)
    bills.git(desk.project, "rm", "-rq", ".")
    commit(desk, files)
    configure(desk, suite, **settings)
    started = desk.start("It is wrong.", "--allow-prefix", program, *flags, recipe=recipe)
    assert started.code == 0, started.err


def commit(desk, files):
    runners.write(desk.project, files)
    bills.git(desk.project, "add", *files)
    bills.git(desk.project, "commit", "-qm", "Work")
    return bills.git(desk.project, "rev-parse", "HEAD").strip()


def solve(desk, changes, **check):
    write(desk, "solve", changes)
    return desk.submit("solve", {"status": "done", "summary": "Mended.", "root_cause": "A slip.", "check": check})


def proof_of(desk, changes, **check):
    done = solve(desk, changes, **check)
    assert done.code == 0, done.err
    proof = report(desk)["proof"]
    assert proof["state"] == "proved", proof["why"]
    return proof


def under_the_result(desk):
    return desk.report().partition("**Result:")[2].partition("\n## ")[0]


RUST = """fn first(items: &[u32]) -> u32 {
    %s
}

fn main() {
    first(&[1]);
}

#[cfg(test)]
mod tests {
    #[test]
    fn one() {
        assert_eq!(super::first(&[%s]), 4);
    }
%s}
"""
EMPTY = "\n    #[test]\n    fn empty() {\n        assert_eq!(super::first(&[]), 0);\n    }\n"


def test_a_panic_is_proved_by_a_test_beside_the_code(desk, monkeypatch):
    begin(desk, monkeypatch, {**CARGO, "src/main.rs": RUST % ("items[0]", "4", "")}, "cargo test")
    check = {"command": "cargo test empty", "files": ["src/main.rs"], "expect": "index out of bounds"}
    assert "tests::one fails" in solve(desk, {"src/main.rs": RUST % ("items.len() as u32", "4", EMPTY)}, **check).err
    mended = RUST % ("*items.first().unwrap_or(&0)", "4", EMPTY)
    assert proof_of(desk, {"src/main.rs": mended}, **check)["changed_tests"] == []
    assert (desk.cli("apply").code, (desk.project / "src/main.rs").read_text()) == (0, mended)


def test_a_doctest_that_recorded_the_bug_is_corrected_with_the_code(desk, monkeypatch):
    source = 'def half(n):\n    """\n    >>> half(3)\n    %s\n    """\n    return n %s 2\n'
    begin(desk, monkeypatch, {"calc.py": source % (1, "//")}, f"{PYTEST} --doctest-modules")
    check = {"command": "python -m doctest calc.py", "files": ["calc.py"], "expect": "Expected:\n    1.5"}
    proof = proof_of(desk, {"calc.py": source % (1.5, "/")}, **check)
    assert proof["changed_tests"] == [{"path": "calc.py", "line": 4, "old": "    1", "new": "    1.5"}]
    assert proof["broken_tests"] == ["calc.py::calc.half"]


def go_test(name, body):
    return f'package app\nimport "testing"\nfunc Test{name}(t *testing.T) {{ {body} }}\n'


def test_a_build_error_is_proved_by_the_build(desk, monkeypatch):
    source = "package app\nfunc One() int { return %s }\n"
    begin(desk, monkeypatch, {**GO, "app.go": source % "one", "app_test.go": go_test("One", "One()")}, GO_TEST)
    proof = proof_of(desk, {"app.go": source % 1}, command="go build ./...", expect="undefined: one")
    assert "no old test passes" in proof["why"]
    assert "loses nothing" not in proof["why"]


def test_a_deadlock_is_proved_by_the_error_that_it_ends_in(desk, monkeypatch):
    source = "package app\nfunc Pass() int { c := make(chan int, %s); c <- 1; return <-c }\n"
    begin(desk, monkeypatch, {**GO, "app.go": source % 0, "old_test.go": go_test("Old", "")}, GO_TEST)
    changes = {"app.go": source % 1, "pass_test.go": go_test("Pass", "Pass()")}
    check = {"command": "go test -vet=off -timeout 0 -run Pass", "files": ["pass_test.go"]}
    proof_of(desk, changes, **check, expect="all goroutines are asleep")


def test_a_slowdown_is_proved_by_a_time_limit_that_the_engine_enforces(desk, monkeypatch):
    source = "def fibonacci(n):\n    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)\n"
    begin(desk, monkeypatch, {"calc.py": source}, "python -S -c pass")
    changes = {"calc.py": f"import functools\n@functools.cache\n{source}"}
    proof_of(desk, changes, command="python -S -c 'import calc; calc.fibonacci(99)'", timeout=1.5)
    assert "fails without the change, and passes with it (it fails by running for more than 1.5 s)" in desk.report()


def test_a_patch_that_makes_a_check_hang_is_a_regression(desk, monkeypatch):
    begin(desk, monkeypatch, {"calc.py": HALF % "//"}, "python -S -c pass", flags=(), gate_seconds=2)
    hangs = (HALF % "/").replace("    return", "    while n < 0: __import__('time').sleep(1)\n    return")
    script = "python -S -c 'import calc; assert calc.half(%s) == %s'"
    assert solve(desk, {"calc.py": hangs}, command=script % (3, 1.5), expect="AssertionError").code == 0
    challenge(desk, {"title": "It hangs", "severity": "high", "check": {"command": script % (-4, -2), "expect": "x"}})
    assert ready(desk) == ["solve"]
    assert "ended without the patch, and runs past its time limit with it" in desk.cli("brief", "solve").out


def now_and_then(desk, every):
    """An expression that is true in one run of so many, wherever it is run."""
    counter = str(desk.root / "counter")
    return f"(open({counter!r}, 'a').write('x') and __import__('os').path.getsize({counter!r}) % {every} == 0)"


def test_a_flaky_bug_is_proved_by_counts_and_bisected(desk, monkeypatch):
    source = "def lost():\n    return %s\n"
    commit(desk, {"stock.py": source % "False"})
    culprit = commit(desk, {"stock.py": source % now_and_then(desk, 2)})
    begin(
        desk, monkeypatch, {"stock.py": source % now_and_then(desk, 2)}, "python -S -c pass", recipe="debug", flags=()
    )
    check = {"command": "python -S -c 'import stock; assert not stock.lost()'", "expect": "AssertionError"}
    write(desk, "investigate", {"stock.py": source % "False"})
    desk.finish({"investigate": bills.handoff(check={**check, "flaky": True})})
    proof = report(desk)["proof"]
    assert (proof["state"], proof["introduced_by"]) == ("proved", culprit)
    assert proof["checks"][0]["counts_before"] == {"runs": 20, "failures": 10}
    assert "fails 10 of 20 runs without the change, and passes 20 of 20 runs with it" in desk.report()


def test_a_flaky_test_is_mended_by_a_patch_that_changes_nothing_else(desk, monkeypatch):
    test = "import unittest\nclass T(unittest.TestCase):\n    def test_pick(self):\n        self.assertIn(%s, [0])\n"
    suite = "python -m unittest -q test_pick.py"
    begin(desk, monkeypatch, {"test_pick.py": test % now_and_then(desk, 2)}, suite)
    check = {"command": suite, "files": ["test_pick.py"], "expect": "not found in [0]"}
    assert '"flaky": true' in solve(desk, {"test_pick.py": test % "int()"}, **check).err
    assert "The patch changes only tests." in proof_of(desk, {}, **check, flaky=True)["why"]


CASES = """import pytest
from calc import half
@pytest.mark.parametrize('n,want', [(4, 2), (3, %s)])
def test_half(n, want):
    assert half(n) == want
"""


@pytest.mark.parametrize("operator", ["//", "/"], ids=["with the code", "alone"])
def test_a_wrong_case_is_corrected_and_shown_old_beside_new(desk, monkeypatch, operator):
    begin(desk, monkeypatch, {"calc.py": HALF % operator, "test_half.py": CASES % 1}, PYTEST)
    changes = {"calc.py": HALF % "/", "test_half.py": CASES % 1.5}
    proof = proof_of(desk, changes, command=PYTEST, files=["test_half.py"], expect="assert 1")
    old, new = ((CASES % want).split("\n")[2] for want in (1, 1.5))
    assert f"`test_half.py:3`: `{old}` → `{new}`" in under_the_result(desk)
    assert proof["removed_tests"] == (["test_half.py::test_half[3-1]"] if operator == "//" else [])
    assert "(3, 1)]" in desk.cli("report", "--format", "html").out.partition("</header>")[0]


NODE_TEST = "const test = require('node:test'), assert = require('assert'), half = require('../half')\n"


def test_a_snapshot_that_recorded_the_bug_must_be_declared_and_is_then_shown(desk, monkeypatch):
    test = NODE_TEST + "test('snapshot', () => assert.equal(half(3), require('./half.json')))\n"
    files = {"half.js": "module.exports = n => n >> 1\n", "test/half.test.js": test, "test/half.json": "1\n"}
    begin(desk, monkeypatch, files, "node --test")
    changes = {"half.js": "module.exports = n => n / 2\n", "test/half.json": "1.5\n"}
    check = {"command": "node -e \"require('assert').equal(require('./half')(3), 1.5)\"", "expect": "1 == 1.5"}
    assert "a test that was wrong belongs in `check.files`" in solve(desk, changes, **check).err
    changes["test/odd.test.js"] = NODE_TEST + "test('odd', () => assert.equal(half(5), 2.5))\n"
    files = ["test/odd.test.js", "test/half.json"]
    proof_of(desk, changes, command="node --test test/odd.test.js", files=files, expect="2 == 2.5")
    assert "`test/half.json:1`: `1` → `1.5`" in under_the_result(desk)


def test_a_test_that_the_patch_breaks_and_deletes_stands_right_under_the_result(desk, monkeypatch):
    kept = "from calc import half\ndef test_even():\n    assert half(4) == 2\n"
    index = "def test_index():\n    assert [1, 2][half(2)] == 2\n"
    begin(desk, monkeypatch, {"calc.py": HALF % "//", "test_half.py": kept + index}, PYTEST)
    odd = "def test_odd():\n    assert half(3) == 1.5\n"
    check = {"command": PYTEST, "files": ["test_half.py"], "expect": "assert 1 == 1.5"}
    skips = f"{kept}@__import__('pytest').mark.skipif(half(1), reason='')\n{index}{odd}"
    assert "test_index was skipped" in solve(desk, {"calc.py": HALF % "/", "test_half.py": skips}, **check).err
    proof = proof_of(desk, {"test_half.py": kept + odd}, **check)
    assert proof["broken_tests"] == proof["removed_tests"] == ["test_half.py::test_index"]
    assert "1 old test would not pass unchanged." in proof["why"]
    assert "would not pass unchanged:** `test_half.py::test_index`" in under_the_result(desk)
