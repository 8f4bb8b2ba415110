"""The question after a debug report."""

import os

import pytest
from desk import spawns
from lab import bills, gh
from writers import asks, configure

from beeteam.store import approvals


@pytest.fixture
def offered(desk, monkeypatch):
    """The lead's actions that hold the question."""
    monkeypatch.setenv("PATH", f"{gh.install(desk.root).parent}{os.pathsep}{os.environ['PATH']}")
    configure(desk, offer_next_steps=True, gates={"tests": "true"})
    approvals.approve(desk.project, "true")
    bills.git(desk.project, "remote", "add", "origin", "https://github.com/example/bills.git")
    desk.type(f"/team:debug {bills.SYMPTOM}")
    desk.finish({"consolidate": bills.handoff(bills.finding(), bills.UNTESTED)})
    found = desk.stop()
    return found if asks(found) else desk.stop()


def filed(desk):
    kept = desk.root / "issues.json"
    return kept.exists() and bills.UNTESTED["title"] in kept.read_text()


@pytest.mark.parametrize(
    ("answer", "files", "develops"),
    [
        ("File issues", True, False),
        ("Develop the fixes", False, True),
        ("Both", True, True),
        ("Neither", False, False),
        ("Explain the cause first", False, False),
    ],
)
def test_each_answer_to_the_offer_does_that_and_no_more(desk, offered, answer, files, develops):
    assert not filed(desk)
    headline, cause, question = desk.answer(offered, answer).split("\n")
    assert (headline.startswith("Verdict: fixes required."), cause) == (True, f"Cause: {bills.CAUSE}")
    assert question == "What next? Issues would be filed in github.com/example/bills."
    assert filed(desk) == files
    found = desk.stop()
    assert spawns(found) == ["plan"] * develops
    assert not asks(found)


def test_a_user_who_moves_on_is_not_asked_again(desk, offered):
    assert asks(offered)
    desk.event("UserPromptSubmit", prompt="What does receipt.py do?")
    assert desk.stop() == []
    assert not filed(desk)
