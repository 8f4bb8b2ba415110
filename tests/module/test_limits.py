"""The client's limit on agents, and a role's color, with the module played by hand."""

from lab import bills
from writers import write

ROLE = "---\nname: scout\ndescription: Looks.\ntools: Read\ncolor: Pink\n---\nLook."
TEAM = "---\nname: one\ndescription: One.\nroles: [scout]\nsteps: [{id: look, role: scout}]\n---\n"


def add_team(desk):
    write(desk, ".claude/agents/scout.md", ROLE)
    write(desk, ".bee/teams/one/team.md", TEAM)


def test_a_spawn_for_which_the_client_has_no_room_is_tried_until_it_has(desk, module):
    add_team(desk)
    refusals = [{"deny": "team: 2 spawns are running at once"}] * 2
    relay = module("/team:run one look", spawn=lambda order: refusals.pop() if refusals else relay.started(order))
    relay.hand_off("bee-scout", bills.handoff())
    relay.wait(lambda: relay.has_ended)
    assert desk.status()["result"] == "success"


def test_a_running_step_has_its_roles_color_in_the_pane(desk, module):
    add_team(desk)
    relay = module("/team:run one look")
    relay.next("spawn")
    relay.wait(lambda: relay.next("view")["view"]["rows"][0]["color"] == "#ff87af")
