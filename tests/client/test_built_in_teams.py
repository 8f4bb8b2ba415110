"""Each built-in team that only reads."""

import re
import threading

from lab.bills import citation, finding, git, handoff
from lab.model import use


def test_review_merges_what_its_reviewers_found_apart(make_team):
    team = make_team("headless")
    team.write("bills/tip.py", "RATE = 1.5\n")
    rate = finding("The tip rate is 150 percent", "high", [citation("RATE = 1.5", 1, "bills/tip.py")])
    team.hands_off("review-tests", handoff(rate))
    team.hands_off("synthesize", handoff(finding("Vague name", "low"), rate, {**rate, "severity": "medium"}))

    team.run("/team:review")

    assert "+RATE = 1.5" in (team.runs()[0] / "subject.diff").read_text()
    assert "150 percent" not in team.worker("review-security").brief
    assert "150 percent" in team.worker("synthesize").brief
    assert team.report().count("The tip rate is 150 percent") == 1
    assert "150 percent" in team.section("Critical Fixes Required")


def test_pr_review_gates_reopen_when_the_tip_moves(team):
    go = threading.Event()

    @team.on("security-review")
    def _(worker):
        go.wait(100)
        yield worker.hand_off(handoff())
        yield worker.hand_off(handoff())

    team.type("/team:run pr-review")
    team.wait(lambda: team.runs() and team.status()["gates"]["code-review"]["state"] == "satisfied")
    git(team.project, "commit", "--allow-empty", "-qm", "One more")
    tip = git(team.project, "rev-parse", "HEAD").strip()
    go.set()
    team.wait_for_end()

    assert "The tip has moved" in team.worker("security-review").heard[1]
    assert team.script.steps_run.count("code-review") == 2
    assert tip in team.worker("code-review").brief
    assert f"Gate code-review: satisfied at {tip}" in team.report()
    assert f"Gate security-review: satisfied at {tip}" in team.report()


def test_incident_response_only_reads_and_reports_a_timeline(make_team):
    team = make_team("headless", settings={"permissions": {"allow": ["Bash"]}})
    moments = [
        {"time": "2026-04-25T12:05:00+02:00", "event": "Errors begin", "source": "logs"},
        {"time": "2026-04-25T10:01:00Z", "event": "Deploy", "source": "git"},
    ]

    @team.on("gather")
    def _(worker):
        yield [use("Bash", command="echo x && git push")]
        yield worker.hand_off(handoff(timeline=moments))

    team.run("/team:run incident-response checkout fails")
    assert "Your role denies Bash(git push" in team.worker("gather").heard[1]
    assert re.findall("Deploy|Errors begin", team.section("Timeline")) == ["Deploy", "Errors begin"]


def test_hypotheses_shows_what_survived_and_what_killed_the_rest(make_team):
    team = make_team("headless")
    causes = [{"id": name, "task": f"It is the {name}."} for name in ("division", "parser", "printer")]

    @team.on("name-causes")
    def _(worker):
        yield worker.hand_off(handoff(assignments=causes[:2]))
        yield worker.hand_off(handoff(assignments=causes))

    outcomes = [
        {"claim": "The parser", "outcome": "refuted", "reason": "it reads 100"},
        {"claim": "The division", "outcome": "survived"},
    ]
    team.hands_off("test.parser", handoff(summary="The parser reads 100."))
    team.hands_off("weigh", handoff(finding(), hypotheses=outcomes))

    team.run("/team:run hypotheses a cent is lost")

    assert "give 3 to 5, not 2" in team.worker("name-causes").heard[1]
    assert "It is the printer." in team.worker("test.printer").brief
    assert "The parser reads 100." in team.worker("challenge.division").brief
    assert team.section("Hypotheses").strip().splitlines() == [
        "- **Survived:** The division",
        "- **Refuted:** The parser — it reads 100",
    ]


def test_research_and_plan_end_in_a_document(make_team):
    team = make_team("headless")
    team.hands_off("synthesize", handoff(document="# Use divmod"))
    team.run("/team:run research how to split money")
    assert len(team.script.workers) == 5
    assert "# Use divmod" in team.report()

    team.hands_off("draft", handoff(document="1. Guess"))
    team.hands_off("revise", handoff(document="1. Measure"))
    team.run("/team:plan split money fairly")
    assert "1. Guess" in team.worker("revise").brief
    assert ("1. Measure" in team.report(), "1. Guess" in team.report()) == (True, False)


def test_audit_names_the_file_that_no_one_opened(make_team):
    team = make_team("headless")

    @team.on("inspect")
    def _(worker):
        files = re.search(r"Your files.*?```text\n(.*?)\n```", worker.brief, re.DOTALL)[1].split("\n")
        if reads := [use("Read", file_path=str(team.project / path)) for path in files if "split" not in path]:
            yield reads
        yield worker.hand_off(handoff())

    team.run("/team:audit bills")
    assert team.script.steps_run == ["inspect.1", "inspect.2", "synthesize"]
    assert team.section("Not Covered").strip() == "- `bills/split.py`: no transcript shows that it was opened"
