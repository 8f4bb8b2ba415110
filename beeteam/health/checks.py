"""/team:health: what is in place, what is wrong, and the remedy for each problem."""

from __future__ import annotations

import json
import platform
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bridge
from beeteam import __version__
from beeteam.catalog.skills import all_excerpts
from beeteam.claude import client, sessions
from beeteam.errors import Refusal
from beeteam.guard import crashes
from beeteam.health import link, orphans, permission_hints
from beeteam.store import config, files, metrics
from beeteam.text import count, one_line, printable

_CRASH_DAYS = 7
_MAX_CRASHES = 5


def check(
    root: Path,
    *,
    session: str,
    prompt_hook_fired: bool | None,
    as_json: bool = False,
    remove_orphans: bool = False,
    reset_team_bridge: bool = False,
    link: bool = False,
) -> tuple[str, bool]:
    """Returns what to show, and whether there is no problem. `prompt_hook_fired` is None if that cannot be known."""
    exam = _Exam(root, session)
    if link:
        _link(exam)
    if reset_team_bridge:
        _reset_bridge(exam)
    _versions(exam)
    _hooks(exam, prompt_hook_fired)
    _crashes(exam)
    _config(exam)
    _bridge(exam)
    _metrics(exam)
    _orphans(exam, remove=remove_orphans)
    _suggestions(exam)
    return exam.json() if as_json else exam.text(), not exam.problems


class _Exam:
    """Each check adds its facts for the JSON, a line for the text, and its problems for both."""

    def __init__(self, root: Path, session: str) -> None:
        self.root, self.session = root, session
        self.client = client.detect()
        self.facts: dict[str, Any] = dict.fromkeys(("crashes", "config", "bridge", "metrics", "orphans", "allow_rules"))
        self.lines: list[str] = []
        self.done: list[str] = []
        self.notes: list[str] = []
        self.problems: list[dict[str, str]] = []

    def command(self, rest: str) -> str:
        return f"/team:{rest}" if self.session else f"{link.command()} {rest}"

    def problem(self, check: str, message: str, remedy: str) -> None:
        if not any(known["message"] == message for known in self.problems):
            self.problems.append({"check": check, "message": message, "remedy": remedy})

    @contextmanager
    def attempt(self, check: str, remedy: str = "") -> Iterator[None]:
        """A file that cannot be read or written is a problem to report, and the other checks go on."""
        try:
            yield
        except (Refusal, bridge.BridgeError, OSError) as error:
            self.problem(check, str(error), remedy or f"Correct that, then run: {self.command('health')}")

    def json(self) -> str:
        outcome = {"ok": not self.problems, "problems": self.problems, "done": self.done, "notes": self.notes}
        return json.dumps({**outcome, **self.facts}, indent=2)

    def text(self) -> str:
        verdict = count(len(self.problems), "problem") + ":" if self.problems else "No problem found."
        problems = [f"- {problem['message']}\n  {problem['remedy']}" for problem in self.problems]
        return printable("\n".join([*self.done, *self.lines, *self.notes, verdict, *problems]))


def _link(exam: _Exam) -> None:
    path = link.link_path()
    with exam.attempt("link", f"Move {path} away, then run: {exam.command('health --link')}"):
        link.link()
        exam.done.append(f"Linked {path} to {link.LAUNCHER}.")


def _reset_bridge(exam: _Exam) -> None:
    with exam.attempt("bridge"):
        removed = bridge.remove(exam.root)
        exam.done.append("Removed the skills block from CLAUDE.md." if removed else "CLAUDE.md has no skills block.")
        with exam.attempt("config"):
            config.update(exam.root, skill_injection="untested", skill_bridge_method="auto")
            exam.done.append("The next team run probes the skills again.")


def _versions(exam: _Exam) -> None:
    found, python = exam.client, platform.python_version()
    flags = {client.TEAMS_FLAG: found.teams_flag, client.TASKS_FLAG: found.tasks_flag}
    exam.facts["versions"] = {"bee_team": __version__, "claude_code": found.label or None, "python": python}
    exam.facts.update(python=sys.executable, flags=flags, headless=found.headless)
    exam.lines += [
        f"bee-team {__version__}, Claude Code {found.label or 'not found'}" + ", headless" * found.headless,
        f"Python: {python} ({sys.executable})",
        "Flags: " + ", ".join(f"{name} {'on' if on else 'off'}" for name, on in flags.items()),
    ]
    if found.before(client.FIRST_WITH_TEAMS):
        message = f"Claude Code {found.label} has no agent teams, so runs use subagents."
        exam.problem("client", message, f"Run: claude update   Then: {exam.command('update')}")
        return
    if found.before(client.FIRST_WITHOUT_TEAM_CREATE):
        exam.notes.append(
            "Before Claude Code 2.1.178, guards cannot always tell in-process workers apart, "
            "and then let their calls through. "
            "To get the guards: claude update"
        )
    if not found.teams_flag:
        # A shell does not show a flag that is set in the client's settings, and a headless session has no use for it.
        remedy = f"Start Claude Code with: {client.TEAMS_FLAG}=1 claude"
        if exam.session and not found.headless:
            exam.problem("flag", "Agent teams are off, so runs use subagents.", remedy)
        else:
            exam.notes.append(f"Without the teams flag, runs use subagents. {remedy}")


def _hooks(exam: _Exam, prompt_hook_fired: bool | None) -> None:
    fired = {
        "SessionStart": sessions.started_at(exam.session) is not None if exam.session else None,
        "UserPromptExpansion": prompt_hook_fired,
    }
    exam.facts["hooks"] = {"proved": all(fired.values()), "fired": fired}
    missing = " and ".join(name for name, seen in fired.items() if seen is False)
    # Only a slash command is told the plugin's data folder, so elsewhere a missing trace shows nothing.
    if prompt_hook_fired is None:
        if not fired["SessionStart"]:
            fired["SessionStart"] = None
        exam.lines.append("Hooks: cannot be proved from here. Type /team:health in Claude Code.")
    elif missing:
        exam.lines.append("Hooks: not working")
        remedy = "Look at /hooks, check that disableAllHooks is not set, and restart Claude Code."
        exam.problem("hooks", f"{missing} did not fire in this session.", remedy)
    else:
        exam.lines.append(f"Hooks: {' and '.join(name for name in fired if fired[name])} fired in this session")


def _crashes(exam: _Exam) -> None:
    with exam.attempt("crashes"):
        log = Path(files.data_path(crashes.LOG))
        recent = _recent_crashes(log)
        exam.facts["crashes"] = recent[-_MAX_CRASHES:]
        exam.lines.append(f"Hook crashes in the last {_CRASH_DAYS} days: {len(recent) or 'none'}")
        if recent:
            last, quoted = recent[-1], shlex.quote(str(log))
            message = f"A {last['event']} hook crashed at {last['at']}: {last['error']}"
            exam.problem("crashes", message, f"Report the traces in {log}, then clear them: rm {quoted}")


def _recent_crashes(log: Path) -> list[dict[str, str]]:
    found = []
    for line in log.read_bytes().splitlines() if log.exists() else []:
        try:
            entry = json.loads(line)
            if entry["at"] > time.time() - _CRASH_DAYS * 86400:
                at = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry["at"]))
                error = one_line(entry["trace"].strip().rpartition("\n")[2], 200)
                found.append({"at": at, "event": entry["event"], "error": error})
        except (ValueError, KeyError, TypeError):  # A torn line.
            continue
    return found


def _config(exam: _Exam) -> None:
    with exam.attempt("config"):
        loaded = config.load(exam.root)
        teams = loaded.teams
        exam.facts["config"] = {**teams.model_dump(exclude={"metrics"}), "ceiling": loaded.ceiling}
        exam.lines += [
            f"Config: {teams.status}, {teams.max_team_size} workers at once, ceiling {loaded.ceiling:,} tokens",
            f"Skills: {teams.skill_injection}, method {teams.skill_bridge_method}"
            + " (briefs carry them, and the team works)" * (teams.skill_bridge_method == "inline"),
        ]
        for warning in loaded.warnings:
            exam.problem("config", warning, f"Edit {exam.root / '.bee' / 'config.json'}")
        if teams.status != "enabled" and not exam.client.before(client.FIRST_WITH_TEAMS):
            exam.problem("status", f"The config says that teams are {teams.status}.", f"Run: {exam.command('update')}")


def _bridge(exam: _Exam) -> None:
    with exam.attempt("bridge"):
        state = exam.facts["bridge"] = bridge.status(exam.root, all_excerpts())
        exam.lines.append(f"Skills block in CLAUDE.md: {state}")
        remedy = f"Run: {exam.command('update')}"
        if state == "stale":
            exam.problem("bridge", "The skills block in CLAUDE.md is stale.", remedy)
        elif state == "absent" and (exam.facts["config"] or {}).get("skill_injection") == "verified-via-claude-md":
            exam.problem("bridge", "The config counts on a skills block that CLAUDE.md no longer has.", remedy)


def _metrics(exam: _Exam) -> None:
    with exam.attempt("metrics"):
        entries, torn = metrics.read(exam.root)
        totals = metrics.totals(entries)
        exam.facts["metrics"] = {**totals, "torn_lines": torn}
        exam.lines.append(
            f"Team runs: {totals['team_runs']}, {totals['team_runs_succeeded']} succeeded, "
            f"{totals['team_token_cost_total']:,} tokens estimated"
            + f"; {count(torn, 'torn line')} skipped"
            * bool(torn)
        )
        if (entries or torn) and exam.facts["config"]:
            config.update(exam.root, metrics=totals)


def _orphans(exam: _Exam, *, remove: bool) -> None:
    with exam.attempt("orphans"):
        left = orphans.find(exam.root, exam.session)
        for orphan in left if remove else []:
            with exam.attempt("orphans"):
                if orphans.remove(exam.root, orphan, exam.session):
                    closed = f"Closed {orphan.path.name}. Report: {orphan.path / 'report.md'}"
                    exam.done.append(closed if orphan.kind == "run" else f"Removed {orphan.path}")
        if remove:  # A run that came back to life, or one that could not be closed, is judged afresh.
            left = orphans.find(exam.root, exam.session)
        exam.facts["orphans"] = [{"kind": o.kind, "name": o.path.name, "path": str(o.path)} for o in left]
        exam.lines.append(f"Orphans: {len(left) or 'none'}")
        if left:
            names = ", ".join(f"run {o.path.name}" if o.kind == "run" else f"team folder {o.path}" for o in left)
            remedy = f"Run: {exam.command('health --remove-orphans')}"
            exam.problem("orphans", f"Untouched for over an hour: {names}", remedy)


def _suggestions(exam: _Exam) -> None:
    with exam.attempt("permissions"):
        rules = exam.facts["allow_rules"] = permission_hints.suggest(exam.root)
        if rules:
            exam.notes.append(
                "Workers waited for permission. If you trust these calls, add them to permissions.allow in "
                f".claude/settings.local.json: {json.dumps(rules, ensure_ascii=False)}"
            )
    exam.facts["launcher"] = {"path": str(link.LAUNCHER), "linked": link.is_linked()}
    if not link.is_linked():
        exam.notes.append(
            f"To call bee-team from your shell, link it into ~/.local/bin: {exam.command('health --link')}"
        )
    elif not link.is_on_path():
        exam.notes.append(
            '~/.local/bin is not on PATH. Add to your shell profile: export PATH="$HOME/.local/bin:$PATH"'
        )
