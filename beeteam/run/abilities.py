"""What each driver can do. The engine asks this table, and never what a driver is called."""

from __future__ import annotations

from typing import NamedTuple


class Abilities(NamedTuple):
    """What a driver can do, beyond starting workers and passing on their handoffs."""

    works_through_lead: bool = False  # The session's own model carries out the effects, and the run pays for it.
    sees_tool_calls: bool = False  # It knows what workers ran, so a finding may cite the output of a command.
    has_handoff_tool: bool = False  # Workers hand off with a tool call, and not with a block of text.
    starts_subagents_in_copies: bool = False  # A subagent's shell stays in its copy.
    asks_client_for_permission: bool = False  # The client decides whether a model's command may run.
    enters_sandbox: bool = False  # The engine's own commands can run in the client's sandbox.


BY_DRIVER = {
    "module": Abilities(
        sees_tool_calls=True,
        has_handoff_tool=True,
        starts_subagents_in_copies=True,
        asks_client_for_permission=True,
        enters_sandbox=True,
    ),
    "lead": Abilities(works_through_lead=True, sees_tool_calls=True),
    "hand": Abilities(),
}
