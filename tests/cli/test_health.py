import json
import os
import subprocess
import sys
import time

import fixing
import pytest
from desk import SESSION, actions, said, silent, specific
from lab import bills

import bridge
from beeteam.claude import client, sessions
from beeteam.engine.transaction import changing
from beeteam.guard import crashes
from beeteam.guard.event import HookEvent
from beeteam.health import client_settings, diagnosis, link, restrictions
from beeteam.run.events.workers import Seen
from beeteam.store import config, runs


@pytest.fixture(autouse=True)
def managed(tmp_path, monkeypatch):
    monkeypatch.setattr(client_settings, "MANAGED_FOLDER", tmp_path / "managed")
    return tmp_path / "managed/managed-settings.json"


def settle(path, **settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings, indent=2), encoding="utf-8-sig")
    return str(path)


def without_hooks(desk):
    return problems(
        json.loads(diagnosis.diagnose(desk.project, session=SESSION, prompt_hook_fired=False, as_json=True)[0])
    )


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
    text, ok = diagnosis.diagnose(desk.project, session=SESSION, prompt_hook_fired=True)
    assert ok and "fired in this session" in text
    assert len(text.splitlines()) <= 15


def test_silent_hooks_and_a_missing_flag_are_problems_in_a_session(desk):
    text, ok = diagnosis.diagnose(desk.project, session=SESSION, prompt_hook_fired=False)
    assert not ok
    assert "SessionStart and UserPromptExpansion did not fire" in text
    assert f"{client.TEAMS_FLAG}=1 claude" in text


@pytest.mark.parametrize("place", ["managed-settings.json", "managed-settings.d/10-hooks.json"])
def test_a_policy_against_hooks_is_named_with_its_file_and_sends_the_user_to_the_administrator(desk, managed, place):
    path = settle(managed.parent / place, allowManagedHooksOnly=True)
    for told in (without_hooks(desk)["hooks"], problems(examine(desk))["hooks"]):
        assert f"allowManagedHooksOnly is set in {path}" in told and "administrator" in told
        assert "disableAllHooks" not in told


def test_settings_that_the_client_does_not_apply_are_not_blamed(desk, managed):
    settle(managed, allowManagedHooksOnly=True, enabledPlugins={"team@bee-team": True})
    settle(desk.home / ".claude/settings.json", disableAllHooks=True)
    settle(desk.project / ".claude/settings.json", disableAllHooks=False)
    (desk.project / ".claude/settings.local.json").write_text("{broken")
    assert examine(desk)["ok"]
    managed.unlink()
    settle(desk.project / ".claude/settings.json", allowManagedHooksOnly=True, disableAllHooks=False)
    assert examine(desk)["ok"]


def test_a_bare_session_is_told_to_drop_the_option(desk, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SIMPLE", "1")
    assert "without --bare" in without_hooks(desk)["hooks"]


def test_settings_on_the_clients_command_line_count_and_its_prompt_does_not(desk, monkeypatch):
    file = settle(desk.root / "my settings.json", disableAllHooks=True)
    policy, prompt = '{"allowManagedHooksOnly": true}', 'why --settings {"disableSkillShellExecution": true}'
    words = ["--settings", file, "--managed-settings", policy, "-p", "--", prompt]
    with subprocess.Popen([sys.executable, "-c", "input()", *words], stdin=subprocess.PIPE) as session:
        monkeypatch.setenv("CLAUDE_PID", str(session.pid))
        found = examine(desk)["problems"]
        session.communicate(b"\n")
    assert [problem["message"].split()[0] for problem in found] == ["disableAllHooks", "allowManagedHooksOnly"]


def test_a_command_whose_shell_line_is_switched_off_is_explained_by_the_hook(desk):
    def typed(name):
        return restrictions.explain_skipped_command(HookEvent(desk.fields("UserPromptExpansion", command_name=name)))

    assert silent(typed("team:health"))
    path = settle(desk.project / ".claude/settings.json", disableSkillShellExecution=True)
    assert silent(typed("deploy"))
    for told in (
        said(actions(specific(typed("team:health"), "additionalContext"))),
        problems(examine(desk))["commands"],
    ):
        assert f"disableSkillShellExecution is set in {path}" in told and "Remove that setting" in told


def test_a_policy_against_modules_is_a_problem_only_if_the_config_asks_for_the_module(desk, managed):
    settle(managed, pluginConfigs={"cc-plugin-sec-default@builtin": {"options": {"allowManagedModsOnly": True}}})
    found = examine(desk)
    assert found["ok"] and found["driver"]["name"] == "lead"
    assert f"allowManagedModsOnly is set in {managed}" in found["driver"]["why"]
    config.update(desk.project, driver="module")
    assert "allowManagedModsOnly" in problems(examine(desk))["driver"]


def test_under_the_module_the_prompt_hook_is_not_missed(desk, monkeypatch):
    monkeypatch.setenv("BEE_MODULE", "1")
    monkeypatch.setenv(client.TEAMS_FLAG, "1")
    sessions.mark_started(SESSION)
    text, ok = diagnosis.diagnose(desk.project, session=SESSION, prompt_hook_fired=False)
    assert ok and "Driver: module\n" in text


def test_without_a_client_there_is_a_problem(desk, monkeypatch):
    monkeypatch.delenv("AI_AGENT")
    monkeypatch.setenv("CLAUDE_CODE_EXECPATH", str(desk.root / "no-claude"))
    assert "Claude Code was not found" in problems(examine(desk))["client"]
    assert "No problem found" not in desk.cli("health").out


def test_a_hook_that_missed_a_dependency_is_forgotten_once_that_is_installed(desk):
    try:
        import not_installed_yet  # noqa: F401
    except ImportError as error:
        crashes.record(HookEvent(desk.fields("Stop")), error)
    assert "crashes" in problems(examine(desk))
    receipt = settle(desk.data / "venv/receipt")
    os.utime(receipt, (time.time() + 1,) * 2)
    assert examine(desk)["ok"]


def test_an_agents_md_that_our_claude_md_hides_is_a_problem(desk):
    desk.cli("bridge", "write")
    (desk.project / "bills/AGENTS.md").write_text("Use whole cents.")
    assert "bills/AGENTS.md" in problems(examine(desk))["bridge"]
    assert examine(desk, "--reset-team-bridge")["ok"]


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
        ("Edit /srv/app/.bee/copies/.temp/bee-fix-1/solve/project/a.py", ["Edit(//srv/app/.bee/copies/.temp/**)"]),
        ("Write /srv/app/.bee/copies/.temp/bee-fix-1/sol…", ["Edit(//srv/app/.bee/copies/.temp/**)"]),
        ("Write /srv/*/.bee/copies/.temp/bee-fix-1/a.py", []),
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
        live.record(Seen("bee-debugger", {"awaits_permission": wait}))
    assert examine(desk)["allow_rules"] == rules


def test_a_wait_to_edit_a_copy_becomes_the_rule_for_all_copies(desk):
    fixing.start(desk)
    with changing(runs.choose(desk.project)) as live:
        live.record(Seen("bee-solver", {"awaits_permission": f"Edit {fixing.workdir(desk, 'solve')}/a.py"}))
    assert examine(desk)["allow_rules"] == [f"Edit(/{desk.project}/.bee/copies/.temp/**)"]


def test_link_replaces_a_link_of_ours_and_nothing_else(desk):
    path = link.link_path()
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    assert "link" in problems(examine(desk, "--link"))
    assert path.read_text() == "mine"
    path.unlink()
    path.symlink_to(desk.root / "older-version/bin/bee-team")
    assert "another copy" in desk.cli("health").out
    assert examine(desk, "--link")["launcher"]["linked"]
