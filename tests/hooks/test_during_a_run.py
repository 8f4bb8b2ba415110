import pytest
from desk import block, denial, said, silent, spawns, specific
from lab.bills import SYMPTOM, citation, finding, handoff
from writers import recipe

CLIENT_CAP = 8  # Stop continuations in a row


@pytest.fixture
def desk(desk):
    desk.type(f"/team:debug {SYMPTOM}")
    return desk


def test_a_handoff_is_stored_and_shortened_and_its_worker_dismissed(desk):
    worker = desk.spawn("investigate")
    desk.spawn("live-test")
    assert desk.stop() == []
    assert specific(desk.send(worker), "updatedInput")["message"] == "Handed off."
    assert silent(desk.idle(worker))
    assert desk.stop() == [{"tool": "TaskStop", "input": {"task_id": "bee-debugger"}}]
    desk.dismiss("bee-debugger")
    assert desk.stop() == []


def test_a_false_quote_goes_back_to_its_author(desk):
    reply = desk.send(desk.spawn("investigate"), handoff(finding(evidence=[citation("each = round(total)")])))
    assert "bills/split.py" in denial(reply)
    assert desk.states()["investigate"] == "running"


def test_a_silent_worker_is_nudged_twice_and_its_step_fails(desk):
    worker = desk.spawn("investigate")
    assert [bool(desk.idle(worker).objection) for _ in range(3)] == [True, True, False]
    assert desk.states()["investigate"] == "failed"


def test_a_task_is_completed_only_after_the_handoff(desk):
    worker = desk.spawn("investigate")
    assert desk.event("TaskCompleted", worker, task_subject="bee-investigate").objection
    desk.send(worker)
    assert silent(desk.event("TaskCompleted", worker, task_subject="bee-investigate"))


def test_a_worker_in_its_own_session_is_known_by_its_brief(desk):
    desk.spawn("investigate")
    pane = {"session_id": "pane", "transcript_path": desk.transcript("pane", ("user", desk.briefs["investigate"]))}
    desk.event("Stop", pane, last_assistant_message=block(handoff()))
    assert desk.states()["investigate"] == "done"


def test_another_sessions_bee_debugger_is_left_alone(desk):
    desk.spawn("investigate")
    stranger = {"session_id": "another", "agent_id": "a9", "agent_type": "bee-debugger"}
    assert silent(desk.use("Edit", stranger, file_path="bills/split.py"))
    assert silent(desk.send(stranger))
    assert desk.states()["investigate"] == "running"


def test_a_step_with_a_scratch_folder_writes_only_there(desk):
    desk.type("/team:cancel")
    steps = "{id: read, role: researcher}", "{id: try, role: implementer, scratch: true}"
    recipe(desk, *steps, more="read_only: true")
    desk.type("/team:run pair look")
    reader, tester = desk.spawn("read"), desk.spawn("try")
    scratch = desk.folder() / "scratch/try"
    (scratch / "link").symlink_to(desk.project / "bills")
    assert silent(desk.use("Write", tester, file_path=f"{scratch}/new/repro.py"))
    assert denial(desk.use("Write", reader, file_path=f"{scratch}/repro.py"))
    for path in ("bills/split.py", f"{scratch}/../../report.md", f"{scratch}/link/split.py", f"{scratch}-2/a", ""):
        assert "read-only" in denial(desk.use("Write", tester, file_path=path)), path


def test_no_hook_approves_a_workers_call(desk):
    assert silent(desk.use("Bash", desk.spawn("live-test"), command="ls"))


def test_the_lead_may_read_only_in_a_turn_that_the_user_prompted(desk):
    desk.event("UserPromptSubmit", prompt="<teammate-message>Handed off.")
    assert "/team:cancel" in denial(desk.use("Read", file_path="README.md"))
    desk.event("UserPromptSubmit", prompt="What does the README say?")
    assert silent(desk.use("Read", file_path="README.md"))
    desk.stop()
    assert denial(desk.use("Read", file_path="README.md"))


@pytest.mark.parametrize("step", ["consolidate", "investigate", "guess"])
def test_a_spawn_that_is_not_due_is_refused(desk, step):
    desk.spawn("investigate")
    assert "not due" in denial(desk.use("Agent", prompt=f"Step: {step}"))


def test_a_lead_that_ignores_its_blocks_is_paused_before_the_cap(desk):
    blocks = [spawns(desk.stop()) for _ in range(CLIENT_CAP)]
    assert (blocks[0], blocks[-1]) == (["investigate", "live-test"], [])
    assert desk.status()["state"] == "paused"
    assert "/team:resume" in desk.shown
    assert spawns(desk.type("/team:resume")) == ["investigate", "live-test"]


def test_a_second_run_waits_for_the_first_and_reuses_no_name(desk):
    desk.spawn("investigate")
    assert "waits its turn" in said(desk.type("/team:debug again"))
    desk.type("/team:cancel")
    desk.type("/team:debug again")
    assert desk.spawn("investigate")["agent_type"] == "bee-debugger-2"


def test_a_run_that_finishes_while_paused_still_gets_its_last_say(desk):
    for step in ("investigate", "live-test", "review-security"):
        desk.send(desk.spawn(step))
    reviewer = desk.spawn("consolidate")
    for _ in range(CLIENT_CAP):  # The lead stops none of the finished workers.
        desk.stop()
    desk.send(reviewer)
    assert "report.md" in said(desk.stop())


@pytest.mark.parametrize(
    ("flag", "env"),
    [
        ("--no-team", {}),
        ("", {"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": ""}),
        ("", {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}),
    ],
)
def test_without_teams_a_subagent_hands_off_in_its_final_text(desk, flag, env):
    desk.type("/team:cancel")
    assert "on subagents" in said(desk.type(f"/team:debug {SYMPTOM} {flag}", env))
    worker = desk.spawn("investigate")
    assert desk.event("SubagentStop", worker, last_assistant_message="Found it.").objection
    assert silent(desk.event("SubagentStop", worker, last_assistant_message=block(handoff())))
    assert desk.states()["investigate"] == "done"


def test_a_prompt_typed_while_the_lead_is_busy_lifts_the_guard_for_its_own_turn(desk):
    def denied(turn):
        return bool(denial(desk.event("PreToolUse", prompt_id=turn, tool_name="Read", tool_input={})))

    desk.event("UserPromptSubmit", prompt_id="busy", prompt="what does split do?")
    desk.stop(prompt_id="busy")
    assert (denied("busy"), denied("theirs")) == (True, False)
    desk.stop(prompt_id="theirs")
    assert denied("theirs")
