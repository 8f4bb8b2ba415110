"""Each built-in team that only reads, and a team in the client's JSON format, under the lead."""

import json
import re

from claude.relay import relay, start_worker
from desk import block, denial, spawns
from lab.bills import citation, finding, handoff
from writers import HEADLESS, write


def section(desk, title):
    return desk.report().partition(f"\n## {title}\n")[2].partition("\n## ")[0]


def test_incident_response_may_not_push_and_reports_a_timeline(desk):
    moments = [
        {"time": "2026-04-25T12:05:00+02:00", "event": "Errors begin", "source": "logs"},
        {"time": "2026-04-25T10:01:00Z", "event": "Deploy", "source": "git"},
    ]
    gathering = spawns(desk.type("/team:run incident-response checkout fails", HEADLESS))[0]
    worker = desk.spawn(gathering)
    assert "Your role denies Bash(git push" in denial(desk.use("Bash", worker, command="echo x && git push"))
    desk.event("SubagentStop", worker, last_assistant_message=block(handoff(timeline=moments)))
    relay(desk, desk.stop(), dict.fromkeys(desk.states(), handoff(timeline=[], hypotheses=[])))
    assert re.findall("Deploy|Errors begin", section(desk, "Timeline")) == ["Deploy", "Errors begin"]


def test_hypotheses_shows_what_survived_and_what_killed_the_rest(desk):
    causes = [{"id": name, "task": f"It is the {name}."} for name in ("division", "parser", "printer")]
    outcomes = [
        {"claim": "The parser", "outcome": "refuted", "reason": "it reads 100"},
        {"claim": "The division", "outcome": "survived"},
    ]
    found = desk.type("/team:run hypotheses a cent is lost", HEADLESS)
    assert "give 3 to 5, not 2" in desk.submit("name-causes", handoff(assignments=causes[:2])).err
    handoffs = {
        "name-causes": handoff(assignments=causes),
        "test.parser": handoff(summary="The parser reads 100."),
        "weigh": handoff(finding(), hypotheses=outcomes),
    }
    relay(desk, found, handoffs)
    assert "It is the printer." in desk.briefs["test.printer"]
    assert "The parser reads 100." in desk.briefs["challenge.division"]
    assert section(desk, "Hypotheses").strip().splitlines() == [
        "- **Survived:** The division",
        "- **Refuted:** The parser — it reads 100",
    ]


def test_research_ends_in_a_document(desk):
    found = desk.type("/team:run research how to split money", HEADLESS)
    assert len(spawns(relay(desk, found, {"synthesize": handoff(document="# Use divmod")}))) == 5
    assert "# Use divmod" in desk.report()


def test_plan_reports_the_revised_document_alone(desk):
    handoffs = {"draft": handoff(document="1. Guess"), "revise": handoff(document="1. Measure")}
    relay(desk, desk.type("/team:plan split money fairly", HEADLESS), handoffs)
    assert "1. Guess" in desk.briefs["revise"]
    assert ("1. Measure" in desk.report(), "1. Guess" in desk.report()) == (True, False)


def test_review_merges_what_its_reviewers_found_apart(desk):
    write(desk, "bills/tip.py", "RATE = 1.5\n")
    rate = finding("The tip rate is 150 percent", "high", [citation("RATE = 1.5", 1, "bills/tip.py")])
    handoffs = {
        "review-tests": handoff(rate),
        "review-perf": handoff(finding("Vague name", "low")),
        "synthesize": handoff(finding("Vague name", "low"), rate, {**rate, "severity": "medium"}),
    }
    relay(desk, desk.type("/team:review", HEADLESS), handoffs)
    assert "150 percent" not in desk.briefs["review-security"]
    assert "150 percent" in desk.briefs["synthesize"]
    assert section(desk, "Critical Fixes Required").count("The tip rate is 150 percent") == 1


def test_audit_names_the_file_that_no_one_opened(desk):
    for call in [
        action["input"] for action in desk.type("/team:audit bills", HEADLESS) if action.get("tool") == "Agent"
    ]:
        worker, _ = start_worker(desk, call)
        paths = [str(path) for path in (desk.project / "bills").glob("*.py") if path.name != "split.py"]
        reads = [{"type": "tool_use", "id": path, "name": "Read", "input": {"file_path": path}} for path in paths]
        results = [{"type": "tool_result", "tool_use_id": path, "content": "text"} for path in paths]
        desk.transcript(f"lead/subagents/agent-{worker['agent_id']}", ("assistant", reads), ("user", results))
        desk.event("SubagentStop", worker, last_assistant_message=block(handoff()))
    relay(desk, desk.stop())
    assert section(desk, "Not Covered").strip() == "- `bills/split.py`: no transcript shows that it was opened"


def test_a_json_pipeline_hands_each_stage_the_one_before(desk):
    members = [
        {"agentId": "edit", "name": "edit", "agentType": "worker", "prompt": "Edit.", "after": ["draft"]},
        {"agentId": "draft", "name": "draft", "agentType": "coordinator", "prompt": "Draft."},
    ]
    described = {"name": "docs", "description": "Docs.", "leadAgentId": "draft", "createdAt": "2026-04-25T10:00:00Z"}
    write(desk, ".claude/teams/docs.json", json.dumps({**described, "topology": "pipeline", "members": members}))
    found = desk.type("/team:run docs write the manual", HEADLESS)
    assert spawns(relay(desk, found, {"draft": handoff(summary="A first draft.")})) == ["draft", "edit"]
    assert "A first draft." in desk.briefs["edit"]
