import os
import select
import shlex
import subprocess
import sys
import time

import pytest

from beeteam.proof.commands import run

PYTHON = shlex.quote(sys.executable)


def test_a_command_gives_its_code_and_both_streams_in_plain_text(tmp_path):
    ran = run(r"cat; printf '\033[31m%s\033[0m\007\n' $CI$NO_COLOR; echo oops >&2; exit 3", tmp_path, 20)
    assert (ran.code, ran.output) == (3, "11\noops\n")


@pytest.mark.parametrize(("ending", "code"), [("sleep 30", None), ("exec >&- 2>&-; sleep 30", None), ("true", 0)])
def test_no_child_outlives_the_command(tmp_path, ending, code):
    ran = run(f"(while :; do echo >> pulse; sleep 0.02; done) & echo begun; {ending}", tmp_path, 1)
    assert (ran.code, ran.output) == (code, "begun\n")
    (tmp_path / "pulse").unlink(missing_ok=True)
    time.sleep(0.2)
    assert not (tmp_path / "pulse").exists()


def test_text_early_in_a_long_output_is_found(tmp_path):
    ran = run("echo 'assert 99 == 100'; seq 400000", tmp_path, 30, look_for="99 == 100")
    assert (ran.found, len(ran.output), ran.output[-7:]) == (True, 4000, "400000\n")
    assert not run("seq 100", tmp_path, 30, look_for="99 == 100").found


def test_a_missing_folder_is_a_failure(tmp_path):
    assert run("true", tmp_path / "gone", 5).code == 127


@pytest.mark.parametrize(
    "wrapper", ["", f"{PYTHON} -c 'import os, sys; os.setsid(); os.execvp(\"sh\", sys.argv[1:])' "]
)
def test_a_command_dies_with_a_process_that_is_killed(tmp_path, wrapper):
    os.mkfifo(tmp_path / "held")
    command = f"{wrapper}sh -c 'exec sleep 600 > held'; true"
    script = f"from beeteam.proof.commands import *; run({command!r}, Path({str(tmp_path)!r}), 600)"
    with subprocess.Popen([sys.executable, "-c", script]) as engine, (tmp_path / "held").open() as held:
        engine.kill()
        assert select.select([held], [], [], 60)[0], "the command still holds the pipe open"


def test_bytecode_is_kept_and_hides_no_edit_of_the_same_size_and_second(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / ".gitignore").write_text("__pycache__/")
    env = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": ""}
    for value in "12":
        (tmp_path / "a.py").write_text(f"print({value})")
        os.utime(tmp_path / "a.py", (1000, 1000))
        assert run(f"{PYTHON} -c 'import a'", tmp_path, 60, env=env).output == f"{value}\n"
    assert "a.py\ncode object from" in run(f"{PYTHON} -vc 'import a'", tmp_path, 60, env=env).output.replace("# ", "")


def test_a_command_dies_with_a_process_that_is_killed_as_it_starts_the_command(tmp_path):
    script = """
import os, signal, subprocess, sys
from pathlib import Path
from beeteam.proof.commands import run

class Fatal(subprocess.Popen):
    def __init__(self, arguments, **more):
        if "sleep 100" not in arguments:
            return super().__init__(arguments, **more)
        super().__init__(arguments, **{**more, "stdout": sys.stdout})
        os.kill(os.getpid(), signal.SIGKILL)

subprocess.Popen = Fatal
run("sleep 100", Path(sys.argv[1]), 100)
"""
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], stdout=subprocess.PIPE) as engine:
        assert engine.wait() == -9
        assert select.select([engine.stdout], [], [], 60)[0], "the command still holds the pipe open"


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("(echo a; exit 3) | tail -1", 3),
        ("(cd . && (echo a; exit 3) 2>&1 | grep a | head -n 1 >&2) && echo next", 3),
        ("(exit 3)|tee 'a;b' # | cat", 3),
        ("sh <<'END' | sed 's/|/;/'\ntest 'a | cat' = \"a |\"' cat' && exit 3\nEND", 3),
        ("(exit 3) | tail || exit 4", 4),
        ("seq 900000 | head -1", 0),
        ("echo a | grep -v a", 0),
        ("echo a | grep b | head", 0),
        ("(echo a; exit 3) | grep -q a", 0),
        ("echo a | tail -1 | grep -q b", 1),
        ("test \"$(yes | head -1)\" = y && test 'a | cat' = a\\ \\|\\ cat", 0),
    ],
)
def test_a_filter_hides_no_failure_and_makes_none(tmp_path, command, code):
    assert run(command, tmp_path, 20).code == code
