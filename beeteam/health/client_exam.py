"""Examines Claude Code: its version, its flags, and whether it lets the plugin's parts run."""

from __future__ import annotations

import json
import os
import platform
import shlex
import sys
import time
from pathlib import Path

from beeteam import __version__
from beeteam.claude import client, sessions
from beeteam.guard import crashes
from beeteam.health import restrictions
from beeteam.health.exam import Exam
from beeteam.store import files
from beeteam.text import one_line

_CRASH_DAYS = 7
_MAX_CRASHES = 5
_UNKNOWN_CAUSE = restrictions.Restriction(
    "No setting that bee-team can read explains it.",
    "Restart Claude Code if the plugin is new to this session. Else look for a policy in /hooks and /status.",
)


def versions(exam: Exam, *, in_session: bool) -> None:
    """Adds the versions and the flags, and what is wrong if the client is missing, old or has teams off."""
    detected = exam.client
    python = platform.python_version()
    flags = {client.TEAMS_FLAG: detected.teams_flag, client.TASKS_FLAG: detected.tasks_flag}
    exam.facts["versions"] = {"bee_team": __version__, "claude_code": detected.label or None, "python": python}
    exam.facts.update(python=sys.executable, flags=flags, headless=detected.headless)
    heading = f"bee-team {__version__}, Claude Code {detected.label or 'not found'}"
    if detected.headless:
        heading += ", headless"
    exam.lines += [
        heading,
        f"Python: {python} ({sys.executable})",
        "Flags: " + ", ".join(f"{name} {'on' if on else 'off'}" for name, on in flags.items()),
    ]
    if not detected.version and not in_session:
        remedy = "Install it (npm install -g @anthropic-ai/claude-code), and check that claude --version works here."
        exam.problem("client", "Claude Code was not found, so no worker can be started.", remedy)
        return
    if detected.before(client.FIRST_WITH_TEAMS):
        message = f"Claude Code {detected.label} has no agent teams, so runs use subagents."
        exam.problem("client", message, f"Run: claude update   Then: {exam.command('update')}")
        return
    if detected.before(client.FIRST_WITHOUT_TEAM_CREATE):
        exam.notes.append(
            "Before Claude Code 2.1.178, guards cannot always tell in-process workers apart, "
            "and then let their calls through. "
            "To get the guards: claude update"
        )
    if not detected.teams_flag:
        # A shell does not show a flag that is set in the client's settings, and a headless session has no use for it.
        remedy = f"Start Claude Code with: {client.TEAMS_FLAG}=1 claude"
        if exam.session and not detected.headless:
            exam.problem("flag", "Agent teams are off, so runs use subagents.", remedy)
        else:
            exam.notes.append(f"Without the teams flag, runs use subagents. {remedy}")


def hooks(exam: Exam, prompt_hook_fired: bool | None) -> None:
    """Adds which hooks fired in this session, and the settings that may have kept the others from it."""
    fired = {"SessionStart": None, "UserPromptExpansion": prompt_hook_fired}
    if exam.session:
        fired["SessionStart"] = sessions.started_at(exam.session) is not None
    if client.driver_choice("auto")[0] == "module":  # It answers the command before that hook would fire.
        del fired["UserPromptExpansion"]
    exam.facts["hooks"] = {"proved": all(fired.values()), "fired": fired}
    missing = " and ".join(name for name, seen in fired.items() if seen is False)
    known = restrictions.on_hooks(exam.settings)
    # Only a slash command is told the plugin's data folder, so elsewhere a missing trace shows nothing.
    if prompt_hook_fired is None:
        if not fired["SessionStart"]:
            fired["SessionStart"] = None
        exam.lines.append("Hooks: cannot be proved from here. Type /team:health in Claude Code.")
        for restriction in known:
            exam.problem("hooks", *restriction)
    elif missing:
        exam.lines.append("Hooks: not working")
        for cause, remedy in known or [_UNKNOWN_CAUSE]:
            exam.problem("hooks", f"{missing} did not fire in this session. {cause}", remedy)
    else:
        exam.lines.append(f"Hooks: {' and '.join(name for name in fired if fired[name])} fired in this session")


def commands(exam: Exam) -> None:
    """Adds a problem if a setting keeps the shell lines of the slash commands from running."""
    restriction = restrictions.on_shell_lines(exam.settings)
    if restriction:
        exam.problem("commands", *restriction)


def driver(exam: Exam, *, in_session: bool) -> None:
    """Adds which driver a run would get, and why."""
    configured = (exam.facts["config"] or {}).get("driver", "auto")
    name, why = client.driver_choice(configured, in_command=in_session)
    policy = restrictions.on_modules(exam.settings)
    if policy and configured != "lead" and not (in_session and name == "module"):
        name = "lead"
        why = " ".join(policy)
    elif name == "lead" and configured != "lead" and restrictions.on_hooks(exam.settings):
        why = "What switches the hooks off also keeps the hooks module from loading."
    exam.facts["driver"] = {"name": name, "why": why}
    line = f"Driver: {name}"
    if why:
        line += f". {why}"
    elif not in_session:
        line += ", if the client loads it"
    exam.lines.append(line)
    if configured == "module" and name != "module":
        remedy = 'Set agent_teams.driver to "auto" in .bee/config.json.'
        exam.problem("driver", f"The config asks for the module driver. {why}", remedy)


def hook_crashes(exam: Exam) -> None:
    """Adds the recent crashes of hooks, and a problem that quotes the last one."""
    with exam.attempt("crashes"):
        log = Path(files.data_path(crashes.LOG))
        recent = _recent_crashes(log)
        exam.facts["crashes"] = recent[-_MAX_CRASHES:]
        exam.lines.append(f"Hook crashes in the last {_CRASH_DAYS} days: {len(recent) or 'none'}")
        if recent:
            last = recent[-1]
            quoted = shlex.quote(str(log))
            message = f"A {last['event']} hook crashed at {last['at']}: {last['error']}"
            exam.problem("crashes", message, f"Report the traces in {log}, then clear them: rm {quoted}")


def _recent_crashes(log: Path) -> list[dict[str, str]]:
    """Returns the recent crashes, except those over a missing dependency that has been installed since."""
    if not log.exists():
        return []
    receipt = files.data_path("venv", "receipt")
    installed = os.path.getmtime(receipt) if os.path.exists(receipt) else 0
    recent = []
    for line in log.read_bytes().splitlines():
        try:
            entry = json.loads(line)
            if entry["at"] > time.time() - _CRASH_DAYS * 86400:
                at = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry["at"]))
                error = one_line(entry["trace"].strip().rpartition("\n")[2], 200)
                if entry["at"] > installed or not error.startswith("ModuleNotFoundError"):
                    recent.append({"at": at, "event": entry["event"], "error": error})
        except (ValueError, KeyError, TypeError):  # A torn line.
            continue
    return recent
