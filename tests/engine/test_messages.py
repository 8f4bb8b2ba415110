"""Messages between workers, the user's own hooks, and peers that go on, under the lead driver and by hand."""

import json

import pytest
from desk import block, denial, spawns, specific
from writers import write

WISH = "Please add the currency."
PAIR = "steps: [{id: ui, role: front}, {id: api, role: back}, {id: sum, role: front, after: [ui, api]}]"


def done(summary="Done.", **more):
    return {"status": "done", "summary": summary, **more}


def add_team(desk, frontmatter=PAIR):
    for name in ("front", "back"):
        write(desk, f".claude/agents/{name}.md", f"---\nname: {name}\ndescription: Looks.\ntools: Read\n---\nLook.")
    write(
        desk, ".bee/teams/pair/team.md", f"---\nname: pair\ndescription: P.\nroles: front, back\n{frontmatter}\n---\n"
    )


def calls(found, tool):
    return [action["input"] for action in found if action.get("tool") == tool]


def make(desk, tool, given, result):
    """The lead makes a call, and is answered so. Returns its input as the hooks left it."""
    fields = {"tool_name": tool, "tool_use_id": f"call-{desk.folder().joinpath('events.jsonl').stat().st_size}"}
    given = specific(desk.event("PreToolUse", **fields, tool_input=given), "updatedInput") or given
    desk.event("PostToolUse", **fields, tool_input=given, tool_response=result)
    return given


def mail(desk):
    (call,) = calls(desk.stop(), "SendMessage")
    return make(desk, "SendMessage", call, {})["message"]


def tell(desk, who, to, text=WISH):
    return denial(desk.use("SendMessage", who, to=to, message=text))


def respawn(desk, step):
    """As `desk.spawn`, for a step's next worker, whose call and agent have ids of their own."""
    given = make(desk, "Agent", {"prompt": f"Step: {step}"}, {"status": "teammate_spawned"})
    desk.briefs[step] = given["prompt"]
    return {"agent_type": given["name"], "agent_id": f"a-{given['name']}"}


@pytest.fixture
def pair(desk):
    add_team(desk)
    desk.type("/team:run pair look")
    return desk.spawn("ui"), desk.spawn("api")


@pytest.mark.parametrize("to", ["bee-back", "api", "back", "all", "*", "@Bee-Back", "bee-back@session-1"])
def test_a_worker_reads_its_messages_before_its_handoff_counts(desk, pair, to):
    front, back = pair
    assert "Sent." in tell(desk, front, to)
    assert f"From bee-front: {WISH}" in denial(desk.send(back, done()))
    assert not denial(desk.send(back, done()))
    assert desk.states()["api"] == "done"


def test_a_message_comes_with_the_next_tool_call_and_only_once(desk, pair):
    front, back = pair
    tell(desk, front, "bee-back", "```\n" + WISH)
    heard = [specific(desk.event("PostToolUse", back, tool_name="Read"), "additionalContext") for _ in range(2)]
    assert heard == [f"Messages for you:\n````text\nFrom bee-front: ```\n{WISH}\n````", ""]
    assert not denial(desk.send(back, done()))


def test_a_late_message_reopens_the_step_and_the_revised_handoff_counts(desk, pair):
    front, back = pair
    desk.send(back, done("Without the currency."))
    tell(desk, front, "bee-back")
    desk.send(front, done())
    assert spawns(desk.stop()) == ["bee-back-2"]
    desk.send(respawn(desk, "api"), done("With the currency."))
    assert WISH in desk.briefs["api"] and "Without the currency." in desk.briefs["api"]
    desk.send(desk.spawn("sum"), done())
    desk.stop()
    assert "With the currency." in desk.briefs["sum"] and "Without" not in desk.briefs["sum"]
    assert "## Messages" not in desk.report()


def test_what_was_built_on_a_reopened_step_is_done_again(desk):
    add_team(desk, PAIR.replace("[ui, api]", "[api]"))
    desk.type("/team:run pair look")
    front = desk.spawn("ui")
    desk.send(desk.spawn("api"), done())
    desk.send(desk.spawn("sum"), done())
    tell(desk, front, "api")
    assert desk.states() == {"ui": "running", "api": "ready", "sum": "waiting"}


def test_a_later_step_that_writes_back_goes_on_meanwhile(desk, pair):
    for who in pair:
        desk.send(who, done())
    last = desk.spawn("sum")
    tell(desk, last, "all")
    assert desk.states()["api"] == "done"
    tell(desk, last, "api")
    assert desk.states() == {"ui": "done", "api": "ready", "sum": "running"}


def test_past_the_bound_a_request_is_listed_as_not_served(desk, pair):
    front, back = pair
    desk.send(back, done())
    for number in (1, 2):
        tell(desk, front, "api", f"Wish {number}.")
        desk.send(respawn(desk, "api"), done())
    tell(desk, front, "api", "Wish <b>3</b>.")
    tell(desk, front, "nobody", "Wish 4.")
    desk.use("SendMessage", front, to="team-lead", message="The key is in git.")
    desk.send(front, done())
    desk.send(desk.spawn("sum"), done())
    desk.stop()
    report = json.loads(desk.cli("report", "--format", "json").out)
    assert [(one["to"], one["text"]) for one in report["unserved"]] == [
        ("api", "Wish <b>3</b>."),
        ("nobody", "Wish 4."),
    ]
    assert "bee-front to you: The key is in git." in desk.report() and "bee-front writes: The key" in desk.shown
    assert "Wish &lt;b&gt;3" in desk.cli("report", "--format", "html").out


def test_a_worker_cannot_be_kept_from_handing_off_for_ever(desk, pair):
    front, back = pair
    returns = 0
    while tell(desk, front, "api", f"Wish {returns}.") and denial(desk.send(back, done())):
        returns += 1
    assert returns == 3


def test_a_message_past_a_limit_is_refused(desk, pair):
    assert "at most 4,000 characters" in tell(desk, pair[0], "api", "x" * 4001)
    assert [("Sent." in tell(desk, pair[0], "api", str(number))) for number in range(21)] == [True] * 20 + [False]


def test_a_blind_step_is_told_nothing_and_no_brief_says_how_to_write_to_it(desk):
    add_team(desk, "steps: [{id: ui, role: front}, {id: api, role: back, blind: true}]")
    desk.type("/team:run pair look")
    front, back = desk.spawn("ui"), desk.spawn("api")
    assert all("goes into the report" in tell(desk, front, to) for to in ("all", "bee-back"))
    assert not denial(desk.send(back, done()))
    assert "costs tokens" not in desk.briefs["ui"] + desk.briefs["api"]


def test_by_hand_messages_go_in_the_handoff(desk):
    add_team(desk)
    desk.start(recipe="pair")
    assert "`messages` ({to, text}) in your handoff. Each reader costs" in desk.cli("brief", "ui").out
    desk.submit("api", done())
    desk.submit("ui", done(messages=[{"to": "all", "text": WISH}]))
    assert desk.states()["api"] == "ready" and WISH in desk.cli("brief", "api").out


def keep_tasks(desk, refusal=""):
    """The lead makes the calls of the task list until none is due. Returns its next actions."""
    while True:
        found = desk.stop()
        for call in calls(found, "TaskCreate"):
            make(desk, "TaskCreate", call, {"task": {"id": call["subject"]}})
        for call in calls(found, "TaskUpdate"):
            refused = refusal and call.get("status") == "completed"
            make(desk, "TaskUpdate", call, {"error": f"TaskCompleted hook feedback:\n{refusal}"} if refused else {})
        if not calls(found, "TaskCreate") + calls(found, "TaskUpdate"):
            return found


@pytest.mark.parametrize("has_hook", [True, False])
def test_the_lead_waits_for_a_task_to_be_ticked_off_only_if_the_user_has_such_a_hook(desk, has_hook):
    add_team(desk)
    write(desk, ".claude/settings.json", json.dumps({"hooks": {"TaskCompleted": [{}] if has_hook else []}}))
    desk.type("/team:run pair look", env={"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"})
    keep_tasks(desk)
    for step in ("ui", "api"):
        desk.send(desk.spawn(step), done())
    assert spawns(desk.stop()) == ([] if has_hook else ["sum"])
    assert spawns(keep_tasks(desk)) == ["sum"]


def test_a_refused_task_goes_back_to_its_worker_whose_handoff_stands_if_it_gives_no_other(desk):
    add_team(desk)
    write(desk, ".claude/settings.json", json.dumps({"hooks": {"TaskCompleted": [{}]}}))
    desk.type("/team:run pair look", env={"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"})
    keep_tasks(desk)
    front = desk.spawn("ui")
    desk.send(front, done())
    keep_tasks(desk, refusal="Add a licence.")
    assert desk.states()["ui"] == "running" and "Add a licence." in mail(desk)
    assert not desk.event("SubagentStop", front, last_assistant_message="I have added it.").objection
    assert desk.states()["ui"] == "done"


def test_a_peer_takes_the_next_task_and_its_last_handoff_does_not_count_for_that(desk):
    add_team(desk, "topology: swarm\nlead: front")
    desk.type("/team:run pair look")
    tasks = [{"id": "a", "task": "First."}, {"id": "b", "task": "Second.", "after": ["a"]}]
    desk.send(desk.spawn("schedule"), done(assignments=tasks))
    peer = desk.spawn("work.a")
    desk.send(peer, done("Did the first."))
    told = mail(desk)
    assert "Step: work.b" in told and "Second." in told and "Your role" not in told
    desk.transcript(f"lead/subagents/agent-{peer['agent_id']}", ("assistant", block(done("Did the first."))))
    assert "no accepted handoff" in desk.idle(peer).objection
    desk.send(peer, done("Did the second."))
    assert "bee-back" in [call["task_id"] for call in calls(desk.stop(), "TaskStop")]
    assert "work.b (bee-back), done: Did the second." in desk.report()


def test_the_metrics_give_the_size_that_the_estimate_is_for_and_the_workers_that_started(desk, pair):
    front, back = pair
    desk.send(back, done())
    tell(desk, front, "api")
    for who in (respawn(desk, "api"), front):
        desk.send(who, done())
    desk.send(desk.spawn("sum"), done())
    desk.stop()
    line = (desk.project / ".bee/team-metrics.log").read_text()
    assert "team_size=3 | result=success | tokens_estimated=240000" in line and "workers=4" in line
