"""What comes of a draft, and of a command that waits."""

import json

import pytest
from lab import bills

from beeteam.store import runs

DRAFT = "A cent is lost\nKeep the signature. --budget 1"


def answering(answer):
    return lambda order: {order["input"]["questions"][0]["question"]: answer}


def test_a_task_that_stands_alone_is_not_drafted(module):
    relay = module(f"/team:debug {bills.SYMPTOM}")
    relay.next("spawn")
    assert relay.given("draft") == []


def test_a_typed_correction_goes_with_the_draft_and_no_flag_comes_of_either(desk, module):
    module("/team:debug it", draft=lambda _: DRAFT, ask=answering("Only for 3 people")).next("spawn")
    run = runs.choose(desk.project).read()
    assert run.task.startswith(DRAFT)
    assert run.task.endswith("Only for 3 people")
    assert run.settings.budget > 1


@pytest.mark.parametrize(
    ("draft", "answer", "told"),
    [(DRAFT, "Don't start", "Nothing was started"), (DRAFT, "", "Nothing was started"), ("NONE.", "", "What is the")],
)
def test_nothing_starts_without_an_accepted_draft(desk, module, draft, answer, told):
    relay = module("/team:debug that", draft=lambda _: draft, ask=answering(answer))
    assert told in relay.next("reply")["reply"]["text"]
    assert desk.status()["run"] is None


def test_with_no_conversation_a_task_that_says_anything_starts_as_typed(desk, module):
    module("/team:debug it crashes").next("spawn")
    assert runs.choose(desk.project).read().task == "it crashes"


@pytest.mark.parametrize(("tool", "requests"), [("Read", 0), ("Edit", 1)])
def test_a_proof_asks_for_the_purpose_only_of_a_session_that_made_the_change(desk, module, tool, requests):
    path = desk.project / "bills/split.py"
    path.write_text(path.read_text() + "CENT = 1\n")
    call = {"type": "tool_use", "name": tool, "input": {"file_path": str(path)}}
    (desk.home / "session.jsonl").write_text(json.dumps({"type": "assistant", "message": {"content": [call]}}))
    relay = module("/team:prove", draft=lambda _: "Names a cent.")
    relay.next("reply")
    assert (
        len(relay.given("draft"))
        == runs.choose(desk.project).read().recipe.scope.description.count("a cent")
        == requests
    )


def test_status_lists_a_waiting_command_and_cancel_drops_it(desk, module):
    first = module(f"/team:debug {bills.SYMPTOM}")
    first.next("spawn")
    assert "waits its turn" in module("/team:debug no tip is added").next("reply")["reply"]["text"]
    assert "What is the symptom?" in module("/team:debug").next("reply")["reply"]["text"]
    assert '"debug no tip is added" waits' in module("/team:status").next("reply")["reply"]["text"]
    assert "will not start" in module("/team:cancel").next("reply")["reply"]["text"]
    first.wait(lambda: first.has_ended)
    assert len(list(desk.project.glob(".bee/runs/bee-*"))) == 1
