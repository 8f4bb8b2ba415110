"""`bee-team run`, with a client that leaves a run as the module would."""

import sys

from lab.client import CHECKOUT

CLIENT = """#!{python}
import sys
sys.path.insert(0, {checkout!r})
from beeteam.claude.slash import dispatch
from beeteam.engine.transaction import changing
from beeteam.guard.event import HookEvent
from beeteam.run.events.course import BackedOff, Paused

typed = dict(session_id=sys.argv[3], cwd=".", pid=1, driver="module", command_args=sys.stdin.read().partition(" ")[2])
with changing(dispatch.serve("run", HookEvent(typed)).folder) as live:
    live.record(BackedOff(0))
    live.record(Paused("The provider turns requests away"))
sys.exit(3)
"""


def test_a_run_that_a_rate_limit_paused_gives_a_partial_report_and_stays_open(desk):
    client = desk.root / "claude"
    client.write_text(CLIENT.format(python=sys.executable, checkout=str(CHECKOUT)))
    client.chmod(0o755)
    done = desk.cli("run", "debug", "a cent is lost", "--claude", str(client))
    assert done.code == 3 and f"/team:resume {desk.folder().name}" in done.err
    assert "incomplete" in done.out and "exited with" not in done.err
    assert desk.status()["state"] == "paused" and desk.marker()
