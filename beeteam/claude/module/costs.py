"""What a run has cost in money, by the client's own ledger of its agents."""

from __future__ import annotations

from collections.abc import Iterable

from beeteam.claude.module.channel import Message
from beeteam.run.state import Run


class Costs:
    def __init__(self) -> None:
        self._agents: dict[str, Message] = {}  # The client's list forgets an agent some time after it has ended.

    def note(self, agents: Iterable[Message]) -> None:
        """Takes the figures from the client's list of agents."""
        self._agents = {**self._agents, **{agent["id"]: agent for agent in agents if agent.get("cost")}}

    def of(self, run: Run) -> str:
        """Returns the cost of the run's workers and their subagents, or no text if that of a worker is not known."""
        agents = self._agents
        workers = {worker.agent_id for worker in run.workers.values() if worker.agent_id}
        if not workers or not workers <= agents.keys():
            return ""
        costs = [agent["cost"] for agent in agents.values() if workers & {agent["id"], agent.get("parentId")}]
        if any(cost.get("hasUnknownPrice") for cost in costs):
            return ""
        dollars = sum(cost["usd"] for cost in costs)
        if dollars < 0.005:
            return "under $0.01"
        return f"about ${dollars:,.2f}"
