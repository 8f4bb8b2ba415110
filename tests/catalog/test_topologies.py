import pytest
from shelf import BOSS, HAND, asked, found, json_team, plan, recipe, role


def graph(made):
    return [(step.id, step.role, step.after, step.report) for step in made.steps]


def stage(name, **fields):
    return {"agentId": f"{name}@crew", "prompt": "Work.", **fields}


def test_leader_worker_is_the_default(desk):
    recipe(desk)
    made = plan(desk)
    assert graph(made) == [
        ("plan", "coordinator", [], False),
        ("work", "", ["plan"], False),
        ("sum-up", "coordinator", ["work"], True),
    ]
    assert made.assignable == ["architect", "reviewer"]


def test_a_pipeline_leaves_out_roles_on_demand(desk):
    role(desk, "probe")
    recipe(desk, topology="pipeline", roles=["probe", "perf", "reviewer"], on_demand=["perf"])
    assert graph(plan(desk)) == [("probe-1", "probe", [], False), ("reviewer", "reviewer", ["probe-1"], True)]
    assert "coordinator" not in plan(desk).roles


def test_peers_of_a_swarm_claim_their_work(desk):
    recipe(desk, topology="swarm", lead="architect")
    assert graph(plan(desk)) == [("schedule", "architect", [], False), ("work", "", ["schedule"], False)]
    assert plan(desk).steps[1].claim


@pytest.mark.parametrize(
    ("members", "order"),
    [
        ([stage("a"), stage("b"), stage("c")], {"a": [], "b": ["a"], "c": ["b"]}),
        ([stage("c", after="b"), stage("b", after=["a@crew"]), stage("a")], {"a": [], "b": ["a"], "c": ["b"]}),
        ([stage("a"), stage("b", after="a"), stage("c", after="a")], {"a": [], "b": ["a"], "c": ["a", "b"]}),
    ],
)
def test_after_orders_a_json_pipeline(desk, members, order):
    json_team(desk, *members, topology="pipeline")
    assert graph(plan(desk)) == [(name, name, after, name == "c") for name, after in order.items()]


def test_a_member_overlays_the_catalogs_role(desk):
    role(desk, "scout", tools="Read, Grep", model="opus")
    overlay = {"prompt": "Look.", "model": "haiku", "color": "red", "cwd": "bills"}
    member = {"agentId": "scout@crew", "name": "eyes", "agentType": "reviewer", "planModeRequired": True, **overlay}
    json_team(desk, BOSS, member)
    made = plan(desk)
    eyes = made.roles["eyes"]
    assert {field: getattr(eyes, field) for field in overlay} == overlay
    assert eyes.tools == ["Read", "Grep"]
    assert eyes.reviewer and eyes.plans and made.plan_approval and not made.trusted


@pytest.mark.parametrize("kind", ["coordinator", "leader", "orchestrator"])
def test_a_json_team_is_described(desk, kind):
    members = (HAND, {**BOSS, "agentType": kind, "backendType": "tmux"})
    json_team(desk, *members, description="A crew.", leadAgentId="boss@crew", createdAt=17, **{"$schema": "x"})
    shown = asked(desk, "describe", "crew")
    assert (shown["description"], shown["createdAt"], shown["coordinator_hint"]) == ("A crew.", 17, "boss")
    assert found(desk, "warnings", "schema") == ""
