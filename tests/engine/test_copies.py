"""What a run does with copies, and what it keeps."""

import json
import os

import pytest
from fixing import FIXED, SPLIT, check, configure, report, solve, start, workdir, write
from projects import sh
from runners import TOOLS

from beeteam.copies import disk
from beeteam.store import config

LINTERS = TOOLS / "linters/node_modules/.bin"


def test_a_closed_run_drops_a_large_file_and_can_still_be_cleaned_redone_and_applied(desk):
    dump = os.urandom(3_000_000)
    (desk.project / "dump.bin").write_bytes(dump)
    start(desk, "--without", "challenge")
    first = workdir(desk, "solve")
    assert solve(desk).code == 0
    assert disk.size(desk.project / ".bee") < 1_000_000

    assert "Freed" in desk.cli("clean").out
    assert not first.exists()
    assert report(desk)["proof"]["state"] == "proved"

    (desk.project / "dump.bin").write_bytes(dump + b"newer")
    assert desk.cli("redo", "solve").code == 0
    again = workdir(desk, "solve")
    assert (again / "dump.bin").read_bytes() == dump + b"newer"
    assert "Deleted" not in desk.cli("clean", "--runs").out
    assert solve(desk).code == 0
    assert "dump.bin" not in report(desk)["proof"]["diff"]
    assert desk.cli("apply").code == 0
    assert (desk.project / SPLIT).read_text() == FIXED

    assert "with its report and patch" in desk.cli("clean", "--runs").out
    assert json.loads(desk.cli("runs", "--json").out) == {"runs": []}


def test_a_database_stays_out_of_the_patch_unless_the_handoff_includes_it(desk):
    start(desk, "--without", "challenge")
    write(desk, "solve", {"dev.db": "a trial", "seed.db": "wanted"})
    assert "no change of yours" in solve(desk, include=["absent.db"]).err
    assert solve(desk, include=["seed.db"]).code == 0
    proof = report(desk)["proof"]
    assert ("seed.db" in proof["diff"], "dev.db" in proof["diff"]) == (True, False)
    assert report(desk)["not_in_patch"] == {"dev.db": "a database or a log"}
    assert "`dev.db`: a database or a log" in desk.cli("report").out


def test_a_solver_whose_whole_fix_was_left_out_is_told_how_to_bring_it_back(desk):
    (desk.project / "rates.db").write_text("wrong")
    start(desk, "--without", "challenge")
    write(desk, "solve", {"rates.db": "right"})
    rates = check(desk, "solve", "open('rates.db').read() == 'right'")
    handoff = {"status": "done", "summary": "Done.", "root_cause": "A wrong rate.", "check": rates}
    assert "rates.db (a database or a log)" in desk.submit("solve", handoff).err
    assert desk.submit("solve", {**handoff, "include": ["rates.db"]}).code == 0
    assert report(desk)["proof"]["state"] == "proved"


def test_a_corrected_config_reaches_a_workers_copy_and_keeps_its_work(desk):
    (desk.project / ".gitignore").write_text(".env\n__pycache__\n")
    (desk.project / ".env").write_text("KEY=1")
    start(desk)
    copy = workdir(desk, "solve")
    write(desk, "solve", {SPLIT: FIXED, "notes/new": "1"})
    configure(desk, copies={"include": [".env"]})
    assert desk.cli("resume").code == 0
    assert workdir(desk, "solve") == copy
    assert [(copy / path).read_text() for path in (".env", SPLIT, "notes/new")] == ["KEY=1", FIXED, "1"]


@pytest.mark.parametrize(
    ("settings", "indent", "command"),
    [
        ({".prettierrc": '{ "tabWidth": 4 }\n'}, 4, f"{LINTERS}/prettier --check .bee"),
        ({"biome.json": "{}\n"}, "\t", f"{TOOLS}/tools/node_modules/.bin/biome check .bee"),
    ],
    ids=["prettier", "biome"],
)
def test_nothing_that_a_run_writes_fails_the_format_check(desk, settings, indent, command):
    for name, text in {**settings, "package.json": json.dumps({"name": "bills"}, indent=indent)}.items():
        (desk.project / name).write_text(text)
    config.path(desk.project).unlink(missing_ok=True)
    config.update(desk.project, copies={"include": [".env", "local"], "share": ["long" * 9, "longer" * 9]})
    assert desk.cli("start", "debug", stdin="a cent is lost").code == 0
    sh(desk.project, command)
    desk.cli("cancel")
    sh(desk.project, command)


def test_a_patch_whose_test_names_the_workers_copy_goes_back(desk):
    start(desk)
    data = workdir(desk, "solve") / "README.md"
    given = check(desk, "solve", f"open({str(data)!r}) and sum(split(100, 3)) == 100")
    assert "The path of your copy stands in tests/test_remainder.py" in solve(desk, check=given).err
