"""The client's limits on agents and on a message to the module's process, and what it tells a worker by itself."""

from lab import bills

STEPS = ", ".join(f"{{id: s{number}, role: debugger}}" for number in range(3))
TEAM = f"---\nname: three\ndescription: Three.\nroles: [debugger]\nsteps: [{STEPS}]\n---\n"


def test_steps_queue_where_the_client_runs_two_agents_and_only_in_the_foreground(make_team):
    limits = {"CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS": "2", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"}
    team = make_team("headless", driver=None, env=limits)
    team.write(".bee/teams/three/team.md", TEAM)
    for number in range(3):
        team.hands_off(f"s{number}", bills.handoff())
    team.write(".bashrc", "")
    team.write("CLAUDE.md", "Amounts are in cents.")
    team.run("/team:run three look")
    for worker in team.script.workers:  # The client's git status is taken out, and the rest of its context stays.
        assert ".bashrc" not in worker.brief
        assert "Amounts are in cents." in worker.brief
    assert (team.script.steps_run, team.status()["result"]) == (["s0", "s1", "s2"], "success")


def test_a_handoff_of_more_than_4_mib_is_answered(make_team):
    team = make_team("headless", driver=None)

    @team.on("investigate")
    def _(worker):
        yield worker.hand_off({**bills.handoff(), "repro": "a🐝" * 900_000})
        yield worker.hand_off(bills.handoff())

    team.debug(f"--without live-test,review-security,consolidate {bills.SYMPTOM}")
    assert "not accepted" in team.worker("investigate").heard[1] and team.status()["result"] == "success"
