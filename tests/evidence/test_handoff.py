import pytest
from desk import block
from lab.bills import citation, finding, handoff

from beeteam.evidence.block import Malformed
from beeteam.evidence.handoff import parse


def read(reply, needs=()):
    return parse(reply, needs, ["architecture", "performance"])


def test_the_last_block_of_a_reply_counts():
    assert read(f"{block(handoff(summary='first'))}\nOr rather:\n{block(handoff(summary='last'))}").summary == "last"


def test_a_fence_inside_the_json_does_not_end_the_block():
    summary = "```\n```bee-handoff\n{}\n```"
    assert read(block(handoff(summary=summary))).summary == summary


def test_letter_case_nulls_and_line_ranges_are_forgiven():
    found = read(block(handoff(finding(severity=" High", evidence=[citation(line="3-4")]), status="DONE", repro=None)))
    assert (found.status, found.repro) == ("done", "")
    assert (found.findings[0].severity, found.findings[0].evidence[0].line) == ("high", 3)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I found it.", "no fenced bee-handoff block"),
        ('```bee-handoff\n{"status": \n```', "not valid JSON"),
        (block([]), "one JSON object"),
        (block({"status": "done"}), "summary: Field required"),
        (block(handoff(summary=" ")), "summary: "),
        (block(handoff(status="finished")), "status: .*'done' or 'blocked'"),
        (block(handoff(verdict="fine")), "verdict: "),
        (block(handoff(flags=["speed"])), 'flags: "speed" is not one of architecture, performance'),
        (block(handoff(finding(severity="huge"))), r"findings\[0\].severity: .*huge"),
        (block(handoff(finding(evidence=[{"quote": "x"}]))), r"findings\[0\].evidence\[0\]: give path"),
        (block(handoff(root_cause=" ")), "root_cause: this step must give it"),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_handoff_goes_back_with_the_field_and_the_reason(reply, reason):
    with pytest.raises(Malformed, match=reason):
        read(reply, ["root_cause"])


def test_json_nested_without_end_is_malformed_and_no_crash():
    with pytest.raises(Malformed):
        read("```bee-handoff\n" + "[" * 200_000)


def test_a_blocked_worker_owes_only_its_question():
    assert read(block({"status": "blocked", "summary": "Which currency?"}), ["root_cause"]).status == "blocked"
