import json

import pytest

import bridge
from beeteam.catalog.skills import all_excerpts
from beeteam.store import config


def stored(desk, *keys):
    teams = json.loads((desk.project / ".bee/config.json").read_text())["agent_teams"]
    return tuple(teams.get(key) for key in keys)


def skills(desk):
    return stored(desk, "skill_injection", "skill_bridge_method")


def test_update_resets_the_probe_and_creates_no_block(desk):
    assert "enabled (Claude Code 2.1.358)" in desk.cli("update").out
    assert skills(desk) == ("untested", "auto")
    assert not (desk.project / "CLAUDE.md").exists()


def test_the_method_none_is_the_users_choice_and_stays(desk):
    config.update(desk.project, skill_bridge_method="none")
    desk.cli("update")
    assert skills(desk) == ("untested", "none")


def test_disable_only_declines_and_update_enables_again(desk):
    desk.cli("update", "--disable")
    assert stored(desk, "status", "declined_at_cc_version") == ("declined", "2.1.358")
    assert skills(desk) == ("broken", "inline")
    desk.cli("update")
    assert stored(desk, "status", "declined_at_cc_version") == ("enabled", None)


@pytest.mark.parametrize(("version", "status"), [("2-1-31", "unavailable"), ("2-1-32", "enabled")])
def test_the_clients_version_decides_the_status(desk, monkeypatch, version, status):
    monkeypatch.setenv("AI_AGENT", f"claude-code_{version}_agent")
    assert f"Teams are {status}" in desk.cli("update").out
    assert stored(desk, "status") == (status,)


@pytest.mark.parametrize(("entrypoint", "state"), [("cli", "current"), ("sdk-cli", "stale")])
def test_a_stale_block_is_refreshed_unless_the_session_is_headless(desk, monkeypatch, entrypoint, state):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", entrypoint)
    bridge.write(desk.project, "Old rules.")
    desk.cli("update")
    assert bridge.status(desk.project, all_excerpts()) == state
    assert skills(desk) == ("untested", "claude-md")


def test_a_block_that_no_longer_fits_switches_to_inline(desk):
    (desk.project / "CLAUDE.md").write_text("line\n" * 1970)
    bridge.write(desk.project, "Old rules.")
    config.update(desk.project, skill_injection="verified-via-claude-md", skill_bridge_method="claude-md")
    assert "inline" in desk.cli("update").out
    assert skills(desk) == ("broken", "inline")


def test_a_broken_config_is_refused_and_nothing_is_written(desk):
    bridge.write(desk.project, "Old rules.")
    (desk.project / ".bee/config.json").write_text("{broken")
    done = desk.cli("update")
    assert done.code == 1 and "config.json" in done.err
    assert (desk.project / ".bee/config.json").read_text() == "{broken"
    assert bridge.status(desk.project, all_excerpts()) == "stale"
