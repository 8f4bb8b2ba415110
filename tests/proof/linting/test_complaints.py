import pytest

from beeteam.proof.linting import complaints


def added(old, new, before="", after=""):
    sources = [lambda _, text=text: text.split("\n") for text in (before, after)]
    return [one.line for one in complaints.added(*(complaints.read(out, ["a.py"]) for out in (old, new)), *sources)]


@pytest.mark.parametrize(
    "layout",
    [
        "./a.py:{}:1: E711 comparison to None\n",
        "vet: a.py:{}:1: comparison to None\n",
        "a.py({},1): error TS2367: comparison to None\n",
        "E711 comparison to None\n --> a.py:{0}:1\n  |\n{0} | see a.py:9\n  | ^^^\n",
        "\na.py\n  {}:1  error  comparison to None  eqeqeq\n",
    ],
)
def test_a_moved_complaint_is_old_and_its_like_on_a_new_line_is_new(layout):
    def output(*lines):
        return "".join(map(layout.format, lines)) + f"Found {len(lines)} errors in 0.{lines[0]}s.\n"

    before = "x == None\nok\nok"
    assert added(output(1), output(2), before, "new\n" + before) == []
    assert added(output(1), output(1, 2), before, "y == None\n" + before) == [1]
    assert added(output(1), output(1), before, "x == None or y\nok\nok") == [], "its line was only edited"
    assert added(output(1), output(3), before, "ok\nok\ny == None") == [3], "one was mended, and another made"


def test_a_line_with_no_place_counts_if_it_names_a_changed_file():
    assert added("b.py is bad\n", "b.py is bad\na.py is bad\n2 files are bad\n") == [0]
    assert added("a.py is bad\nb.py is bad\n2 files\n", "a.py is bad\n1 file\n") == []
