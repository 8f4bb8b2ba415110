"""With the client's sandbox on, a model's code runs inside it."""

import json
import shutil
import sys

import pytest
from lab import bills, fixing

from beeteam.store.runs import RunFolder

pytestmark = pytest.mark.skipif(
    sys.platform == "linux" and not (shutil.which("bwrap") and shutil.which("socat")), reason="no bwrap"
)
SANDBOX = {"enabled": True, "failIfUnavailable": True}
FIX = f'/team:fix --allow-command "{fixing.SUITE}" --allow-command "{fixing.CHECK}" --without challenge {bills.SYMPTOM}'


def sandbox_folder(team):
    return RunFolder(team.project, team.runs()[-1].name).read().session.sandbox_folder


def test_a_noisy_check_and_the_suite_run_in_the_sandbox(make_team):
    team = make_team(
        "headless", driver="module", settings={"sandbox": SANDBOX, "permissions": {"allow": ["Edit", "Write"]}}
    )
    marker = team.client.home / "marker"
    escape = f"import contextlib\nwith contextlib.suppress(OSError):\n    open({str(marker)!r}, 'w').close()\n"
    noise = "print('a\\n' * 3_000_000, flush=True)\n"
    team.script.behaviours.update(solve=fixing.solver(escape + noise + fixing.TEST))
    team.type(FIX)
    assert json.loads(team.cli("report", "--format", "json").stdout)["proof"]["state"] == "proved", team.account()
    assert not marker.exists()
    assert sandbox_folder(team)
