"""The rules of red and green, on results that are written down."""

import pytest

from beeteam.proof.red import Edit, red
from beeteam.proof.results import Result, SuiteRun
from beeteam.proof.verdict import NO_NAMES, green

OUTCOMES = {"+": "passed", "-": "failed", "~": "skipped", "!": "broken"}


def ran(tests, code=None, message="", **more):
    """`+a.py::x -a.py::y` is a run in which x passed and y failed."""
    results = [Result(*word[1:].partition("::")[::2], OUTCOMES[word[0]], message) for word in tests.split()]
    return SuiteRun("suite", int(any(r.bad for r in results)) if code is None else code, message, tests=results, **more)


@pytest.mark.parametrize(
    ("before", "after", "reds", "reason"),
    [
        (ran("+a::x -a::y"), ran("+a::x -a::y +b::z"), ["b::z"], ""),
        (ran("+a::x !c"), ran("+a::x !c +b::z"), ["b"], ""),
        (ran("+a::at1700000001"), ran("+a::at1700000999"), [], ""),
        (ran("+a::x"), ran("~a::x"), [], "a::x was skipped"),
        (ran("+a::x[1] +a::x[2]"), ran("+a::x[1] +a::x[3]"), [], "a::x[2] did not run"),
        (ran("+a::x"), ran("", 0), [], "No test ran"),
        (ran("+a::x"), ran("+a::x ~b::z"), ["b::z"], "b::z was skipped"),
        (ran("+a::x"), ran("+a::x +b::y ~b::z"), ["b"], "b::z was skipped"),
        (ran("+a::x"), ran("+a::x"), ["b"], "b did not run"),
        (ran("+a::x"), ran("+a::x"), ["a"], "a has no new test that passed"),
        (ran("-a::x"), ran("-a::x"), ["a::x"], "a::x fails"),
        (ran("!a"), ran("!a !b"), [], "b cannot be loaded"),
        (ran("+a::x"), ran("+a::x", 2), [], "but the command does"),
        (ran("-a::x"), ran("-a::x", 139), [], "but the command does"),
        (ran("-a::x"), ran("-a::x", never_ran="tsc"), [], "never ran: tsc"),
        (ran("", 1), ran("", 1), [], "exited with 1"),
        (ran("", unnamed_passes=3), ran("", unnamed_passes=3), ["b::z"], "Only 3 tests passed, of the 4"),
        (None, SuiteRun("suite", None, ""), [], "time limit"),
    ],
)
def test_green(before, after, reds, reason):
    verdict = green(before, after, red=reds)
    assert verdict.green == (not reason)
    assert reason in verdict.reason


def test_with_no_names_exit_0_is_green_and_says_so():
    verdict = green(ran(""), ran(""))
    assert (verdict.green, verdict.notes) == (True, [NO_NAMES])


def test_a_rerun_tells_a_flake_from_a_regression():
    verdict = green(ran("+a::x +a::y"), ran("-a::x -a::y"), rerun=lambda: ran("+a::x -a::y"))
    assert (verdict.green, verdict.flaky, verdict.lost) == (False, ["a::x"], ["a::y"])
    assert green(ran("+a::x +a::y"), ran("-a::x +a::y"), rerun=lambda: ran("+a::x -a::y")).flaky == ["a::x", "a::y"]


def test_a_red_test_gets_no_second_chance():
    assert not green(ran(""), ran("-b::z"), red=["b::z"], rerun=lambda: ran("+b::z")).green


X, Y = "def test_x():\n    assert f() == 1\n", "def test_y():\n    assert g() == 2\n"
LACKS = "E   ImportError: cannot import name 'g' from 'calc' (calc.py)"


@pytest.mark.parametrize(
    ("before", "text", "after", "names"),
    [
        ("+a.py::test_x", X + Y, ran("+a.py::test_x -a.py::test_y"), ["a.py::test_y"]),
        ("+a.py::test_x", X.replace("1", "2"), ran("-a.py::test_x"), ["a.py::test_x"]),
        ("-a.py::test_x", X.replace("1", "2"), ran("-a.py::test_x"), ["a.py::test_x"]),
        ("+a.py::test_x", X + Y, ran("!a.py", message=LACKS), ["a.py"]),
        ("+a.py::test_x", "from new import f\n" + X, ran("!a.py", message=LACKS), ["a.py", "a.py::test_x"]),
        ("+a.py::test_x", X + Y, ran("", 2, "a.py(3,1): error TS2305: no exported member"), ["a.py"]),
        ("-a.py::test_x", X + Y, ran("-a.py::test_x +a.py::test_y"), None),
        ("+a.py::test_x", X + Y, ran("-a.py::test_x +a.py::test_y"), None),
        ("+b.py::test_z", X + Y, ran("-b.py::test_z +a.py::test_y"), None),
        ("+a.py::test_x", X + Y, ran("!a.py", message="E   SyntaxError: invalid syntax"), None),
        (
            "+a.py::test_x",
            X + Y,
            ran("!a.py", message="E   AttributeError: module 'pytest' has no attribute 'x'"),
            None,
        ),
        ("+a.py::test_x", X + Y, ran("!a.py", message="E   ModuleNotFoundError: No module named 'numpy'"), None),
        ("+a.py::test_x", X + Y, ran("", 5), None),
        ("", X + Y, ran("", 127), None),
        ("", X + Y, ran("", 1), []),
    ],
)
def test_red(before, text, after, names):
    """On a rerun every test passes, so whatever needs one is a flake."""
    seen = red(ran(before), after, {"a.py": Edit(X, text)}, may_come=lambda name: False, rerun=lambda: ran(""))
    assert (None if seen.reason else seen.names) == names
