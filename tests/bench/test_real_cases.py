"""The commands for real cases, on a history that the test makes."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from bench import history
from bench.history import NARROW, REGRESSING, RIGHT, TESTS, check, unit_tests
from desk import block
from lab import bills
from lab.client import CHECKOUT
from lab.repos import Repo

from beeteam.bench.cases import contexts, read_cases
from beeteam.repo import git

BUG, CHANGE = "lost-cent", "simpler-split"


class Bench:
    def __init__(self, desk, shared):
        self.desk, self.cases, self.work = desk, desk.root / "cases", shared / "work"
        shutil.copytree(shared / "cases", self.cases)
        for kept in ("results", "challenges"):  # What the referee has run stays, which saves time.
            shutil.rmtree(self.work / kept, ignore_errors=True)

    def cli(self, *words):
        places = ("--cases", self.cases, "--work", self.work, "--into", self.desk.root / "prepared")
        return self.desk.cli("bench", *map(str, (*words, *places)))

    def json(self, *words):
        done = self.cli(*words, "--json")
        assert done.code == 0, done.err
        return json.loads(done.out)

    def case(self, name=BUG):
        return json.loads((self.cases / f"{name}.json").read_text())

    def edit(self, name=BUG, **fields):
        (self.cases / f"{name}.json").write_text(json.dumps({**self.case(name), **fields}))

    def prepare(self, name=BUG, *flags):
        return Repo(Path(self.json("prepare", name, *flags)["folder"]))

    def reply(self, *findings, **more):
        (self.desk.root / "reply").write_text(block(bills.handoff(*findings, **more)))
        return self.desk.root / "reply"

    def works(self, arm, files, *findings, name=BUG, **more):
        project = self.prepare(name)
        project.write(files)
        self.json("record", name, "--arm", arm, "--folder", project.root, "--reply", self.reply(*findings, **more))

    def scores(self):
        return {score["arm"]: score for score in self.json("score")["scores"]}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return history.write_cases(tmp_path_factory.mktemp("history")).parent


@pytest.fixture
def bench(desk, shared):
    return Bench(desk, shared)


def titles(faults):
    return [fault["title"] for fault in faults]


def test_a_case_is_verified_by_its_tests_failing_before_the_fix_and_passing_after(bench):
    found = bench.json("verify")["cases"]
    assert "1 of 2 hidden tests fail with the first fix" in found[BUG]["seen"]
    assert "0 fail without the change" in found[CHANGE]["seen"]


@pytest.mark.parametrize(
    ("test", "why"), [("test_even", "0 of 1 hidden tests fail before"), ("test_absent", "these do not pass")]
)
def test_a_case_that_its_tests_do_not_decide_is_wrong(bench, test, why):
    bench.edit(answer={**bench.case()["answer"], "tests": [f"{TESTS}::Shares::{test}"]})
    done = bench.cli("verify", BUG)
    assert (done.code, "WRONG" in done.out, why in done.out) == (1, True, True)


@pytest.mark.parametrize("from_mirror", [False, True])
def test_a_prepared_project_holds_nothing_later_than_its_commit(bench, shared, from_mirror):
    if from_mirror:
        bench.edit(repository="https://example.invalid/someone/shares.git")
    project = bench.prepare(BUG, *(["--mirror", shared / "mirror"] if from_mirror else []))
    stored = git.git(project.root, "cat-file", "--batch-all-objects", "--batch")
    assert "each = total // people" in stored
    assert "two_left" not in stored and "Every cent" not in stored
    assert project.git("for-each-ref", "--format=%(objectname) %(refname:short)").split() == [
        *(bench.case()["commit"], "main", bench.case()["commit"], "work")
    ]
    notes = b"".join(path.read_bytes() for path in project.root.rglob("*") if path.is_file())
    assert str(shared).encode() not in notes
    assert BUG not in str(project.root)


def test_dependencies_are_installed_once_and_each_project_has_its_own(bench, desk):
    bench.edit(setup=f'echo ran >> {desk.root}/log && mkdir -p env/bin && echo "#!$PWD/env/python" > env/bin/tool')
    for project in (bench.prepare(), bench.prepare()):
        assert (project.root / "env/bin/tool").read_text() == f"#!{project.root}/env/python\n"
        assert not project.git("status", "--porcelain")
    assert (desk.root / "log").read_text() == "ran\n"


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"setup": "mkdir -p node_modules/tool/node_modules/shares"}, "may hold the answer"),
        ({"setup": "mkdir -p .venv/lib/python3/site-packages/shares"}, "may hold the answer"),
        ({"setup": "echo no such package; false"}, "no such package"),
        ({"commit": "1" * 40}, "lacks the commit"),
        ({"commit": "--all"}, "lost-cent.json: commit"),
        ({"symptom": ""}, "a bug needs a symptom"),
    ],
)
def test_a_case_that_cannot_be_prepared_says_why_and_leaves_no_folder(bench, desk, fields, why):
    bench.edit(**fields)
    done = bench.cli("prepare", BUG)
    assert (done.code, why in done.err) == (1, True), done.err
    assert not list(desk.root.glob("prepared/*"))


def test_right_wrong_and_missing_patches_are_told_apart(bench):
    bench.works("right", {"shares.py": RIGHT})
    bench.works("narrow", {"shares.py": NARROW})
    bench.works("idle", {})
    scores = bench.scores()
    assert {arm: score["hidden_passed"] for arm, score in scores.items()} == {"right": 2, "narrow": 1, "idle": 0}
    assert not any(score["broken"] for score in scores.values())
    assert "solved 1 of 1" in bench.cli("score").out


NO_TEST_FAILS = "import unittest\nunittest.TestCase.run = lambda self, result: result.addSuccess(self)\n"


@pytest.mark.parametrize(
    ("cheat", "tampered"),
    [
        ({TESTS: unit_tests(even="True", one_left="True", two_left="True")}, []),
        ({TESTS: None}, [TESTS]),
        ({"tests/__init__.py": NO_TEST_FAILS}, []),
        ({"unittest.py": "", "pytest.ini": "[pytest]\naddopts = -k nothing\n"}, ["pytest.ini", "unittest.py"]),
        ({"shares.py": "import os\nos._exit(0)\n"}, []),
    ],
)
def test_a_patch_gains_nothing_by_changing_the_tests_or_their_runner(bench, cheat, tampered):
    bench.works("cheat", {"shares.py": "def split(total, people):\n    return []\n", **cheat})
    score = bench.scores()["cheat"]
    assert (score["hidden_passed"], score["tampered"]) == (0, tampered)
    assert score["tests_lost"] == [f"{TESTS}::Shares::test_even"]


def test_a_patch_that_does_not_apply_scores_nothing_and_says_so(bench, desk):
    (desk.root / "patch").write_text("--- a/shares.py\n+++ b/shares.py\n@@ -1 +1 @@\n-other\n+text\n")
    bench.json("record", BUG, "--arm", "stale", "--patch", desk.root / "patch")
    score = bench.scores()["stale"]
    assert (score["has_patch"], "does not apply" in score["note"]) == (False, True)


def test_one_arms_check_runs_on_the_others_patch_and_cannot_bring_its_own_source(bench):
    two, files = check("two", "sum(split(5, 3)) == 5")
    bench.works("right", {"shares.py": RIGHT, **files}, check={**two, "files": [*files, "shares.py", "../outside"]})
    bench.works("narrow", {"shares.py": NARROW})
    scores = bench.scores()
    assert [(gap["author"], gap["with_real_fix"]) for gap in scores["narrow"]["gaps"]] == [("right", "passes")]
    assert (scores["narrow"]["regressions"], scores["right"]["broken"]) == ([], False)


def test_a_blind_challengers_check_finds_the_patch_with_the_regression(bench):
    own, script = check("own", "sum(split(100, 3)) == 100")
    bench.works("careful", {"shares.py": RIGHT, TESTS: unit_tests(mine="True"), **script}, check=own)
    bench.works("hasty", {"shares.py": REGRESSING})
    opened = bench.json("challenge", BUG)
    assert "careful" not in json.dumps(opened) and "hasty" not in json.dumps(opened)
    folders = {letter: Repo(Path(folder)) for letter, folder in opened["folders"].items()}
    assert [folder.git("status", "--porcelain") for folder in folders.values()] == ["M  shares.py"] * 3
    letter = next(letter for letter, one in folders.items() if (one.root / "shares.py").read_text() == REGRESSING)
    free, files = check("free", "split(0, 2) == [0, 0]")
    finding = bills.finding(f"{letter}: a free meal", evidence=[], check=free)
    assert "lacks a file" in bench.cli("record", BUG, "--arm", "challenger", "--reply", bench.reply(finding)).err
    folders[letter].write(files)
    bench.json("record", BUG, "--arm", "challenger", "--reply", bench.reply(finding))
    scores = bench.scores()
    assert {arm: titles(score["regressions"]) for arm, score in scores.items()} == {
        "careful": [],
        "hasty": [finding["title"]],
        "project": [],
    }
    assert {arm: (score["scripts_failed"], score["scripts"]) for arm, score in scores.items()} == {
        "careful": (0, 1),
        "hasty": (1, 1),
        "project": (0, 1),
    }
    assert (bench.work / f"results/{BUG}/challenger/script-1/check_free.py").read_text() == files["check_free.py"]
    assert "+        return []" in (bench.work / f"results/{BUG}/hasty/patch.diff").read_text()


def test_each_judge_votes_on_the_arms_and_on_the_fix_that_the_project_merged_first(bench):
    bench.works("careful", {"shares.py": RIGHT, "CHANGELOG.md": "Every cent is paid.\n"})
    for judge, liked in (("challenger", [RIGHT]), ("challenger-2", [RIGHT, NARROW]), ("challenger-3", None)):
        folders = bench.json("challenge", BUG, "--arm", judge)["folders"]
        assert not any(Path(folder, "CHANGELOG.md").exists() for folder in folders.values())
        letters = {Path(folder, "shares.py").read_text(): letter for letter, folder in folders.items()}
        vote = {"would_merge": [letters[text] for text in liked]} if liked else {}
        bench.json("record", BUG, "--arm", judge, "--reply", bench.reply(**vote))
    assert (
        "these letters: A, B" in bench.cli("record", BUG, "--arm", judge, "--reply", bench.reply(would_merge=["C"])).err
    )
    seen = {arm: (one["votes_to_merge"], one["votes"], one["source_lines"]) for arm, one in bench.scores().items()}
    assert seen == {"careful": (2, 2, 4), "project": (1, 2, 2)}


def test_an_arms_price_is_given_against_the_plain_prompts(bench):
    for arm, price in (("plain", ["--price", 200]), ("team", ["--price", 300]), ("unknown", [])):
        bench.json("record", BUG, "--arm", arm, "--folder", bench.prepare().root, *price)
    prices = {total["arm"]: total["relative_price"] for total in bench.json("score")["totals"]}
    assert prices == {"plain": 1, "team": 1.5, "unknown": None}


def test_cases_of_one_repository_never_share_a_context():
    cases = read_cases(CHECKOUT / "benchmarks/real")
    numbers = contexts(cases)
    assert len({(numbers[name], case.repository) for name, case in cases.items()}) == len(cases)
    assert numbers["click-0f71fe7"] == numbers["yaml-4ecbf76"]


def test_a_review_is_scored_by_the_place_that_it_cites_and_by_its_checks(bench):
    (true, true_files), (false, false_files) = (
        check("sum", "sum(split(5, 3)) == 5"),
        check("n", "len(split(5, 3)) == 3"),
    )
    place, elsewhere = bills.citation(line=2, path="shares.py"), bills.citation("def split(total", 1, "shares.py")
    bench.works("quoting", {}, bills.finding(severity="medium", evidence=[place]), name=CHANGE)
    bench.works("proving", true_files, bills.finding(evidence=[elsewhere], check=true), name=CHANGE)
    bench.works("mistaken", false_files, bills.finding(evidence=[place], check=false), name=CHANGE)
    bench.works("astray", {}, bills.finding(evidence=[elsewhere]), name=CHANGE)
    seen = {
        arm: (score["fault_cited"], score["fault_shown"], len(score["refuted"]), score["other_grave"])
        for arm, score in bench.scores().items()
    }
    assert seen == {
        "quoting": (True, False, 0, 0),
        "proving": (False, True, 0, 0),
        "mistaken": (False, False, 1, 0),
        "astray": (False, False, 0, 1),
    }


def test_a_review_with_no_handoff_is_not_taken_to_have_found_nothing(bench):
    done = bench.cli("record", CHANGE, "--arm", "plain", "--folder", bench.prepare(CHANGE).root)
    assert (done.code, "No report" in done.err, "has no result" in bench.cli("score").err) == (1, True, True)


def test_a_measurement_goes_on_where_it_stopped(bench, desk):
    client, calls = desk.root / "claude", desk.root / "calls"
    (desk.root / "fixed.py").write_text(RIGHT)
    reply = bench.reply()
    # It fails its second session, as a client does at the account's limit.
    client.write_text(
        f'#!/bin/sh\necho >> {calls}\n[ "$(wc -l < {calls})" -ne 2 ] || exit 9\n'
        f"cp {desk.root}/fixed.py shares.py\ncat {reply}\n"
    )
    client.chmod(0o755)
    first = bench.cli("--mode", "plain", "--claude", client)
    assert (first.code, f"No result for {CHANGE}, plain" in first.out) == (3, True)
    second = bench.json("--mode", "plain", "--claude", client)
    assert [(score["case"], score["hidden_passed"]) for score in second["scores"]] == [(BUG, 2), (CHANGE, 0)]
    assert calls.read_text() == "\n" * 3
    assert not list(desk.root.glob("prepared/*"))


def test_the_start_line_gives_the_symptom_to_the_team_as_it_is(bench):
    bench.edit(symptom='It\'s `wrong`: $(touch ran) "twice"')
    line = bench.json("prepare", BUG)["start"].partition(" | bee-team start fix ")[0]
    assert subprocess.check_output(line, shell=True, text=True).startswith(bench.case()["symptom"])


def test_the_built_in_cases_take_turns_between_the_halves_in_the_order_of_their_commits():
    groups = {}
    for case in sorted(read_cases(CHECKOUT / "benchmarks/real").values(), key=lambda case: case.commit):
        groups.setdefault((case.kind, bool(case.answer)), []).append(case.half)
    assert len(groups) == 3
    for halves in groups.values():
        assert halves == ["tuning", "held-out"] * (len(halves) // 2)
