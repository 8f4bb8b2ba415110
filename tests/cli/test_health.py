import json
import os
import time

import pytest
from desk import SESSION
from lab import bills

import bridge
from beeteam.claude import client, sessions
from beeteam.engine.transaction import changing
from beeteam.guard import crashes
from beeteam.guard.event import HookEvent
from beeteam.health import checks, link
from beeteam.store import config, runs


def examine(desk, *flags):
    done = desk.cli("health", "--json", *flags)
    assert done.code == 0, done.err
    return json.loads(done.out)


def problems(found):
    return {problem["check"]: f"{problem['message']} {problem['remedy']}" for problem in found["problems"]}


def age(*folders):
    then = time.time() - 7200
    for folder in folders:
        for path in [folder, *folder.rglob("*")]:
            os.utime(path, (then, then), follow_symlinks=False)


def team_folder(desk, name):
    folder = desk.home / ".claude/teams" / name
    folder.mkdir(parents=True)
    (folder / "config.json").write_text("{}")
    age(folder)
    return folder


def test_a_healthy_session_gets_a_short_answer(desk, monkeypatch):
    monkeypatch.setenv(client.TEAMS_FLAG, "1")
    sessions.mark_started(SESSION)
    text, ok = checks.check(desk.project, session=SESSION, prompt_hook_fired=True)
    assert ok and "fired in this session" in text
    assert len(text.splitlines()) <= 15


def test_silent_hooks_and_a_missing_flag_are_problems_in_a_session(desk):
    text, ok = checks.check(desk.project, session=SESSION, prompt_hook_fired=False)
    assert not ok
    assert "SessionStart and UserPromptExpansion did not fire" in text
    assert f"{client.TEAMS_FLAG}=1 claude" in text


def test_hooks_cannot_be_proved_from_a_shell(desk):
    assert "cannot be proved from here" in desk.cli("health").out
    assert examine(desk)["hooks"]["proved"] is False


def test_the_old_clients_limit_is_told(desk, monkeypatch):
    monkeypatch.setenv("AI_AGENT", "claude-code_2-1-177_agent")
    assert "let their calls through" in desk.cli("health").out


def test_a_crashed_hook_is_shown(desk):
    try:
        raise ValueError("out of honey")
    except ValueError as error:
        crashes.record(HookEvent(desk.fields("Stop")), error)
    assert "ValueError: out of honey" in problems(examine(desk))["crashes"]


def test_broken_files_are_reported_and_left_alone(desk):
    (desk.project / ".bee/config.json").write_text("{broken")
    (desk.project / "CLAUDE.md").write_bytes(b"\xff\xfe")
    assert set(problems(examine(desk, "--reset-team-bridge"))) == {"config", "bridge"}
    assert (desk.project / ".bee/config.json").read_text() == "{broken"


def test_a_stale_block_is_named_and_can_be_reset(desk):
    bridge.write(desk.project, "Old rules.")
    assert f"{link.command()} update" in problems(examine(desk))["bridge"]
    found = examine(desk, "--reset-team-bridge")
    assert found["ok"] and found["bridge"] == "absent"
    assert (found["config"]["skill_injection"], found["config"]["skill_bridge_method"]) == ("untested", "auto")


def test_the_log_is_folded_once_however_often_health_runs(desk):
    line = "2026-04-25T10:00:00Z | command=debug | team_size=3 | result=success | tokens_estimated=240000 | extra="
    (desk.project / ".bee/team-metrics.log").write_text(f"{line}\n{line[:40]}\n{line}\n")
    examine(desk)
    assert examine(desk)["metrics"]["torn_lines"] == 1
    folded = config.load(desk.project).teams.metrics
    assert (folded.team_runs, folded.team_token_cost_total) == (2, 480000)


def test_without_a_log_health_writes_nothing(desk):
    (desk.project / ".bee/config.json").unlink()
    assert examine(desk)["ok"]
    assert not list((desk.project / ".bee").iterdir())


def test_only_old_team_folders_of_ours_are_removed_and_only_when_asked(desk):
    old, busy, foreign = (team_folder(desk, name) for name in ("bee-old", "bee-busy", "other"))
    (busy / "config.json").touch()
    linked = old.with_name("bee-linked")
    linked.symlink_to(foreign)
    os.utime(linked, (1, 1), follow_symlinks=False)
    assert [orphan["name"] for orphan in examine(desk)["orphans"]] == ["bee-linked", "bee-old"]
    assert old.exists()
    assert examine(desk, "--remove-orphans")["ok"]
    assert sorted(old.parent.iterdir()) == [busy, foreign]
    assert (foreign / "config.json").exists()


def test_an_orphan_run_is_closed_with_a_partial_report(desk):
    desk.start()
    age(desk.folder())
    assert desk.status()["run"] in problems(examine(desk))["orphans"]
    assert examine(desk, "--remove-orphans")["ok"]
    assert desk.status()["state"] == "cancelled"
    assert desk.report() and not runs.open_runs(desk.project)


def test_a_run_whose_lead_is_alive_is_no_orphan_and_nor_is_its_team(desk, monkeypatch):
    desk.type(f"/team:debug {bills.SYMPTOM}")
    team_folder(desk, desk.status()["run"])
    age(desk.folder())
    assert len(examine(desk)["orphans"]) == 2
    with monkeypatch.context() as inside:
        inside.setenv("CLAUDE_CODE_SESSION_ID", SESSION)
        assert not examine(desk)["orphans"]
    desk.transcript("lead", ("user", "Still here."))
    assert not examine(desk)["orphans"]


@pytest.mark.parametrize(
    ("wait", "rules"),
    [
        ("Bash npm test", ["Bash(npm test)"]),
        ("Bash cd web && npm test", ["Bash(npm test)"]),
        ("Write /srv/app/notes.md", ["Edit(//srv/app/notes.md)"]),
        ("Bash git status", []),
        ("Bash rm build/*", []),
        ("Bash", []),
    ],
)
def test_waits_become_rules_that_allow_no_more_than_was_asked(desk, wait, rules):
    (desk.project / ".claude").mkdir(exist_ok=True)
    (desk.project / ".claude/settings.json").write_text('{"permissions": {"allow": ["Bash(git status)"]}}')
    desk.start()
    with changing(runs.choose(desk.project)) as live:
        live.record("seen", worker="bee-debugger", facts={"awaits_permission": wait})
    assert examine(desk)["allow_rules"] == rules


def test_link_replaces_a_link_of_ours_and_nothing_else(desk):
    path = link.link_path()
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    assert "link" in problems(examine(desk, "--link"))
    assert path.read_text() == "mine"
    path.unlink()
    path.symlink_to(desk.root / "older-version/bin/bee-team")
    assert examine(desk, "--link")["launcher"]["linked"]
