from types import SimpleNamespace

import pytest

from beeteam.claude.module.costs import Costs

RUN = SimpleNamespace(workers={name: SimpleNamespace(agent_id=name) for name in "ab"})


def agent(id, usd, parent=None, **more):
    return {"id": id, "parentId": parent, "cost": {"usd": usd, **more}}


@pytest.mark.parametrize(
    ("later", "cost"),
    [
        ([agent("b", 0.25), agent("child", 1, parent="b"), agent("the user's own", 9)], "about $1.75"),
        ([{"id": "b"}], ""),
        ([agent("b", 0.25, hasUnknownPrice=True)], ""),
    ],
)
def test_the_cost_is_that_of_all_workers_and_their_subagents_or_is_not_shown(later, cost):
    costs = Costs()
    costs.note([agent("a", 0.5)])
    costs.note(later)
    assert costs.of(RUN) == cost
