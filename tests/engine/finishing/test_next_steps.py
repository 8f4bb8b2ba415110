"""The last question, which the client shows with four options at most."""

import pytest
from fixing import FIXED, SPLIT, check, start, write
from lab import bills

from beeteam.engine.finishing.concluding import stored_report
from beeteam.engine.finishing.next_steps import Option, follow_report, questions
from beeteam.engine.transaction import changing
from beeteam.run.events.course import Configured
from beeteam.store import runs

PATCH = ["Apply", "Commit on a branch"]
PROPOSE, OTHER, LEAVE = "Open a pull request", "Apply the wider patch", "Leave it"
FINDINGS = ["File issues", "Develop the fixes", "Both"]


@pytest.mark.parametrize(
    ("for_patch", "for_findings", "asked"),
    [
        ([], [], []),
        ([], FINDINGS, [[*FINDINGS, "Neither"]]),
        ([*PATCH, PROPOSE], [], [[*PATCH, PROPOSE, LEAVE]]),
        ([*PATCH, OTHER, PROPOSE], [], [[*PATCH, OTHER, PROPOSE]]),
        (PATCH, FINDINGS[1:2], [[*PATCH, FINDINGS[1], LEAVE]]),
        ([*PATCH, PROPOSE], FINDINGS, [[*PATCH, PROPOSE, LEAVE], [*FINDINGS, "Neither"]]),
    ],
)
def test_every_option_is_offered_and_no_question_has_more_than_four(for_patch, for_findings, asked):
    options = [[Option(label, "") for label in labels] for labels in (for_patch, for_findings)]
    assert [list(question.options) for question in questions("bee-run", *options)] == asked


def test_a_debug_run_with_a_patch_still_offers_to_develop_the_fixes_that_remain(desk):
    start(desk, recipe="debug")
    write(desk, "investigate", {SPLIT: FIXED})
    desk.submit("investigate", bills.handoff(check=check(desk, "investigate")))
    desk.finish({"consolidate": bills.handoff(bills.finding())})
    with changing(runs.choose(desk.project)) as live:
        live.record(Configured({"offer": True, "can_ask": True}))
        follow_report(live, stored_report(live.folder))
    assert [list(question.options) for question in live.run.closing_questions] == [[*PATCH, FINDINGS[1], LEAVE]]
