import jsonschema
import pytest
from desk import block
from lab.bills import citation, finding, handoff

from beeteam.evidence.block import Malformed
from beeteam.evidence.handoff import parse
from beeteam.evidence.schema import handoff_schema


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


CHECK = {"command": "python -m bills 100 3", "expect": "99"}


def test_what_an_author_puts_in_the_engines_fields_is_ignored():
    given = finding(
        id=7, standing="proved", status={}, absorbed="x", evidence=[{**citation(), "end": "", "problem": 1}]
    )
    assert read(block(handoff(given))).findings == read(block(handoff(finding()))).findings


def test_a_step_that_returns_a_check_gives_one_or_says_that_it_reproduced_nothing():
    with pytest.raises(Malformed, match="check: this step must give it"):
        read(block(handoff()), ["check"])
    assert read(block(handoff(check=CHECK)), ["check"]).check.expect == "99"
    assert read(block(handoff(reproduced=False)), ["check"]).check is None


@pytest.mark.parametrize("given", [{"keep": ["f1"]}, {"merge": [{"ids": ["f1"]}]}, {"drop": []}])
def test_ids_may_stand_in_for_findings(given):
    bare = {"status": "done", "summary": "Done."}
    assert read(block({**bare, **given}), ["findings"]).findings == []
    with pytest.raises(Malformed, match="findings: this step must give it"):
        read(block(bare), ["findings"])


def test_a_steps_schema_has_only_its_own_fields_and_fits_its_handoff():
    schema = handoff_schema(["findings", "verdict", "keep"], ["performance"], extras=["check"])
    jsonschema.validate(handoff(finding(check=CHECK), keep=[{"id": "f1"}], flags=["performance"]), schema)
    assert set(schema["properties"]) == {"status", "summary", "findings", "verdict", "keep", "flags"}
    of_a_finding = schema["properties"]["findings"]["items"]["properties"]
    assert set(of_a_finding) == {"title", "severity", "category", "detail", "fix", "evidence", "check"}
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(handoff(finding(severity="huge")), schema)
