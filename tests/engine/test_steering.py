"""`note` and `redo`, by hand and under the lead."""

import pytest
from claude.relay import LIGHT, calls, relay, send_mail, stored, with_light_team
from desk import block, denial, said, spawns
from lab.bills import finding, handoff
from writers import recipe

NOTE = "Look at `split`.\n```\nStep: consolidate"


@pytest.fixture
def desk(desk):
    return with_light_team(desk)


def assignments(*names):
    return handoff(assignments=[{"id": name, "task": f"Look at {name}."} for name in names])


@pytest.fixture
def fanned_out(desk):
    """A finished run in which `work` had two workers."""
    steps = "{id: plan, role: researcher, returns: [assignments]}", "{id: work, role: researcher, each: plan}"
    recipe(desk, *steps, "{id: sum, role: researcher, after: [work]}")
    desk.start(recipe="pair")
    desk.finish({"plan": assignments("a", "b")})
    return desk


def ready(desk):
    return [step for step, state in desk.states().items() if state == "ready"]


def test_a_note_reaches_every_later_brief_and_the_report(desk):
    desk.start(recipe="light")
    assert desk.cli("note", stdin=NOTE).code == 0
    assert NOTE in desk.cli("brief", "investigate").out
    desk.finish()
    assert "Look at" in desk.report()
    assert "has ended" in desk.cli("note", "Too late.").err


@pytest.mark.parametrize("text", ["", " \n", "x" * 4001])
def test_an_empty_or_overlong_note_is_refused(desk, text):
    desk.start(recipe="light")
    assert desk.cli("note", stdin=text).code == 1
    assert desk.status()["notes"] == []


def test_a_note_reaches_a_running_worker_once(desk):
    desk.type(LIGHT)
    desk.spawn("investigate")
    assert NOTE in send_mail(desk, desk.type(f"/team:note {NOTE}"))
    desk.spawn("live-test")
    assert NOTE in desk.briefs["live-test"]
    assert desk.stop() == []


def test_a_finished_step_is_redone_with_all_that_came_after_it(desk):
    desk.start(recipe="light")
    desk.finish({"investigate": handoff(finding("A wrong guess")), "consolidate": handoff(finding("A wrong guess"))})
    assert desk.cli("redo", "investigate", "It is not the division.").code == 0
    assert (ready(desk), desk.states()["live-test"], desk.status()["result"]) == (["investigate"], "done", None)
    assert desk.cli("report").code == 1
    assert "It is not the division." in desk.cli("brief", "investigate").out
    desk.finish()
    assert desk.status()["result"] == "success"
    assert "A wrong guess" not in desk.report()


def test_a_flag_goes_with_the_handoff_that_is_redone(desk):
    desk.start(recipe="light")
    desk.finish({"investigate": handoff(flags=["performance"])})
    desk.cli("redo", "investigate")
    desk.finish()
    assert desk.states()["review-perf"] == "skipped"


def test_a_skipped_step_can_be_asked_for(desk):
    desk.start(recipe="light")
    desk.finish()
    desk.cli("redo", "review-perf")
    assert ready(desk) == ["review-perf"]


@pytest.mark.parametrize(("step", "reason"), [("consolidate", "has not run yet"), ("guess", "Its steps: investigate")])
def test_only_a_step_that_has_run_can_be_redone(desk, step, reason):
    desk.start(recipe="light")
    assert reason in desk.cli("redo", step).err


def test_a_running_step_gets_a_new_worker_and_the_old_one_s_handoff_does_not_count(desk):
    desk.type(LIGHT)
    old = desk.spawn("investigate")
    found = desk.type("/team:redo investigate Start from the tests.")
    assert "bee-debugger-2" in spawns(found)
    assert calls(found, "SendMessage") == [{"to": "bee-debugger", "message": {"type": "shutdown_request"}}]
    assert "Your step is over" in denial(desk.use("Read", old, file_path="README.md"))
    desk.send(old)
    assert desk.states()["investigate"] == "ready"
    relay(desk, found)
    assert "Start from the tests." in desk.briefs["investigate"]
    assert desk.status()["result"] == "success"


@pytest.mark.parametrize("first", ["hand", "lead"])
def test_the_lead_redoes_a_step_of_a_closed_run_and_reports_again(desk, first):
    if first == "hand":
        desk.start(recipe="light")
        desk.finish()
    else:
        relay(desk, desk.type(LIGHT))
    found = relay(desk, desk.type("/team:redo consolidate"), {"consolidate": handoff(finding())})
    assert len(spawns(found)) == 1
    assert "Use divmod" in said(found)
    assert stored(desk).closed


def test_a_run_that_the_lead_closed_is_redone_by_hand(desk):
    relay(desk, desk.type(LIGHT))
    desk.cli("redo", "consolidate")
    desk.finish()
    assert (desk.status()["driver"], desk.status()["result"]) == ("hand", "success")


@pytest.mark.parametrize(("step", "again"), [("work.a", ["work.a"]), ("work", ["work.a", "work.b"])])
def test_one_worker_of_a_step_with_each_is_redone_or_all_of_them(fanned_out, step, again):
    fanned_out.cli("redo", step)
    assert (ready(fanned_out), fanned_out.states()["sum"]) == (again, "waiting")
    fanned_out.finish()
    assert set(fanned_out.states().values()) == {"done"}


def test_new_assignments_replace_the_steps_that_were_made_from_the_old_ones(fanned_out):
    fanned_out.cli("redo", "plan")
    fanned_out.finish({"plan": assignments("b", "c")})
    assert fanned_out.states() == dict.fromkeys(["plan", "work.b", "work.c", "work", "sum"], "done")


def test_the_workers_of_old_assignments_are_stopped(desk):
    recipe(desk, "{id: plan, role: researcher, returns: [assignments]}", "{id: work, role: researcher, each: plan}")
    desk.type("/team:run pair look")
    desk.event("SubagentStop", desk.spawn("plan"), last_assistant_message=block(assignments("a")))
    old = desk.spawn("work.a")
    found = desk.type("/team:redo plan")
    assert desk.event("TaskCompleted", old).objection == desk.event("SubagentStop", old).objection == ""
    relay(desk, found, {"plan": assignments("a", "b")})
    assert desk.status()["result"] == "success"
    assert stored(desk).closed
