"""The parts of a change, each of which can be taken back."""

import pytest

from beeteam.proof.parts import parts_of


def test_each_part_can_be_taken_back_alone():
    parts = parts_of("a.py", b"a = 1\nb = 2\nc = 3\nd = 4\ne = 5\n", b"a = 0\nz = 0\nb = 2\nc = 3\ne = 5\n")
    assert [(part.line, list(part.lines), part.without) for part in parts] == [
        (1, [1, 2], b"a = 1\nb = 2\nc = 3\ne = 5\n"),
        (5, [5], b"a = 0\nz = 0\nb = 2\nc = 3\nd = 4\ne = 5\n"),
    ]


@pytest.mark.parametrize(
    ("path", "before", "after", "lines"),
    [
        ("a.py", b"def f(x):\n    return x\n", b'def f( x ):\n    """Same."""\n    return (x)  # still\n', []),
        ("a.py", b"x = 1\ny = 2\nz = '#'\n", b"x = 1  # one\ny = 2\nz = '# '\n", [3]),
        ("a.js", b"f(1)\ng()\nh('//a')\n", b"/* why */ f( 1 )\ng()\nh('//b')\n", [3]),
        ("a.yml", b"a:\n  b: 1\n", b"a:\nb: 1\n", [2]),
        ("a.js", b"f(/^a:\\/\\//, 1)\n", b"f(/^a:\\/\\//, 2)\n", [1]),
        ("a.ts", b"f(['x'], y => y)\n", b'f(\n  ["x"],\n  (y) => y,\n);\n', []),
        ("a.js", b"for (a; b;) f()\n", b"for (a;; b) f()\n", [1]),
        ("a.c", b"f('x');\n", b'f("x");\n', [1]),
        ("a.css", b"/* a */\np{top:0}\nb{top:url(a://b)}\n", b"/* b */\np{top:0}\nb{top:url(a://c)}\n", [3]),
        ("a.sh", b"#!/bin/sh\nx\n# a\n", b"#!/bin/bash\nx\n\n# b\n", [1]),
        ("a.sql", b"-- a\nselect 1;\n", b"-- b\nselect 1;\n", []),
        ("a.html", b"<!-- a -->\n<p>\n<!-- c -->x\n", b"<!-- a\nb -->\n<p>\n<!-- c -->y\n", [4]),
        ("docs/a.png", b"\0a", b"\0b", []),
        ("docs/a.md", b"Old.\n", b"New.\n", []),
        ("history.py", None, b"x = 1\n", [1]),
        ("a.py", b"x = 1\n", None, [1]),
    ],
)
def test_prose_comments_and_formatting_are_no_part(path, before, after, lines):
    assert [part.line for part in parts_of(path, before, after)] == lines
