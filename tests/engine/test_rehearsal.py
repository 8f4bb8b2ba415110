"""Before a worker starts, the suite shows whether a copy is equal to the project."""

import json

import fixing
import pytest
from lab import bills

from beeteam.claude.witness import Transcripts
from beeteam.engine import answers, lifecycle
from beeteam.engine.rehearsal import remedies, trying
from beeteam.engine.transaction import changing
from beeteam.run.events.steps import Redone
from beeteam.store import runs

NEEDS_ENV = "open('.env').read() and split(7, 7) == [1] * 7"
BUILD = "build:\n\tmkdir -p dist && cp bills/split.py dist/built.py\n"


def add(desk, files):
    for path, text in files.items():
        (desk.project / path).parent.mkdir(parents=True, exist_ok=True)
        (desk.project / path).write_text(text)


def add_test(desk, claim, name="local", **more):
    add(desk, {f"tests/test_{name}.py": fixing.unit_test(claim, name, **more)})


def ignore(desk, files):
    add(desk, {".gitignore": "__pycache__\n" + "".join(f"/{path.split('/')[0]}\n" for path in files), **files})


def count_runs(desk):
    """Adds a test that passes, and returns a function that says how often the suite has run."""
    log = desk.root / "runs.log"
    log.touch()
    add_test(desk, f"open({str(log)!r}, 'a').write('x')", "counted")
    return lambda: len(log.read_text())


def try_to_start(desk, *flags, recipe="fix", **settings):
    fixing.configure(desk, **settings)
    return desk.start(bills.SYMPTOM, "--allow-prefix", fixing.RUNNER, *flags, recipe=recipe)


def setting_in(refusal):
    return json.loads(refusal.err.partition("config.json: ")[2].partition(" Or, ")[0])["agent_teams"]["copies"]


@pytest.mark.parametrize("recipe", ["fix", "debug"])
def test_with_no_one_to_ask_a_lacking_file_stops_the_run_and_is_named_with_its_tests(desk, recipe):
    ignore(desk, {".env": "MODE=test\n", "notes.txt": "mine\n", "secrets/key": "key\n"})
    add_test(desk, NEEDS_ENV)
    refused = try_to_start(desk, recipe=recipe)
    assert refused.code == 1
    assert "test_local" in refused.err
    assert setting_in(refused) == {"include": ["/.env"]}
    assert not {"ready", "running", "done"} & set(desk.states().values())


def test_the_named_setting_lets_the_test_judge_a_patch(desk):
    ignore(desk, {".env": "MODE=test\n"})
    add_test(desk, NEEDS_ENV)
    fixing.start(desk, copies=setting_in(try_to_start(desk)))
    assert "test_local" in fixing.solve(desk, fixing.CARELESS).err


def test_a_slow_suite_is_not_repeated_where_many_tests_turn_at_once(desk, monkeypatch):
    monkeypatch.setattr(trying, "_SLOW_SECONDS", 0)
    ignore(desk, {".env": "MODE=test\n"})
    for number in range(5):
        add_test(desk, NEEDS_ENV, f"local{number}")
    suite_runs = count_runs(desk)
    assert setting_in(try_to_start(desk)) == {"include": ["/.env"]}
    assert suite_runs() == 3


def test_a_skipped_test_leads_to_the_file_that_no_message_names(desk):
    ignore(desk, {f"data{number}/rows.csv": "1\n" for number in range(5)})
    add_test(desk, "os.path.exists('data3/rows.csv') or self.skipTest('no rows')", imports="import os")
    suite = fixing.SUITE.replace(" -S ", " ")  # Without site, Python loads no reporter, and skips have no names.
    assert setting_in(try_to_start(desk, "--allow-command", suite, suite=suite)) == {"include": ["/data3"]}


@pytest.mark.parametrize("flags", [["--allow-command", "make build"], []])
def test_build_output_is_built_and_never_included(desk, flags):
    ignore(desk, {"dist/built.py": (desk.project / fixing.SPLIT).read_text(), ".env": "MODE=test\n"})
    add(desk, {"Makefile": BUILD})
    add_test(desk, NEEDS_ENV, imports="from dist.built import split")
    assert setting_in(try_to_start(desk, *flags)) == {"include": ["/.env"], "setup": "make build"}


def test_a_build_that_is_not_allowed_is_not_run(desk):
    ignore(desk, {"dist/built.py": "READY = True\n"})
    add(desk, {"Makefile": f"build:\n\ttouch {desk.root}/built\n"})
    add_test(desk, "READY", imports="from dist.built import READY")
    assert try_to_start(desk).code == 1
    assert not (desk.root / "built").exists()


def test_a_test_that_no_remedy_helps_is_not_covered_and_no_old_failure(desk):
    ignore(desk, {"dist/built.py": "READY = True\n"})
    add_test(desk, "__import__('dist.built')")
    assert "Not covered" in fixing.start(desk, "--without", "challenge").out
    fixing.solve(desk)
    proof = fixing.report(desk)["proof"]
    assert "not covered" in proof["why"]
    assert "Failed before" not in " ".join(proof["suites"][0]["notes"])


def test_a_failure_that_a_file_over_the_limit_may_explain_is_not_covered(desk, monkeypatch):
    monkeypatch.setattr(trying, "MAX_IGNORED_BYTES", 5)
    ignore(desk, {".env": "MODE=test\n"})
    add_test(desk, NEEDS_ENV)
    assert "too large to try" in fixing.start(desk).out


@pytest.mark.parametrize("fails_in", [[1], [1, 2], [1, 2, 4]])
def test_a_flaky_test_never_stops_a_run(desk, fails_in):
    ignore(desk, {".env": "MODE=test\n"})
    count_runs(desk)
    add_test(desk, f"len(open({str(desk.root / 'runs.log')!r}).read()) not in {fails_in}", "flaky")
    assert "Not covered" not in fixing.start(desk).out
    assert fixing.ready(desk) == ["solve"]


def test_nothing_runs_in_the_users_tree_and_the_brief_names_old_failures(desk):
    ignore(desk, {".env": "MODE=test\n"})
    add_test(desk, "not open('.env', 'a').write('changed')", "old")
    fixing.start(desk)
    assert (desk.project / ".env").read_text() == "MODE=test\n"
    assert "test_old" in desk.cli("brief", "solve").out


def test_a_rehearsal_is_remembered_until_a_manifest_or_the_config_changes(desk):
    suite_runs = count_runs(desk)

    def runs_at_start(**settings):
        before = suite_runs()
        fixing.start(desk, **settings)
        desk.cli("cancel")
        return suite_runs() - before

    assert runs_at_start() == 1
    add(desk, {"README.md": "Changed.\n"})
    assert runs_at_start() == 0
    add(desk, {"requirements.txt": "six\n"})
    assert runs_at_start() == 1
    assert runs_at_start(copies={"include": [".env"]}) == 1


def test_a_test_that_needs_a_file_since_the_last_rehearsal_is_no_old_failure(desk):
    fixing.start(desk)
    desk.cli("cancel")
    ignore(desk, {".env": "MODE=test\n"})
    add_test(desk, NEEDS_ENV)
    fixing.start(desk, "--without", "challenge")
    fixing.solve(desk, fixing.CARELESS)
    assert "not covered" in fixing.report(desk)["proof"]["why"]
    assert try_to_start(desk).code == 1


def test_a_team_that_proves_no_patch_runs_no_suite(desk):
    suite_runs = count_runs(desk)
    fixing.start(desk, recipe="review", task="")
    assert suite_runs() == 0


def test_a_suite_that_is_not_allowed_does_not_stop_a_debug_run(desk):
    suite_runs = count_runs(desk)
    fixing.configure(desk)
    assert desk.start().code == 0
    assert "investigate" in fixing.ready(desk)
    assert suite_runs() == 0


def answer_the_remedy(desk, answer):
    """Has the refused run ask, as it would in a session, and answers."""
    try_to_start(desk)
    folder = runs.choose(desk.project)
    with changing(folder) as live:
        asked = remedies.question(trying.Remedy(["a test"], [".env"]))
        lifecycle.restart(live)
        live.record(Redone("rehearse", ""))
        answers.take(live, asked, answer, Transcripts())
    desk.cli("next")
    return json.loads((desk.project / ".bee/config.json").read_text())["agent_teams"].get("copies")


def test_a_yes_is_saved_and_gives_the_worker_the_file(desk):
    ignore(desk, {".env": "MODE=test\n"})
    add_test(desk, NEEDS_ENV)
    assert answer_the_remedy(desk, remedies.USE) == {"include": ["/.env"]}
    assert (fixing.workdir(desk, "solve") / ".env").exists()


def test_a_no_is_saved_and_keeps_the_file_from_the_worker(desk):
    ignore(desk, {".env": "MODE=test\n"})
    add_test(desk, NEEDS_ENV)
    assert answer_the_remedy(desk, remedies.GO_ON) == {"when_lacking": "go-on"}
    assert not (fixing.workdir(desk, "solve") / ".env").exists()


def test_free_text_is_no_yes(desk):
    ignore(desk, {".env": "MODE=test\n"})
    add_test(desk, NEEDS_ENV)
    assert answer_the_remedy(desk, "what is that?") is None
    assert desk.status()["state"] == "cancelled"


@pytest.mark.parametrize("command", [["resume"], ["redo", "solve"]])
def test_a_corrected_config_reaches_an_open_run(desk, command):
    ignore(desk, {".env": "MODE=test\n"})
    fixing.start(desk)
    if command == ["resume"]:
        fixing.write(desk, "solve", {fixing.SPLIT: fixing.FIXED})
    else:
        fixing.solve(desk)
    quick = f"{fixing.RUNNER} discover -s tests -v"
    fixing.configure(desk, suite=quick, copies={"include": [".env"]})
    assert desk.cli(*command).code == 0
    assert (fixing.workdir(desk, "solve") / ".env").exists()
    fixing.solve(desk, None if command == ["resume"] else fixing.FIXED)
    fixing.challenge(desk)
    proof = fixing.report(desk)["proof"]
    assert (proof["state"], proof["suites"][0]["command"]) == ("proved", quick)
