"""What the checks before a run need from the client. Their decisions are in tests/hooks and tests/claude."""

from lab.bills import SYMPTOM

SHORT = f"/team:debug {SYMPTOM} --without review-security,consolidate"


def test_health_works_when_the_hooks_do_not(make_team):
    team = make_team("headless", settings={"disableAllHooks": True})
    team.type(SHORT)
    assert "hooks did not fire" in team.printed
    team.type("/team:health")
    assert "disableAllHooks" in team.printed


def test_the_client_tells_that_permissions_are_bypassed(make_team):
    team = make_team("headless", mode="bypassPermissions", env={"IS_SANDBOX": "1"})
    team.type(SHORT)
    assert "block_if_dangerous_perms" in team.printed
    assert team.script.workers == []
