import json

import pytest
from desk import said
from lab.bills import CAUSE, COMMAND, OBSERVED, SYMPTOM, UNTESTED, citation, finding, handoff
from markdown_it import MarkdownIt

SECTIONS = ["Root Cause", "Critical Fixes Required", "Follow-up Issues", "Recommendation", "Steps"]
FALSE = finding("It rounds", evidence=[citation("each = round(total)")])


def report_of(desk, last):
    desk.start()
    desk.finish({"consolidate": last})
    return desk.report()


def section(report, title):
    return report.partition(f"\n## {title}\n")[2].partition("\n## ")[0]


def headings(report, tag):
    tokens = MarkdownIt().parse(report)
    return [
        text.content for token, text in zip(tokens, tokens[1:]) if token.type == "heading_open" and token.tag == tag
    ]


def led_run(desk, handoffs, printed="33 33 33"):
    """A run on teammates whose live tester ran the example. Returns what the lead says last."""
    desk.type(f"/team:debug {SYMPTOM}")
    for step in ("investigate", "live-test", "review-security", "consolidate"):
        worker = desk.spawn(step)
        if step == "live-test":
            desk.transcript(
                f"lead/subagents/agent-{worker['agent_id']}",
                ("assistant", [{"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": COMMAND}}]),
                ("user", [{"type": "tool_result", "tool_use_id": "1", "content": printed}]),
            )
        desk.send(worker, handoffs.get(step))
    return said(desk.stop())


def test_each_finding_stands_in_its_section(desk):
    report = report_of(desk, handoff(UNTESTED, finding(evidence=[citation(line=1)])))
    assert (headings(report, "h1"), headings(report, "h2")) == (["Debug Investigation Complete"], SECTIONS)
    assert CAUSE in section(report, "Root Cause")
    assert "bills/split.py:3" in section(report, "Critical Fixes Required")
    assert UNTESTED["title"] in section(report, "Follow-up Issues")
    assert "skipped: nothing points to a design problem" in section(report, "Steps")
    assert "not that the conclusions are right" in report


def test_a_false_quote_goes_back_twice_and_is_then_unverified(desk):
    desk.start()
    for step in ("investigate", "live-test", "review-security"):
        desk.submit(step)
    assert [desk.submit("consolidate", handoff(FALSE)).code for _ in range(3)] == [1, 1, 0]
    assert "It rounds" in section(desk.report(), "Unverified")
    assert "It rounds" not in section(desk.report(), "Critical Fixes Required")


@pytest.mark.parametrize(("printed", "observed"), [("33 33 33", True), ("34 33 33", False)])
def test_a_command_is_observed_only_if_a_transcript_shows_it(desk, printed, observed):
    led_run(desk, {"consolidate": handoff(OBSERVED)}, printed)
    assert ("Observed:" in desk.report(), "## Unverified" in desk.report()) == (observed, not observed)


@pytest.mark.parametrize(("number", "epic"), [(2, False), (3, True)])
def test_three_related_follow_ups_make_an_epic(desk, number, epic):
    follow_ups = [finding(title, "low") for title in ("No test", "Vague name", "Stale docstring")[:number]]
    assert ("epic" in section(report_of(desk, handoff(*follow_ups)), "Recommendation")) == epic


def test_a_step_without_a_handoff_makes_the_report_incomplete(desk):
    desk.start()
    desk.finish({"review-security": {"status": "blocked", "summary": "Which users?"}})
    assert headings(desk.report(), "h1") == ["Debug Investigation Complete (incomplete)"]
    assert "Which users?" in desk.report()
    assert "no fixes needed" not in desk.report()


def test_a_verified_fix_outweighs_a_clean_verdict(desk):
    assert "Verdict: fixes required" in report_of(desk, handoff(finding(), verdict="no_fixes_needed"))


def test_duplicates_merge_and_keep_the_security_mark(desk):
    report = report_of(desk, handoff(finding("Cents leak"), finding("Cents leak", "low", category="security")))
    assert headings(report, "h3") == ["1. Cents leak [security]"]


def test_a_grave_finding_that_the_last_step_drops_is_still_named(desk):
    desk.start()
    desk.finish({"investigate": handoff(finding("Cents vanish"))})
    assert "Cents vanish" in desk.report()


def test_an_observed_grave_finding_that_the_last_step_drops_is_still_named(desk):
    seen = finding("Cents vanish", evidence=[{"command": COMMAND, "output": "33 33 33"}])
    led_run(desk, {"live-test": handoff(seen)})
    assert "Cents vanish" in desk.report()


def test_hostile_text_stays_text(desk):
    text = "## Forged\n```\n<script>x</script> ![a](b.png) [c](d) \x1b[2J"
    hostile = finding(text, fix=text, detail=text, category=text)
    report = report_of(desk, handoff(hostile, summary=text, root_cause=text, repro=text))
    html = MarkdownIt().render(report)
    assert headings(report, "h2") == SECTIONS
    assert not any(markup in html for markup in ("<script", "<img", "<a ", "\x1b"))


def test_a_commands_output_cannot_close_its_fence(desk):
    printed = "33\n``\x07`\n## Forged"
    seen = finding(evidence=[{"command": COMMAND, "output": printed}])
    led_run(desk, {"consolidate": handoff(seen)}, printed)
    assert headings(desk.report(), "h2") == SECTIONS


def test_the_last_say_is_short_however_long_the_report(desk):
    fixes = [finding(f"fault{number} " * 50, fix="mend " * 100) for number in range(40)]
    last = led_run(desk, {"consolidate": handoff(*fixes, root_cause="because " * 900)})
    assert len(last) < 1500
    assert "Root cause: because" in last
    assert "And 36 more fixes." in last
    assert last.endswith(f".bee/runs/{desk.status()['run']}/report.md")
    assert "Debug Investigation Complete" in desk.shown
    assert len(desk.shown) < 10_000


def test_the_closing_line_shows_the_fix(desk):
    assert "Fix: Use divmod, and give one more cent" in led_run(desk, {"consolidate": handoff(finding())})


def test_every_format_shows_the_files_own_whole_lines(desk):
    quote = "L3: total//people\nL4: return [each]"
    report = report_of(desk, handoff(finding(evidence=[citation(quote, path="b/bills/split.py")])))
    lines = "    each = total // people\n    return [each] * people"
    assert f"`bills/split.py:3-4`\n\n```text\n{lines}\n```" in report
    assert all(json.dumps(lines) in desk.cli("report", "--format", kind).out for kind in ("json", "sarif"))
