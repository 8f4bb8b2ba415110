import pytest
from lab import bills
from lab.client import CHECKOUT

from beeteam.bench.cases import read_cases
from beeteam.bench.scoring import Cause, Score, score
from beeteam.evidence.handoff import Finding

CAUSES = [Cause("bills/split.py", (20, 22))]
CASES = CHECKOUT / "benchmarks/cases"


def citing(line, end=0, severity="high", **more):
    evidence = {**bills.citation(line=line), "end": end, **more}
    return Finding.model_validate(bills.finding(severity=severity, evidence=[evidence]))


@pytest.mark.parametrize("finding", [citing(20), citing(22, severity="critical"), citing(6, 20)])
def test_a_grave_finding_on_the_true_lines_finds_the_cause(finding):
    assert score([finding], CAUSES) == Score(cause_found=True, false_findings=0)


@pytest.mark.parametrize(
    "finding", [citing(19), citing(23), citing(5, 20), citing(20, path="other.py"), citing(20, problem="not there")]
)
def test_one_that_is_elsewhere_too_wide_or_misquoted_is_false(finding):
    assert score([finding], CAUSES) == Score(cause_found=False, false_findings=1)


def test_mild_findings_count_neither_way():
    assert score([citing(20, severity="medium"), citing(1, severity="low")], CAUSES) == Score(False, 0)


def test_finding_the_cause_does_not_excuse_a_false_finding():
    assert score([citing(20), citing(1)], CAUSES) == Score(True, 1)


def test_where_there_is_no_bug_every_grave_finding_is_false():
    assert (score([], []), score([citing(20)], [])) == (Score(False, 0), Score(False, 1))


def test_every_case_names_lines_that_exist():
    for name, case in read_cases(CASES, []).items():
        for cause in case.causes:
            lines = (CASES / name / "project" / cause.path).read_bytes().splitlines()
            assert 1 <= cause.lines[0] <= cause.lines[1] <= len(lines), name
