"""The rules of red and green, on results that are written down."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beeteam.proof.edited_tests import Edit
from beeteam.proof.red import red
from beeteam.proof.results import NamedResult, SuiteRun
from beeteam.proof.verdict import NO_NAMES, green

OUTCOMES = {"+": "passed", "-": "failed", "~": "skipped", "!": "broken"}


def ran(tests, code=None, message="", **more):
    """`+a.py::x -a.py::y` is a run in which x passed and y failed."""
    results = [NamedResult(*word[1:].partition("::")[::2], OUTCOMES[word[0]], message) for word in tests.split()]
    return SuiteRun("suite", int(any(r.bad for r in results)) if code is None else code, message, tests=results, **more)


@pytest.mark.parametrize(
    ("before", "after", "reds", "reason"),
    [
        (ran("+a::x -a::y"), ran("+a::x -a::y +b::z"), ["b::z"], ""),
        (ran("+a::x !c"), ran("+a::x !c +b::z"), ["b"], ""),
        (ran("+a::x[10001]"), ran("+a::x[10002]"), [], "a::x[10001] did not run"),
        (ran("+a::x"), ran("", unnamed_passes=1), [], "a::x did not run"),
        (ran("-a::x", unnamed_passes=1), ran("", unnamed_passes=1), [], "Only 1 test passed, of the 2"),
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


def runs(*written):
    """Gives the next run at each call, and fails if more are asked for."""
    return map(ran, written).__next__


@pytest.mark.parametrize(
    ("before", "after", "lost", "flaky"),
    [
        (["+x +y"], ["-x +y", "-x +y"], ["x"], []),
        (["+x +y"], ["-x -y", "+x -y", "+x -y"], ["y"], ["x"]),
        pytest.param(["+x"] * 3, ["-x", "+x", "-x"], ["x"], [], id="the patch makes it flaky"),
        pytest.param(["+x", "-x"], ["-x", "+x", "-x"], [], ["x"], id="it was flaky before"),
        pytest.param(["+x +y"] * 3, ["-x +y", "+x +y", "~x +y"], ["x"], [], id="a skip is no pass"),
        pytest.param(["-x", "-x"], ["-x"], [], [], id="an old failure"),
        pytest.param(["-x", "+x"], ["-x"] * 3, ["x"], [], id="an accident on the base"),
        pytest.param(["-x +y", "+x +y"], ["~x +y"], ["x"], [], id="an accident on the base hides no skip"),
        pytest.param(["+at1700000001", "+at1700000002"], ["+at1700000003"], [], [], id="the name holds the time"),
        pytest.param(["+n[Kim]", "+n[Jo]"], ["+n[Sam]"], [], [], id="a parameter is random"),
        pytest.param(["+n[10001]"] * 2, ["+n[10002]"], ["n[10001]"], [], id="the name only looks so"),
    ],
)
def test_a_doubt_is_settled_by_running_the_suite_again(before, after, lost, flaky):
    verdict = green(ran(before[0]), ran(after[0]), rerun=runs(*after[1:]), rerun_before=runs(*before[1:]))
    assert (verdict.green, verdict.lost, verdict.flaky) == (not lost, lost, flaky)


CASES = "@parametrize('n', [1, %s])\ndef test_x(n): ...\ndef test_y(): ...\n"


@pytest.mark.parametrize(
    ("text", "after", "removed", "lost"),
    [
        (CASES % 3, "+a::test_x[1] +a::test_x[3] +a::test_y", ["a::test_x[2]"], []),
        (CASES.replace("_y", "_z") % 2, "+a::test_x[1] +a::test_x[2] +a::test_z", ["a::test_y"], []),
        ("", "+b::test_y", ["a::test_x[1]", "a::test_x[2]", "a::test_y"], []),
        (CASES % 3, "+a::test_x[1] +a::test_x[3]", ["a::test_x[2]"], ["a::test_y"]),
        (CASES % 2 + "def test_z(): ...", "+a::test_x[1] +a::test_y +a::test_z", [], ["a::test_x[2]"]),
        (
            CASES.replace("def test_y", "@skip\ndef test_y") % 2,
            "+a::test_x[1] +a::test_x[2] ~a::test_y",
            [],
            ["a::test_y"],
        ),
    ],
)
def test_only_a_test_that_the_diff_itself_removes_is_listed_and_not_lost(text, after, removed, lost):
    verdict = green(ran("+a::test_x[1] +a::test_x[2] +a::test_y"), ran(after), edits={"a": Edit(CASES % 2, text)})
    assert (verdict.green, verdict.removed, verdict.lost) == (not lost, removed, lost)


@pytest.mark.parametrize(
    ("path", "old", "new", "after", "removed", "lost"),
    [
        ("rows", "[3, 1]", "[3, 1.5]", "+a::x[3-1.5] +a::y +b::z", ["a::x[3-1]"], []),
        ("rows", "[3, 1]", "", "+a::y +b::z", ["a::x[3-1]"], []),
        ("base", "def y():", "def w():", "+a::x[3-1] +a::w +b::z", ["a::y"], []),
        ("rows", "[4, 2]", "[4, 5]", "+a::y +b::z", [], ["a::x[3-1]"]),
        ("base", "y = 1", "", "+a::x[3-1] +b::z", [], ["a::y"]),
        ("rows", "[3, 1]", "", "+b::z", [], ["a::x[3-1]", "a::y"]),
        ("b", "[3, 1]", "", "+a::y +b::z", [], ["a::x[3-1]"]),
    ],
)
def test_an_edit_to_a_shared_file_removes_the_tests_that_it_named(path, old, new, after, removed, lost):
    verdict = green(ran("+a::x[3-1] +a::y +b::z"), ran(after), edits={path: Edit(old, new)})
    assert (verdict.removed, verdict.lost) == (removed, lost)


def test_a_green_verdict_says_what_it_did_not_see():
    verdict = green(ran("+a ~b -c !d"), ran("+a ~b -c !d"))
    assert verdict.summary == "the suite loses nothing"
    assert " ".join(verdict.caveats) == (
        "The suite skipped 1 test. The suite cannot load 1 test file. The suite has 1 old failure."
    )
    assert green(ran("-a ~b"), ran("-a ~b +c")).summary == "no old test passes, so the suite shows nothing"


NAMES = ["a::x", "a::x[10001]", "a::x[10002]", "a::y", "b::x", "b::at1700000001", "b::at1700000002"]
MARKS = st.sampled_from(["+", "+", "+", "-", "~", "!", ""])  # The last stands for a test that is missing.
MARKED = st.fixed_dictionaries(dict.fromkeys(NAMES, MARKS))
ENDINGS = st.sampled_from(["as its tests say"] * 4 + [0, 1, 139, None])


def written(marks, ending="as its tests say"):
    result = ran(" ".join(mark + name for name, mark in marks.items() if mark))
    return result if ending == "as its tests say" else replace(result, code=ending)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(MARKED, st.sampled_from(NAMES), st.data())
def test_a_patch_that_loses_a_passing_test_is_never_green(base, victim, data):
    """The other tests do as they did, or better, or anything. The victim may have had one accident on the base."""
    base = {**base, victim: "+"}
    accident = data.draw(st.sampled_from([None, 0, 1]))
    before = [written({**base, victim: "-" if number == accident else "+"}) for number in range(3)]
    losses = data.draw(st.lists(st.sampled_from(["-", "~", "!", ""]), min_size=3, max_size=3))
    if accident is None:  # On a steady base, one pass in three is still a loss.
        losses[data.draw(st.integers(1, 2))] = data.draw(st.sampled_from("+-"))
    others = st.one_of(st.just(base), st.just(dict.fromkeys(NAMES, "+")), MARKED)
    after = [written({**data.draw(others), victim: mark}, data.draw(ENDINGS)) for mark in losses]
    edits = data.draw(st.sampled_from([{}, {"a": Edit("x y", "x y\nz")}, {"c": Edit("x y", "")}]))

    verdict = green(
        before[0], after[0], edits=edits, rerun=iter(after[1:]).__next__, rerun_before=iter(before[1:]).__next__
    )
    assert not verdict.green


@settings(max_examples=100, derandomize=True, deadline=None)
@given(MARKED, st.sampled_from(NAMES), st.sampled_from(["-", "~", "!", ""]), st.sets(st.sampled_from(NAMES)))
def test_a_loss_is_seen_where_passes_are_only_counted(base, victim, loss, mended):
    def counted(marks):
        failures = written({name: mark for name, mark in marks.items() if mark == "-"})
        return replace(failures, unnamed_passes=list(marks.values()).count("+"))

    base = {**base, victim: "+"}
    after = {**base, **{name: "+" for name in mended if base[name] == "-"}, victim: loss}
    assert not green(
        counted(base), counted(after), rerun=lambda: counted(after), rerun_before=lambda: counted(base)
    ).green


@settings(max_examples=100, derandomize=True, deadline=None)
@given(MARKED, st.sets(st.sampled_from(NAMES)))
def test_a_patch_that_only_mends_or_adds_tests_is_green(base, mended):
    after = written({**base, **dict.fromkeys(mended, "+")})
    assert green(written(base), after, rerun_before=lambda: written(base)).green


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
