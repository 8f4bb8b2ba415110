"""/team:health: what is in place, what is wrong, and the remedy for each problem."""

from __future__ import annotations

import json
from pathlib import Path

import bridge
from beeteam.catalog.skills import all_excerpts
from beeteam.claude import client
from beeteam.health import client_exam, link, orphans, permission_hints
from beeteam.health.exam import Exam
from beeteam.store import config, metrics
from beeteam.text import count


def diagnose(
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
    exam = Exam(root, session)
    if link:
        _link(exam)
    if reset_team_bridge:
        _reset_bridge(exam)
    client_exam.versions(exam, in_session=prompt_hook_fired is not None)
    client_exam.hooks(exam, prompt_hook_fired)
    client_exam.commands(exam)
    client_exam.hook_crashes(exam)
    _config(exam)
    client_exam.driver(exam, in_session=prompt_hook_fired is not None)
    _bridge(exam)
    _metrics(exam)
    _orphans(exam, remove=remove_orphans)
    _permission_hints(exam)
    _launcher(exam)
    shown = exam.json() if as_json else exam.text()
    return shown, not exam.problems


def _link(exam: Exam) -> None:
    path = link.link_path()
    with exam.attempt("link", f"Move {path} away, then run: {exam.command('health --link')}"):
        link.link()
        exam.done.append(f"Linked {path} to {link.LAUNCHER}.")


def _reset_bridge(exam: Exam) -> None:
    with exam.attempt("bridge"):
        if bridge.remove(exam.root):
            exam.done.append("Removed the skills block from CLAUDE.md.")
        else:
            exam.done.append("CLAUDE.md has no skills block.")
        with exam.attempt("config"):
            config.update(exam.root, skill_injection="untested", skill_bridge_method="auto")
            exam.done.append("The next team run probes the skills again.")


def _config(exam: Exam) -> None:
    with exam.attempt("config"):
        loaded = config.load(exam.root)
        teams = loaded.teams
        exam.facts["config"] = {**teams.model_dump(exclude={"metrics"}), "ceiling": loaded.ceiling}
        skills = f"Skills: {teams.skill_injection}, method {teams.skill_bridge_method}"
        if teams.skill_bridge_method == "inline":
            skills += " (briefs carry them, and the team works)"
        exam.lines += [
            f"Config: {teams.status}, {teams.max_team_size} workers at once, ceiling {loaded.ceiling:,} tokens",
            skills,
        ]
        for warning in loaded.warnings:
            exam.problem("config", warning, f"Edit {exam.root / '.bee' / 'config.json'}")
        if teams.status != "enabled" and not exam.client.before(client.FIRST_WITH_TEAMS):
            exam.problem("status", f"The config says that teams are {teams.status}.", f"Run: {exam.command('update')}")


def _bridge(exam: Exam) -> None:
    with exam.attempt("bridge"):
        state = exam.facts["bridge"] = bridge.status(exam.root, all_excerpts())
        exam.lines.append(f"Skills block in CLAUDE.md: {state}")
        remedy = f"Run: {exam.command('update')}"
        if state == "stale":
            exam.problem("bridge", "The skills block in CLAUDE.md is stale.", remedy)
        elif state == "absent" and (exam.facts["config"] or {}).get("skill_injection") == "verified-via-claude-md":
            exam.problem("bridge", "The config counts on a skills block that CLAUDE.md no longer has.", remedy)
        hidden = bridge.hidden(exam.root)
        if hidden:
            message = f"The CLAUDE.md that bee-team made keeps Claude Code from reading {', '.join(map(str, hidden))}."
            exam.problem("bridge", message, f"Run: {exam.command('health --reset-team-bridge')}")


def _metrics(exam: Exam) -> None:
    with exam.attempt("metrics"):
        entries, torn = metrics.read(exam.root)
        totals = metrics.totals(entries)
        exam.facts["metrics"] = {**totals, "torn_lines": torn}
        line = (
            f"Team runs: {totals['team_runs']}, {totals['team_runs_succeeded']} succeeded, "
            f"{totals['team_token_cost_total']:,} tokens estimated"
        )
        if torn:
            line += f"; {count(torn, 'torn line')} skipped"
        exam.lines.append(line)
        if (entries or torn) and exam.facts["config"]:
            config.update(exam.root, metrics=totals)


def _orphans(exam: Exam, *, remove: bool) -> None:
    with exam.attempt("orphans"):
        if remove:
            for orphan in orphans.find(exam.root, exam.session):
                _remove_orphan(exam, orphan)
        left = orphans.find(exam.root, exam.session)
        exam.facts["orphans"] = [
            {"kind": orphan.kind, "name": orphan.path.name, "path": str(orphan.path)} for orphan in left
        ]
        exam.lines.append(f"Orphans: {len(left) or 'none'}")
        if left:
            names = ", ".join(map(_orphan_name, left))
            remedy = f"Run: {exam.command('health --remove-orphans')}"
            exam.problem("orphans", f"Untouched for over an hour: {names}", remedy)


def _remove_orphan(exam: Exam, orphan: orphans.Orphan) -> None:
    with exam.attempt("orphans"):
        if not orphans.remove(exam.root, orphan, exam.session):
            return
        if orphan.kind == "run":
            exam.done.append(f"Closed {orphan.path.name}. Report: {orphan.path / 'report.md'}")
        else:
            exam.done.append(f"Removed {orphan.path}")


def _orphan_name(orphan: orphans.Orphan) -> str:
    if orphan.kind == "run":
        return f"run {orphan.path.name}"
    return f"team folder {orphan.path}"


def _permission_hints(exam: Exam) -> None:
    with exam.attempt("permissions"):
        rules = exam.facts["allow_rules"] = permission_hints.suggest(exam.root)
        if rules:
            exam.notes.append(
                "Workers waited for permission. If you trust these calls, add them to permissions.allow in "
                f".claude/settings.local.json: {json.dumps(rules, ensure_ascii=False)}"
            )


def _launcher(exam: Exam) -> None:
    exam.facts["launcher"] = {"path": str(link.LAUNCHER), "linked": link.is_linked()}
    if link.is_outdated():
        exam.notes.append(f"{link.link_path()} leads to another copy of bee-team. Run: {exam.command('health --link')}")
    elif not link.is_linked():
        exam.notes.append(
            f"To call bee-team from your shell, link it into ~/.local/bin: {exam.command('health --link')}"
        )
    elif not link.is_on_path():
        exam.notes.append(
            '~/.local/bin is not on PATH. Add to your shell profile: export PATH="$HOME/.local/bin:$PATH"'
        )
