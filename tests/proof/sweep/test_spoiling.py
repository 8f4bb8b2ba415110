"""A spoiled line shows only when it is run or its value is used."""

import shutil
import subprocess

import pytest

from beeteam.proof.sweep.spoiling import spoil

PYTHON = '''import os
LIMIT = 10  # cents + tips


class Bill:
    def share(self, total,
              people):
        """Says 'what' it does."""
        if not people: return None
        elif total > LIMIT:
            return divmod(
                total, people)
'''
JAVASCRIPT = """const names = {
  first: other,
}
function share(total) {
  return total
}
var other
if (process.argv[2]) share(1)
"""


def load(text):
    module = {}
    exec(text, module)
    return module


@pytest.mark.parametrize("number", [6, 7, 9, 11, 12])
def test_a_trap_in_python_goes_off_when_its_line_is_run_and_not_on_import(number):
    trap = spoil("bill.py", PYTHON, [number])[0]
    bill = load(trap.text)["Bill"]()
    with pytest.raises(RuntimeError, match="spoiled"):
        bill.share(100, 3)


def test_a_line_that_is_run_on_import_gets_another_value_and_no_trap():
    (swap,) = spoil("bill.py", PYTHON, [1, 2, 5])
    assert (swap.is_trap, load(swap.text)["LIMIT"]) == (False, 11)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_a_disarmed_trap_tells_a_line_that_is_run_from_a_file_that_does_not_load(tmp_path):
    def fails(text, *arguments):
        (tmp_path / "a.js").write_text(text)
        return subprocess.run(["node", tmp_path / "a.js", *arguments], capture_output=True).returncode != 0

    in_a_literal, in_a_function = spoil("a.js", JAVASCRIPT, [2, 5])
    assert fails(in_a_literal.disarmed)
    assert not fails(in_a_function.disarmed, "call")
    assert (fails(in_a_function.text), fails(in_a_function.text, "call")) == (False, True)
