import json

import pytest

from beeteam.bench import code_review
from beeteam.errors import Refusal

REMARKS = [
    {"file": "./a.py", "line": 3, "summary": "Loses x[0].", "failure_scenario": "…", "severity": "important"},
    {"file": "b.py", "line": 9, "summary": "Misleads.", "severity": "nit"},
]


@pytest.mark.parametrize(
    "printed", [json.dumps(REMARKS), f"I read [all]:\n```json\n{json.dumps(REMARKS, indent=2)}\n```"]
)
def test_only_an_important_finding_is_grave(printed):
    assert [(found.where, found.must_fix) for found in code_review.read(printed)] == [
        ("a.py:3", True),
        ("b.py:9", False),
    ]


def test_only_an_empty_array_means_that_nothing_was_found():
    assert code_review.read("```json\n[]\n```\n") == []
    with pytest.raises(Refusal, match="Unknown command"):
        code_review.read("Unknown command: /code-review")
