"""/team:debug and /team:review end in what the engine has run."""

import json

import pytest
from fixing import CARELESS, FIXED, RUNNER, SPLIT, changed, check, claim, ready, report, solve, start, workdir, write
from lab import bills


def commit(desk, message, files):
    for path, text in files.items():
        (desk.project / path).write_text(text)
    bills.git(desk.project, "add", *files)
    bills.git(desk.project, "commit", "-qm", message)
    return bills.git(desk.project, "rev-parse", "HEAD").strip()


def test_a_debug_run_with_no_check_is_unproved_and_shows_only_its_own_steps(desk):
    desk.start()
    desk.finish(bills.HANDOFFS)
    assert len(desk.states()) == 6
    told = report(desk)
    assert (told["result"], told["proof"]["state"], told["proof"]["patch"]) == ("success", "unproved", None)
    assert [finding["standing"] for finding in told["fixes"]] == ["quoted"]


def test_rival_patches_meet_every_check_and_later_steps_are_told(desk):
    start(desk, recipe="debug")
    write(desk, "investigate", {SPLIT: FIXED})
    desk.submit("investigate")
    write(desk, "live-test", {SPLIT: FIXED.replace("index < rest", "0")})
    desk.submit("live-test", bills.handoff(check=check(desk, "live-test")))
    assert "proved: The check fails without the patch" in desk.cli("brief", "review-security").out
    desk.finish()
    proof = report(desk)["proof"]
    assert [(rival["step"], rival["chosen"]) for rival in proof["rivals"]] == [
        ("investigate", True),
        ("live-test", False),
    ]
    assert (proof["state"], changed(desk), desk.cli("apply").code) == ("proved", [], 0)
    assert (desk.project / SPLIT).read_text() == FIXED


def test_a_check_that_is_not_allowed_is_not_run_and_refutes_nothing(desk):
    desk.start()
    finding = bills.finding(check={"command": f"touch {desk.root}/ran", "expect": "x"})
    desk.finish({"investigate": bills.handoff(finding), "consolidate": bills.handoff(finding)})
    told = report(desk)
    assert (told["result"], told["proof"]["state"], told["refuted"]) == ("success", "unproved", [])
    assert (told["fixes"][0]["standing"], (desk.root / "ran").exists()) == ("quoted", False)


@pytest.mark.parametrize("given_good", [True, False])
def test_bisect_names_the_commit_and_skips_one_that_fails_for_another_reason(desk, given_good):
    buggy = (desk.project / SPLIT).read_text()
    good = commit(desk, "Good", {SPLIT: FIXED})
    commit(desk, "Broken", {SPLIT: "syntax error"})
    commit(desk, "Good again", {SPLIT: FIXED})
    culprit = commit(desk, "Simplify", {SPLIT: buggy})
    commit(desk, "Docs", {"README.md": "Bills."})
    start(desk, *["--good", good] * given_good, recipe="debug")
    desk.finish({"live-test": bills.handoff(check=check(desk, "live-test"))})
    proof = report(desk)["proof"]
    assert (proof["state"], proof["introduced_by"]) == ("reproduced", culprit)


@pytest.mark.parametrize(
    "step", ["investigate", "live-test", "review-arch", "review-security", "review-perf", "consolidate"]
)
def test_a_debug_brief_is_at_most_6_kb_without_the_task_and_the_handoffs(desk, step):
    start(desk, "--with", "review-arch,review-perf", recipe="debug", task="x")
    while step not in ready(desk):
        desk.submit(ready(desk)[0], bills.handoff(bills.finding()))
    brief = desk.cli("brief", step).out.replace(str(desk.project), "/home/someone/code/project")
    brief = brief.replace(str(desk.home), "/home/someone")
    own = [line for line in brief.splitlines() if not line.startswith('{"status": "done", "summary": "Floor')]
    assert len("\n".join(own).encode()) <= 6000


@pytest.fixture
def careless_change(desk):
    """A branch that mends one fault, makes another, and adds faulty code."""
    bills.git(desk.project, "branch", "main")
    commit(desk, "Share the remainder", {SPLIT: CARELESS + "\n\ndef half(total):\n    return total // 3\n"})
    return desk


def review(desk, *flags):
    start(desk, "--quick", *flags, recipe="review", task="")
    assert ready(desk) == ["review-tests"]
    cited = {"evidence": [bills.citation("if people == 7:", 2)]}
    findings = [
        claim(desk, "review-tests", "split(7, 7) == [1] * 7", "seven", **cited),
        claim(desk, "review-tests", "__import__('bills.split').split.half(8) == 4", "half"),
        claim(desk, "review-tests", "split(-3, 3) == []", "negative"),
        claim(desk, "review-tests", "split(9, 3) == [3, 3, 3]", "even"),
    ]
    done = desk.submit("review-tests", bills.handoff(*findings))
    assert done.code == 0, done.err


def test_a_reviews_findings_are_run_on_both_sides_of_the_change(careless_change):
    review(careless_change)
    told = report(careless_change)
    kinds = {
        f["title"].split()[1]: (f["standing"], told["results"][f["id"]]["kind"])
        for f in told["fixes"] + told["follow_ups"]
    }
    assert kinds == {"seven": ("proved", "regression"), "half": ("proved", "new fault"), "negative": ("older", "older")}
    assert [finding["title"] for finding in told["refuted"]] == ["The even case is wrong"]


def test_reviewers_read_the_reviewed_revision_whatever_is_checked_out(careless_change):
    desk = careless_change
    bills.git(desk.project, "checkout", "-q", "main")
    start(desk, "--quick", recipe="review", task="main..find-the-cent")
    assert "half" in (workdir(desk, "review-tests") / SPLIT).read_text()
    assert "half" not in (workdir(desk, "review-tests", "basedir") / SPLIT).read_text()
    desk.submit("review-tests", bills.handoff(bills.finding(evidence=[bills.citation("return total // 3", 9)])))
    assert [finding["standing"] for finding in report(desk)["fixes"]] == ["quoted"]


def test_fix_takes_the_findings_with_their_checks(careless_change):
    desk = careless_change
    review(desk, "--fix")
    assert ready(desk) == ["solve.1", "solve.2"]
    step = next(step for step in ready(desk) if "seven" in desk.cli("brief", step).out)
    given = {"command": f"{RUNNER} tests/test_seven.py", "files": ["tests/test_seven.py"], "expect": "seven is wrong"}
    assert solve(desk, FIXED, step=step, check=given).code == 0
    assert json.loads(desk.cli("status", "--json").out)["steps"][step.replace("solve", "prove")]["outcome"] == "proved"


def test_a_gate_is_not_refused_over_a_refuted_finding(careless_change):
    desk = careless_change
    start(desk, recipe="pr-review", task="")
    desk.finish({"code-review": bills.handoff(claim(desk, "code-review", "split(9, 3) == [3, 3, 3]", "even"))})
    assert {gate["state"] for gate in report(desk)["gates"].values()} == {"satisfied"}


def test_a_regression_in_a_reviewers_sweep_refuses_its_gate_whatever_it_says(careless_change):
    desk = careless_change
    start(desk, recipe="pr-review", task="")
    line = "{'input': 7, 'output': 0, 'ok': {'is shared': split(7, 7) == [1] * 7}}"
    write(desk, "code-review", {"sweep.py": f"import json\nfrom bills.split import split\nprint(json.dumps({line}))\n"})
    desk.finish({"code-review": {**bills.handoff(), "sweep": {"command": f"{RUNNER} sweep.py"}}})
    states = {name: gate["state"] for name, gate in report(desk)["gates"].items()}
    assert states == {"code-review": "refused", "security-review": "satisfied"}


def test_a_recipe_can_give_each_finding_a_worker_and_repeat_a_step_on_a_verdict(desk):
    steps = """
  - id: find
    role: researcher
    returns: [findings]
    repeat: {after: [judge], times: 1, when: {outcome: {judge: fixes_required}}}
  - {id: look, role: researcher, each: find.findings}
  - {id: judge, role: researcher, after: [look], returns: [verdict]}
"""
    path = desk.project / ".bee/teams/mine/team.md"
    path.parent.mkdir(parents=True)
    path.write_text(f"---\nname: mine\ndescription: Mine.\nroles: researcher\nsteps:{steps}---\n")
    assert desk.start(recipe="mine").err == ""
    done = []
    while ready(desk):
        done.append(step := ready(desk)[0])
        desk.submit(step, bills.handoff(*[bills.finding(), bills.UNTESTED][: 1 + (len(done) == 1)]))
    assert [step.partition(".")[0] for step in done] == ["find", "look", "look", "judge", "find", "look", "judge"]


@pytest.mark.parametrize(
    ("claimed", "standing", "outcome"),
    [("sum(split(100, 3)) == 100", "proved", "reproduced"), ("split(9, 3) == [3, 3, 3]", "refuted", "unproved")],
)
def test_a_team_that_only_finds_faults_has_no_result_beside_its_findings(desk, claimed, standing, outcome):
    steps = """
  - {id: find, role: researcher, returns: [findings]}
  - {id: verify, run: checks, after: [find]}
"""
    path = desk.project / ".bee/teams/mine/team.md"
    path.parent.mkdir(parents=True)
    path.write_text(f"---\nname: mine\ndescription: Mine.\nroles: researcher\ncopy: true\nsteps:{steps}---\n")
    start(desk, recipe="mine")
    desk.submit("find", bills.handoff(claim(desk, "find", claimed, "shares")))
    text = desk.cli("report", "--format", "md").out
    assert desk.status()["steps"]["verify"]["outcome"] == outcome
    assert f"verify (the engine), done: 1 {standing}" in text
    assert "The shares case is wrong" in text
    assert "Result:" not in text


def test_a_run_by_hand_says_at_its_start_how_to_let_checks_run(desk):
    assert "--allow-prefix" in desk.start(bills.SYMPTOM, recipe="debug").out
    desk.cli("cancel")
    assert "--allow-prefix" not in start(desk, recipe="debug").out
