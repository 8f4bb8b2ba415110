import shlex
import shutil
import sys
import time

import pytest

from beeteam.proof.commands import run
from beeteam.proof.runners.failures import failing_tests

PYTHON = shlex.quote(sys.executable)


def test_a_command_gives_its_code_and_both_streams_in_plain_text(tmp_path):
    ran = run(r"cat; printf '\033[31m%s\033[0m\007\n' $CI$NO_COLOR; echo oops >&2; exit 3", tmp_path, 20)
    assert (ran.code, ran.output, ran.failing) == (3, "11\noops\n", [])


@pytest.mark.parametrize(("ending", "code"), [("sleep 30", None), ("exec >&- 2>&-; sleep 30", None), ("true", 0)])
def test_no_child_outlives_the_command(tmp_path, ending, code):
    ran = run(f"(while :; do echo >> pulse; sleep 0.02; done) & echo begun; {ending}", tmp_path, 1)
    assert (ran.code, ran.output) == (code, "begun\n")
    (tmp_path / "pulse").unlink(missing_ok=True)
    time.sleep(0.2)
    assert not (tmp_path / "pulse").exists()


def test_a_failure_early_in_a_long_output_is_kept(tmp_path):
    ran = run("echo 'not ok 1 - early'; seq 400000", tmp_path, 30)
    assert (ran.failing, len(ran.output), ran.output[-7:]) == (["early"], 4000, "400000\n")


def test_a_missing_folder_is_a_failure(tmp_path):
    assert run("true", tmp_path / "gone", 5).code == 127


UNITTEST = "import unittest\nclass T(unittest.TestCase):\n def test_ok(s): pass\n def test_odd(s): s.fail('a - b')\n"
NODE = "const t = require('node:test'); t('ok', () => {}); t('odd cents', () => { throw Error('no') })"
RUST = "#[test] fn ok() {}\n#[test] fn odd() { panic!() }"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (f"{PYTHON} -m pytest -v", "test_a.py::T::test_odd"),
        (f"{PYTHON} -m unittest", f"test_odd (test_a.T{'.test_odd' * (sys.version_info >= (3, 11))})"),
        ("node --test --test-reporter=tap a.js", "odd cents"),
        ("node --test --test-reporter=spec a.js", "odd cents"),
        ("cargo test --offline --lib", "odd"),
    ],
    ids=["pytest", "unittest", "node-tap", "node-spec", "cargo"],
)
def test_real_runners(tmp_path, command, name):
    if not shutil.which(shlex.split(command)[0]):
        pytest.skip("this runner is not installed")
    cargo = '[package]\nname = "a"\nversion = "0.1.0"\n[lib]\npath = "a.rs"\n'
    for file, text in {"test_a.py": UNITTEST, "a.js": NODE, "a.rs": RUST, "Cargo.toml": cargo}.items():
        (tmp_path / file).write_text(text)
    ran = run(command, tmp_path, 120)
    assert ran.failing == [name], ran.output


@pytest.mark.parametrize(
    ("output", "names"),
    [
        ("FAILED t.py::a[x - y] - assert [1]\nERROR u.py\nFAILED (failures=1)", ["t.py::a[x - y]", "u.py"]),
        ("--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/b (0.01s)\nFAIL\tbills\t0.1s", ["TestA", "TestA/b"]),
        ("not ok 1 - later # TODO\nok 2 - fine\n✖ 2 problems (2 errors, 0 warnings)", []),
        ("FAIL ./a.test.js\n    ✕ odd (3 ms)\n  ● Console\n  ● split › odd", ["split › odd"]),
        ("   × split > odd 3ms\n FAIL  a.test.ts > split > odd", ["a.test.ts > split > odd"]),
        ("    1) odd\n\n  1 failing\n\n  1) split\n       odd:\n     Error: no\n", ["split odd"]),
        ("rspec ./spec/a_spec.rb:4 # Split is fair", ["Split is fair"]),
        ("[ERROR] a.SplitTest.odd -- Time elapsed: 0.01 s <<< FAILURE!", ["a.SplitTest.odd"]),
        ("SplitTest > odd() FAILED\n> Task :test FAILED", ["SplitTest > odd()"]),
        ("  Failed Bills.Split.Odd [< 1 ms]\nFailed!  - Failed: 1", ["Bills.Split.Odd"]),
    ],
)
def test_failed_tests_are_named_without_timings(output, names):
    assert failing_tests(output) == names
