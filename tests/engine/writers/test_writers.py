"""Ownership, plan approval and gates."""

import pytest
from desk import denial, said, silent
from lab import bills
from writers import DOCS, FIX, HEADLESS, accept, allow, configure, edit, hand_off, recipe, start, write

ONE = "{id: one, role: mason, owns: [bills/**]}"
TWO = "{id: two, role: implementer, owns: [README.md]}"
READ = "{id: read, role: researcher}"
RUN = "/team:run pair mend the split"


def test_steps_may_overlap_only_if_one_waits_for_the_other(desk):
    recipe(desk, ONE, "{id: two, role: implementer, owns: ['*.py']}")
    assert "their owns overlap" in desk.start(recipe="pair").err
    recipe(desk, ONE, "{id: two, role: implementer, owns: ['*.py'], after: [one]}")
    assert desk.start(recipe="pair").code == 0


def test_assignments_may_overlap_only_if_one_waits_for_the_other(desk):
    start(desk, "develop", "true")
    wide = {**DOCS, "owns": ["bills/"]}
    assert "their owns overlap" in desk.submit("plan", bills.handoff(assignments=[FIX, wide])).err
    accept(desk, "plan", bills.handoff(assignments=[FIX, {**wide, "after": ["fix"]}]))


def test_writers_that_run_together_must_say_what_they_own(desk):
    start(desk, "develop", "true")
    assert desk.submit("plan", bills.handoff(assignments=[{**FIX, "owns": []}, {**DOCS, "owns": []}])).code == 1


def test_a_symlink_and_a_notebook_are_no_way_around_ownership(desk):
    recipe(desk, ONE, TWO)
    (desk.project / "bills/link.md").symlink_to("../README.md")
    (desk.project / "bills/out").symlink_to(desk.home)
    desk.type(RUN)
    one, two = desk.spawn("one"), desk.spawn("two")
    assert "belongs to bee-implementer" in edit(desk, one, "bills/link.md")
    assert "not among the project's files" in edit(desk, one, "bills/out/notes.txt")
    assert "belongs to bee-mason" in denial(desk.use("NotebookEdit", two, notebook_path="bills/sums.ipynb"))
    assert not denial(desk.use("NotebookEdit", one, notebook_path="bills/sums.ipynb"))


def test_with_approve_plans_the_user_judges_and_free_text_is_no_yes(desk):
    recipe(desk, ONE, more="plan_approval: true")
    desk.type(f"{RUN} --approve-plans")
    one = desk.spawn("one")
    hand_off(desk, one, plan="Use divmod.")
    assert "Use divmod." in desk.answer(desk.stop(), "Yes, but test it")
    assert "not approved yet" in edit(desk, one, "bills/split.py")
    hand_off(desk, one, plan="Use divmod, and test it.")
    desk.answer(desk.stop(), "Approve")
    assert not edit(desk, one, "bills/split.py")
    assert list(desk.states()) == ["one"]


def test_approve_plans_is_refused_in_a_headless_run(desk):
    recipe(desk, ONE, more="plan_approval: true")
    assert "needs someone to ask" in said(desk.type(f"{RUN} --approve-plans", HEADLESS))


@pytest.mark.parametrize("env", [None, HEADLESS], ids=["someone to ask", "no one to ask"])
def test_after_three_rejections_the_user_decides(desk, env):
    recipe(desk, ONE, more="plan_approval: true")
    desk.type(RUN, env)
    one = desk.spawn("one")
    for attempt in (1, 2, 3):
        hand_off(desk, one, plan=f"Plan {attempt}.")
        hand_off(desk, desk.spawn(f"one.approval{attempt}"), approved=False, summary="It has no test.")
    if env:
        assert desk.states()["one"] == "failed"
    else:
        assert "rejected three times: It has no test." in desk.answer(desk.stop(), "Approve")
        assert not edit(desk, one, "bills/split.py")


def test_the_config_s_gates_hold_a_writer_and_never_a_reader(desk):
    lint = "echo untidy; test -e bills/tidy"
    configure(desk, gates={"notes": ["bills/NOTES"], "lint": lint})
    recipe(desk, ONE, READ)
    desk.type(f"{RUN} {allow(lint)}")
    writer, reader = desk.spawn("one"), desk.spawn("read")

    def completes(who):
        return desk.event("TaskCompleted", who, teammate_name=who["agent_type"], task_id="1")

    assert "do not exist: bills/NOTES" in hand_off(desk, writer)
    write(desk, "bills/NOTES", "")
    assert "The gate lint fails" in desk.idle(writer).objection
    assert "untidy" in completes(writer).objection
    assert not hand_off(desk, reader)
    assert silent(completes(reader))
    assert silent(desk.idle(reader))
    write(desk, "bills/tidy", "")
    assert silent(desk.idle(writer))
    assert silent(completes(writer))
    assert desk.states() == {"one": "done", "read": "done"}


def test_a_gate_has_a_time_limit(desk):
    recipe(desk, ONE, more="gates: {slow: {run: sleep 60, timeout: 1}}")
    desk.type(f"{RUN} {allow('sleep 60')}")
    assert "hit its time limit" in hand_off(desk, desk.spawn("one"))


def test_a_writer_is_let_go_and_its_step_fails_when_the_retries_are_spent(desk):
    recipe(desk, ONE, more="gates: {never: {run: exit 3, retries: 2}}")
    desk.type(f"{RUN} {allow('exit 3')}")
    writer = desk.spawn("one")
    assert "exited with 3" in hand_off(desk, writer)
    assert "exited with 3" in desk.idle(writer).objection
    assert silent(desk.idle(writer))
    assert desk.states()["one"] == "failed"
