"""An `apply` that is killed between two files."""

import subprocess
import sys

import pytest
from fixing import SPLIT, changed

KILLED_AFTER_ONE_FILE = """
import os
from beeteam.cli.main import main
rename = os.rename
os.rename = lambda *paths: (rename(*paths), os.kill(os.getpid(), 9))
main(["apply"])
"""
WHOLE = [f" M {SPLIT}", "?? tests/test_remainder.py"]


@pytest.fixture
def half_done(fixed, request):
    checkout = request.config.rootpath
    killed = subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path[:0] = [{str(checkout)!r}]{KILLED_AFTER_ONE_FILE}"]
    )
    assert (killed.returncode, changed(fixed)) == (-9, WHOLE[:1])
    return fixed


@pytest.mark.parametrize("command", ["apply", "status", "/team:status"])
def test_the_next_command_completes_it(half_done, command):
    if command.startswith("/"):
        told = half_done.type(command)[0]["say"]
    else:
        done = half_done.cli(command)
        told = done.out + done.err
        assert done.code == 0
    assert "was interrupted, and is now complete" in told
    assert (changed(half_done), list(half_done.project.glob(".bee-apply-*"))) == (WHOLE, [])
    assert "interrupted" not in half_done.cli("status").err


def test_an_edit_that_conflicts_is_never_overwritten(half_done):
    (half_done.project / SPLIT).write_text("mine\n")
    assert "could not be completed" in half_done.cli("status").err
    assert (half_done.project / SPLIT).read_text() == "mine\n"
