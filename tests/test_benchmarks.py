import pytest
from lab.client import CHECKOUT

from benchmarks import __main__ as benchmark


@pytest.mark.parametrize(("value", "code"), [(2, 0), (2.01, 1), (float("nan"), 1)])
def test_a_missed_goal_in_any_part_exits_1(monkeypatch, capsys, value, code):
    parts = {"first": lambda: [("Cost", value, 2), ("Size", 9, None)], "second": lambda: [("Time", 1, 2)]}
    monkeypatch.setattr(benchmark, "parts", lambda: parts)
    assert benchmark.main([]) == code
    printed = capsys.readouterr().out
    assert (printed.count("MISSED"), "Time" in printed) == (code, True)


def test_no_file_of_benchmarks_is_left_out():
    files = {path.stem for path in (CHECKOUT / "benchmarks").glob("[!_]*.py")}
    assert files - set(benchmark.parts()) == {"timing"}
