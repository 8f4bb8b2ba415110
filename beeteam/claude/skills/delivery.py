"""Makes sure that workers know the skills: teammates do not load those of their agent file."""

from __future__ import annotations

import dataclasses
import time

import bridge
from beeteam.catalog.skills import all_excerpts
from beeteam.claude import sessions
from beeteam.engine.transaction import LiveRun
from beeteam.names import PROBE_PREFIX
from beeteam.run.events.course import Configured, SessionChanged
from beeteam.run.events.user import Answered, AskLater, Say
from beeteam.run.events.workers import ProbeJudged, ProbeWanted
from beeteam.run.question import Question
from beeteam.store import config

_ADD = "Add the block"
_STAY_INLINE = "No, use inline"
_DEGRADED = "Go on degraded"
_CONSENT = Question(
    "consent",
    "CLAUDE.md",
    "Teammates did not get the skills. Add them to CLAUDE.md as a marked block? "
    "It is loaded in every session in this project, and inline works as well.",
    {_STAY_INLINE: "Each brief carries the skills. CLAUDE.md is left alone.", _ADD: "Briefs then only point to it."},
)
_WITHOUT_SKILLS = Question(
    "no_skills",
    "Skills",
    "Teammates do not get the skills, and skill_bridge_method is none. How should the run go on?",
    {_DEGRADED: "Teammates work without the skills.", "Use subagents": "Subagents load the skills themselves."},
)


def provide(live: LiveRun) -> None:
    """Chooses how the workers get the skills, or starts a probe or a question to find out. It ends the pre-flight."""
    teams = config.load(live.root).teams
    method = teams.skill_bridge_method
    tested = teams.skill_injection
    if live.run.session.backend == "subagents":
        # The module registers its own worker types, which load no skills.
        _use(live, "inline" if method == "inline" or live.run.driver == "module" else "loaded")
    elif tested == "untested":
        # In-process teammates get the lead's cached CLAUDE.md, so a probe now would fail falsely.
        is_block_unread = method == "claude-md" and _block(live) != "absent" and not _lead_has_read_block(live)
        if not is_block_unread:
            _want_probe(live)
    elif tested == "broken" and method == "none":
        live.ask(_WITHOUT_SKILLS)
    elif tested == "verified-auto" and method != "inline":
        _use(live, "loaded")
    elif tested == "verified-via-claude-md" and method != "inline" and _block(live) == "current":
        _use(live, "bridge" if _lead_has_read_block(live) else "inline")


def judge_probe(live: LiveRun) -> None:
    """Stores what the probe's answer shows, and chooses how this run's workers get the skills."""
    probe = live.run.probe
    teams = config.load(live.root).teams
    assert probe
    live.record(ProbeJudged())
    has_block = _block(live) != "absent"
    if not probe.answer:
        _say(live, f"The skill probe gave no answer, and will be tried again. {_inline_note()}")
    elif probe.answer == "right" and has_block:
        _settle(live, "verified-via-claude-md", "claude-md", "Teammates get the skills from CLAUDE.md.")
        _use(live, "bridge")
    elif probe.answer == "right":
        _settle(live, "verified-auto", "auto", "Teammates load the skills by themselves.")
        _use(live, "loaded")
    elif teams.skill_bridge_method == "none":
        config.update(live.root, skill_injection="broken")
        if live.run.settings.can_ask:
            live.ask(_WITHOUT_SKILLS)
        else:
            choose_without_skills(live, "")
    elif has_block and not (_probe_was_in_tmux(live) or _lead_has_read_block(live)):
        _settle(
            live, "untested", "claude-md", f"Teammates see CLAUDE.md's block from the next session. {_inline_note()}"
        )
    elif has_block or teams.skill_bridge_method == "inline" or teams.bridge_consent == "no":
        _go_inline(live)
    elif teams.bridge_consent == "yes":
        _write_block(live)
    elif live.run.settings.can_ask:
        _say(live, _inline_note())
        live.record(AskLater(_CONSENT))
    else:
        _go_inline(live)


def take_answer(live: LiveRun, question: Question, answer: str) -> bool:
    """Acts on the answer if the question was about the skills, and returns whether it was."""
    if question.kind not in (_CONSENT.kind, _WITHOUT_SKILLS.kind):
        return False
    live.record(Answered(question.text, answer))
    if question.kind == _CONSENT.kind:
        take_consent(live, answer)
    else:
        choose_without_skills(live, answer)
    return True


def take_consent(live: LiveRun, answer: str) -> None:
    """Stores whether the user allows the block in CLAUDE.md, and writes it if so."""
    if answer == _ADD:
        config.update(live.root, bridge_consent="yes")
        _write_block(live)
    else:
        config.update(live.root, bridge_consent="no")
        _go_inline(live)


def choose_without_skills(live: LiveRun, answer: str) -> None:
    """Goes on with teammates that lack the skills if the user chose that, and else with subagents."""
    if answer == _DEGRADED:
        _use(live, "none")
        return
    why = "teammates would lack the skills"
    session = dataclasses.replace(live.run.session, backend="subagents", named_spawns=False, makes_team=False, why=why)
    live.record(SessionChanged(session))
    provide(live)


def _write_block(live: LiveRun) -> None:
    try:
        added = f"Added {bridge.write(live.root, all_excerpts()).lines} lines to CLAUDE.md."
    except (bridge.BridgeError, OSError) as error:
        _go_inline(live, f"{error} ")
        return
    if _probe_was_in_tmux(live) and not live.run.result:
        _settle(live, "untested", "claude-md", added)
        _want_probe(live)
    else:
        _settle(live, "untested", "claude-md", f"{added} Teammates see them from the next session. {_inline_note()}")


def _want_probe(live: LiveRun) -> None:
    second = int(time.time())
    while f"{PROBE_PREFIX}{second}" in (*live.run.workers, *live.run.session.taken):
        second += 1
    live.record(ProbeWanted(f"{PROBE_PREFIX}{second}"))


def _go_inline(live: LiveRun, cause: str = "") -> None:
    _settle(
        live, "broken", "inline", f"{cause}Teammates do not load the skills, and the team still works. {_inline_note()}"
    )


def _inline_note() -> str:
    return f"Briefs carry the skills inline, {len(all_excerpts().encode()) / 1024:.1f} KB per worker."


def _settle(live: LiveRun, tested: str, method: str, line: str) -> None:
    config.update(live.root, skill_injection=tested, skill_bridge_method=method)
    _say(live, line)


def _say(live: LiveRun, line: str) -> None:
    live.record(Say(line))


def _use(live: LiveRun, skills: str) -> None:
    live.record(Configured({"skills": skills}))


def _block(live: LiveRun) -> str:
    try:
        return bridge.status(live.root, all_excerpts())
    except bridge.BridgeError:  # Writing would meet the same fault, and name it.
        return "absent"


def _lead_has_read_block(live: LiveRun) -> bool:
    started = sessions.started_at(live.run.session.id)
    return started is None or bridge.target(live.root).stat().st_mtime <= started


def _probe_was_in_tmux(live: LiveRun) -> bool:
    return bool(live.run.probe and live.run.workers[live.run.probe.name].session)
