import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beeteam.proof.linting.confining import confined


@pytest.mark.parametrize(
    ("before", "patched", "formatted", "kept"),
    [
        ("a=1\r\n", "a=1\r\nb=2\r\n", "a = 1\nb = 2\n", "a=1\r\nb = 2\r\n"),
        ("", "a=1\n", "a = 1\n", "a = 1\n"),
        ("a=1\nc=3\n", "a=1\nb=2\nc=3\n", "a = 1\nb = 2\nc = 3\n", "a=1\nb = 2\nc=3\n"),
        ("a=1\n", "a=1\nf(x,y,)\n", "a = 1\nf(\n  x,\n  y,\n)\n", "a=1\nf(\n  x,\n  y,\n)\n"),
        ("f(x,\n  y)\n", "f(x,\n  z)\n", "f(x, z)\n", "f(x,\n  z)\n"),
        ("a=1\nb=1\n", "a=1\nb=1\ndef f():0\n", "a = 1\n\nb = 1\n\n\ndef f(): 0\n", "a=1\nb=1\n\n\ndef f(): 0\n"),
    ],
)
def test_only_the_patchs_own_lines_are_formatted(before, patched, formatted, kept):
    assert confined(before.encode(), patched.encode(), formatted.encode()).decode() == kept


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from(["{}=1\n", "{} = 1\n", "{}=\n"])), min_size=1, max_size=12))
def test_every_old_line_stays_and_every_new_one_is_formatted(drawn):
    def tidy(line):
        return line.replace(" ", "").replace("=", " = ")

    lines = [(False, "top=0\n"), *((is_new, layout.format(f"v{n}")) for n, (is_new, layout) in enumerate(drawn))]
    before = "".join(line for is_new, line in lines if not is_new)
    patched, formatted = "".join(line for _, line in lines), "".join(tidy(line) for _, line in lines)
    kept = confined(before.encode(), patched.encode(), formatted.encode()).decode()
    assert kept == "".join(tidy(line) if is_new else line for is_new, line in lines)
