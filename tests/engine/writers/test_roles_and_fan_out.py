"""Assignments, claims, review gates and a role's permission rules."""

import pytest
from desk import block, denial, said, silent, spawns, specific
from lab.bills import git, handoff


def team(desk, role="", recipe=""):
    for name in ("ant", "wasp"):
        path = desk.project / f".claude/agents/{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"---\nname: {name}\ndescription: Works.\n{role}\n---\nWork.")
    path = desk.project / ".bee/teams/mine/team.md"
    path.parent.mkdir(parents=True)
    path.write_text(f"---\nname: mine\ndescription: Mine.\nroles: ant, wasp\n{recipe}\n---\n")


def task(name, **more):
    return {"id": name, "role": "ant", "task": "Look.", **more}


@pytest.mark.parametrize(
    ("command", "decision"), [("git log", ""), ("make deploy", "ask"), ("ls && rm -r build", "deny"), ("touch x", "")]
)
def test_a_role_s_rules_only_narrow_the_user_s_permissions(desk, command, decision):
    rules = "permission: {allow: ['Bash(touch:*)'], ask: ['Bash(make:*)'], deny: ['Bash(rm:*)']}"
    team(desk, rules, "topology: pipeline")
    desk.type("/team:run mine look")
    assert specific(desk.use("Bash", desk.spawn("ant"), command=command), "permissionDecision") == decision


def test_disallowed_tools_hold_for_a_role_that_has_all_the_others(desk):
    team(desk, "disallowedTools: WebFetch", "topology: pipeline")
    desk.type("/team:run mine look")
    worker = desk.spawn("ant")
    assert "WebFetch" in denial(desk.use("WebFetch", worker, url="https://example.invalid"))
    assert "no subagents" in denial(desk.use("Agent", worker, prompt="Help."))
    assert silent(desk.use("mcp__wiki__search", worker))


@pytest.mark.parametrize(
    ("assignments", "reason"),
    [
        ([task("a"), task("A")], '"A" is used twice'),
        ([task("a", role="coordinator")], "give one of ant, wasp"),
        ([task("a", after=["b"])], 'there is no assignment "b"'),
        ([task("a", after=["b"]), task("b", after=["a"])], "wait for each other"),
        ([task("../a")], "assignments[0].id"),
        ([task(f"a{number}") for number in range(13)], "at most 12, not 13"),
    ],
)
def test_unusable_assignments_go_back(desk, assignments, reason):
    team(desk)
    desk.start(recipe="mine")
    assert reason in desk.submit("plan", handoff(assignments=assignments)).err


def test_an_assignment_waits_for_those_that_it_names(desk):
    team(desk)
    desk.start(recipe="mine")
    desk.submit("plan", handoff(assignments=[task("late", after=["early"]), task("early")]))
    assert (desk.states()["work.early"], desk.states()["work.late"]) == ("ready", "waiting")
    desk.finish()
    assert desk.status()["result"] == "success"


def test_a_peer_holds_one_task_at_a_time_and_rounds_come_to_an_end(desk):
    team(desk, recipe="topology: swarm")
    desk.start(recipe="mine")
    desk.submit("schedule", handoff(assignments=[task(name, role="") for name in "abc"]))
    steps = desk.status()["steps"]
    assert [steps[f"work.{name}"]["role"] for name in "abc"] == ["ant", "wasp", ""]
    submitted = []
    while ready := [step for step, state in desk.states().items() if state == "ready"]:
        submitted += ready[:1]
        assert desk.submit(ready[0], handoff(messages=[{"to": "all", "text": "And another thing."}])).code == 0
        assert len(submitted) < 20
    assert len(submitted) == len(set(submitted))
    assert desk.status()["result"] == "success"


def test_a_gate_that_was_satisfied_reopens_when_the_tip_moves(desk):
    desk.type("/team:run pr-review")
    desk.send(desk.spawn("code-review"))
    assert silent(desk.event("TaskCompleted", task_subject="bee-code-review"))
    git(desk.project, "commit", "--allow-empty", "-qm", "One more")
    assert "no accepted handoff" in desk.event("TaskCompleted", task_subject="bee-code-review").objection
    assert desk.status()["gates"]["code-review"]["state"] == "open"


def test_a_conditional_step_that_gets_no_assignment_stays_skipped(desk):
    steps = "[{id: plan, role: ant, returns: [assignments]}, {id: work, each: plan, when: {mentions: [cents]}}]"
    team(desk, recipe=f"steps: {steps}")
    desk.start(recipe="mine")
    desk.submit("plan", handoff(assignments=[]))
    assert desk.states() == {"plan": "done", "work": "skipped"}


def test_a_gate_on_a_step_that_only_reads_is_warned_of(desk):
    team(desk, "tools: Read", "steps: [{id: look, role: ant, gates: [tests]}]")
    assert "is never checked" in desk.cli("validate", "mine", "--json").out


def test_a_change_to_a_finished_writer_s_file_is_reported(desk):
    team(
        desk, recipe="steps: [{id: one, role: ant, owns: [a.txt]}, {id: two, role: wasp, owns: [b.txt], after: [one]}]"
    )
    desk.start(recipe="mine")
    (desk.project / "a.txt").write_text("by its owner")
    desk.submit("one")
    (desk.project / "a.txt").write_text("by someone else, later")
    (desk.project / "b.txt").write_text("by its owner")
    desk.submit("two")
    unaccounted = desk.report().partition("Nothing was reverted")[2]
    assert ("a.txt" in unaccounted, "b.txt" in unaccounted) == (True, False)


def test_a_plan_that_awaits_the_user_outlives_its_worker(desk):
    team(desk, "permissionMode: plan", "plan_approval: true\nsteps: [{id: one, role: ant}]")
    desk.type("/team:run mine look --approve-plans")
    worker = desk.spawn("one")
    desk.event("SubagentStop", worker, last_assistant_message=block(handoff(plan="Use divmod.")))
    desk.event("SessionEnd", worker)
    desk.answer(desk.stop(), "Approve")
    assert spawns(desk.stop()) == ["bee-ant-2"]


def test_a_run_says_which_broken_file_it_passed_over(desk):
    broken = desk.home / ".bee/teams/research/team.md"
    broken.parent.mkdir(parents=True)
    broken.write_text("---\nname: research\nroles: [one, two\n---\n")
    assert f"Passed over: {broken}:" in said(desk.type("/team:run research how to split money"))
    assert desk.states()["sources"] == "ready"
