"""Which tasks need a draft from the conversation."""

import pytest

from beeteam.claude.conversation.leaning import leans_on_conversation


@pytest.mark.parametrize(
    "task",
    [
        "",
        "That.",
        "fix it please",
        "the bug",
        "the second one",
        "that off-by-one, but keep the API",
        "why does it crash?",
        "the rounding bug we just discussed",
        "the crash you found in the parser",
        "the error above",
        "Implement your plan for the cache, and leave the public interface of the store as it is",
    ],
)
def test_a_task_that_points_at_the_conversation_leans_on_it(task):
    assert leans_on_conversation(task)


@pytest.mark.parametrize(
    "task",
    [
        "split(100, 3) loses a cent",
        "login fails",
        "totals above 100 are rounded down",
        "the parser drops a line that ends in a comma, and it should keep it",
        "It takes ten seconds to list the bills of a user who has more than 500",
        '"this" is undefined in the click handler',
        'the banner says "see above" twice',
        "import crashes\nDuring handling of the above exception, another exception occurred",
        "this project",
        "#12",
        "合計が合わない",
    ],
)
def test_a_task_that_says_what_is_wrong_stands_alone(task):
    assert not leans_on_conversation(task)
