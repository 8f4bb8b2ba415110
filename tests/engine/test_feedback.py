"""What a worker is shown of a check's output."""

import pytest

from beeteam.engine.actions.feedback import with_output


@pytest.mark.parametrize("mark", ["\ufe63", " ↓", "    ○ skipped"])
def test_the_tests_that_a_filter_skipped_do_not_crowd_out_the_failure(mark):
    skipped = "".join(f"{mark} another test, number {number}\n" for number in range(200))
    shown = with_output("It fails.", f"{skipped}AssertionError: 7 by 7\n{skipped}1 failed")
    assert shown == "It fails.\n```text\nAssertionError: 7 by 7\n1 failed\n```"
