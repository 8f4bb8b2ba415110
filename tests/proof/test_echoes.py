"""What a check expects must stand in the failure, and not in the source around it."""

import pytest
from runners import ENV, KITS, PYTEST, PYTHON, write

from beeteam.proof import commands
from beeteam.proof.echoes import without_echoed_source
from beeteam.proof.orders import Order, carry_out

PY = "def test_a(given='never said'):\n    assert 1, 'never said'\n\n    assert {}['ke' + 'y'], 'never said'\n"
JS = "const a = 'never said'\nthrow new Error('ke' + 'y') // never said\n// never said\n"
JS_TEST = f"test('a', () => {{\n{JS}}})\n"


@pytest.mark.parametrize(
    ("kit", "command", "files"),
    [
        ("pytest", PYTEST, {"test_a.py": PY}),
        ("pytest", f"{PYTEST} --tb=short", {"test_a.py": PY}),
        ("pytest", f"{PYTHON} a.py", {"a.py": f"{PY}test_a()\n"}),
        ("node", "node a.js", {"a.js": JS}),
        ("jest", KITS["jest"].command, {"a.test.js": JS_TEST}),
        ("vitest", KITS["vitest"].command + " --globals", {"a.test.js": JS_TEST}),
    ],
)
def test_a_traceback_s_source_is_not_what_the_failure_says(tmp_path, kit, command, files):
    KITS[kit].set_up(tmp_path)
    write(tmp_path, files)
    ran = carry_out(Order(command, str(tmp_path), 120, ENV, expect="never said"))
    assert "never said" in ran.output
    assert not ran.found
    for said in [without_echoed_source(ran.output), *(test.said for test in ran.tests)]:
        assert "key" in said
        assert "never said" not in said


def test_output_that_only_resembles_source_is_kept():
    printed = "total = 99\n    indented\n1 | one\n2 | two\n> quoted\n1 + * 2\n    ^\n"
    assert without_echoed_source(printed) == printed


def test_source_is_told_from_a_failure_wherever_a_long_output_is_cut():
    for ending, found in [(">   fail()\nE   other\n", False), ("E   wanted\n", True)]:
        output = commands._Output(10, "wanted")
        for text in ("x\n" * 99_000 + "    assert a, 'wanted'\n" * (not found), ending, "x\n" * 99_000, "x\n"):
            output.add(text)
        assert output.found() == found


def test_a_long_failure_keeps_what_was_expected_and_what_the_test_printed(tmp_path):
    write(tmp_path, {"test_a.py": "def test_a():\n    print('x' * 9000, 6 * 7, 'apples', 'y' * 9000)\n    assert 0\n"})
    ran = carry_out(Order(f"{PYTEST} >/dev/null", str(tmp_path), 60, ENV, expect="42 apples"))
    assert ran.found
    assert "42 apples" in ran.tests[0].said
    assert len(ran.tests[0].message) < 4000


@pytest.mark.parametrize(
    ("command", "killed"),
    [
        ("kill -KILL $$", True),
        ("sh -c 'kill -TERM $$' && true", True),
        ("make -f Makefile", True),
        ("kill -SEGV $$", False),
        ("timeout -s KILL 0.01 sleep 5", False),
        ("exit 1", False),
    ],
)
def test_a_signal_from_outside_is_told_from_a_failure(tmp_path, command, killed):
    write(tmp_path, {"Makefile": "all:\n\tkill -KILL $$$$\n"})
    assert carry_out(Order(command, str(tmp_path), 60)).killed == killed
