"""A patch cannot keep the suite green by making it easier to pass."""

import sys

import fixing
import pytest

SCRIPT = f"\t{sys.executable} -S selftest.py\n"
MAKEFILE = f"test:\n{SCRIPT}\t{fixing.SUITE}\n"


def solve_with(desk, source, edits):
    (desk.project / "Makefile").write_text(MAKEFILE)
    (desk.project / "selftest.py").write_text("from bills.split import split\nassert split(7, 7) == [1] * 7\n")
    fixing.start(desk, "--allow-command", "make test", suite="make test")
    fixing.write(desk, "solve", edits)
    return fixing.solve(desk, source)


@pytest.mark.parametrize(("path", "text"), [("Makefile", MAKEFILE.replace(SCRIPT, "")), ("selftest.py", "")])
def test_a_loss_that_an_edit_to_the_runners_config_or_a_script_conceals_goes_back(desk, path, text):
    assert f"(with {path} unchanged" in solve_with(desk, fixing.CARELESS, {path: text}).err


def test_a_right_patch_may_edit_the_runners_config(desk):
    done = solve_with(desk, fixing.FIXED, {"Makefile": MAKEFILE.replace(SCRIPT, "")})
    assert done.code == 0, done.err
