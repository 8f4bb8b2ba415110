"""Our reporters break nothing and hide nothing."""

import pytest
from runners import ENV, KITS, PYTEST, PYTHON, PYTHON_RUNNERS, needs, write

from beeteam.proof.suite import DROPPED, run_suite
from beeteam.proof.verdict import green

SEEN = "env | grep -E '^(PYTHONPATH|NODE_OPTIONS|PYTEST_ADDOPTS|BEE_TEAM_)|bee-results' | sort > seen"
PY = f"import os, unittest\nclass T(unittest.TestCase):\n    def test_a(self):\n        os.system({SEEN!r})\n"
JS = f'() => {{ require("child_process").execSync("{SEEN}") }}'
GO = (
    f'package a\nimport ("testing"; "os/exec")\nfunc TestA(t *testing.T) {{ exec.Command("sh", "-c", "{SEEN}").Run() }}'
)
# It fails at start-up if a reporter is loaded.
ALLERGIC = "import sys\nif 'bee_team_reporter' in sys.modules:\n    raise SystemExit(7)\n"


def suite(folder, command, **env):
    return run_suite(command, folder, 300, env={**ENV, **env})


@pytest.mark.parametrize(
    ("runner", "command", "files"),
    [
        ("pytest", PYTEST, {"test_a.py": PY}),
        ("unittest", f"{PYTHON} -m unittest", {"test_a.py": PY}),
        ("mocha", KITS["mocha"].command, {"test/a.js": f"it('a', {JS})"}),
        ("node", "node --test", {"a.test.cjs": f"require('node:test')('a', {JS})"}),
        ("go", "go test -vet=off", {"a_test.go": GO}),
    ],
)
def test_a_test_sees_the_environment_that_the_user_gave_it(tmp_path, runner, command, files):
    KITS[runner].set_up(tmp_path)
    write(tmp_path, files)
    ran = suite(tmp_path, command, PYTHONPATH="lib", NODE_OPTIONS="", PYTEST_ADDOPTS="-q")
    assert len(ran.passing) == 1, ran.output
    seen = [line for line in (tmp_path / "seen").read_text().split() if not line.startswith("BEE_TEAM_HOME")]
    assert seen == ["PYTEST_ADDOPTS=-q", "PYTHONPATH=lib"]


def test_pytest_django_s_own_error_is_shown(tmp_path):
    needs(PYTHON_RUNNERS / "pytest")
    ran = suite(tmp_path, f"{PYTHON_RUNNERS}/pytest -p pytest_django.plugin --ds=lost_settings")
    assert "No module named 'lost_settings'" in ran.output
    assert "AttributeError" not in ran.output
    assert "bee-team reporter" not in ran.output


def test_a_reporter_that_changes_the_result_is_dropped_with_a_note_and_loses_no_test(tmp_path):
    write(tmp_path, {"test_a.py": "def test_a(): pass\ndef test_b(): pass\n", "plugin.py": ""})
    command = f"{PYTEST} -p plugin"
    before = suite(tmp_path, command)
    write(tmp_path, {"test_a.py": "def test_a(): pass\n", "plugin.py": ALLERGIC})
    after = suite(tmp_path, command)
    assert (after.code, after.notes, after.named) == (0, [DROPPED], False)
    assert not green(before, after).green
    assert green(after, after).green
    assert DROPPED in green(after, after).notes


def test_a_command_that_fails_only_once_is_not_put_down_to_the_reporters(tmp_path):
    write(tmp_path, {"once.py": "import os\nif not os.path.exists('x'):\n    os.mkdir('x')\n    raise SystemExit(1)\n"})
    ran = suite(tmp_path, f"{PYTHON} once.py")
    assert (ran.code, ran.notes) == (1, [])


def test_a_check_that_prints_what_is_expected_is_run_once(tmp_path):
    write(tmp_path, {"a.py": "open('runs', 'a').write('x')\nraise SystemExit('floored')\n"})
    assert run_suite(f"{PYTHON} a.py", tmp_path, 60, expect="floored").found
    assert (tmp_path / "runs").read_text() == "x"


def test_go_s_output_is_as_the_user_asked_for_it_and_never_from_its_cache(tmp_path):
    kit = KITS["go"]
    kit.set_up(tmp_path)
    write(tmp_path, {**kit.code(one=1), **kit.tests("old", good=("one", 1))})
    ran = suite(tmp_path, "go test -vet=off -v ./... | grep -c '^--- PASS: Test_good'")
    assert (ran.output, ran.passing) == ("1\n", [kit.name("old", "good")])
    assert "cached" not in suite(tmp_path, "go test -vet=off -v ./...").output
