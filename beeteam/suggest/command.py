"""/team:suggest: shows the proposals, asks about them, and acts on the answers."""

from __future__ import annotations

import dataclasses
import json
import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from beeteam.claude import client, sessions
from beeteam.claude.lead.actions import Action, call, say
from beeteam.errors import Refusal
from beeteam.guard.event import HookEvent, Reply, specific
from beeteam.health import link
from beeteam.repo import project
from beeteam.store import files
from beeteam.suggest import drafter, observing, proposals
from beeteam.suggest import sessions as observations
from beeteam.suggest.drafts import Draft, plain
from beeteam.suggest.proposals import Proposal, Survey
from beeteam.text import count, fenced, one_line

ACCEPT, DISMISS, LATER = "Accept", "Dismiss", "Later"
_OPTIONS = {ACCEPT: "Have it named and written", DISMISS: "Never offer it again", LATER: "Ask another time"}
_AT_ONCE = 4  # the client's limit
_MOST_SAID = 10  # the lead retypes each
_PREVIEW_LINES, _QUESTION_LINES = 30, 6
_USAGE = "Its options: --observe, --backfill, --json, --plain, and one of --accept ID, --dismiss ID and --forget."


@dataclasses.dataclass(frozen=True)
class Request:
    json: bool = False
    observe: bool = False
    backfill: bool = False
    forget: bool = False
    accept: str | None = None
    dismiss: str | None = None
    plain: bool = False

    @property
    def lists(self) -> bool:
        return not self.forget and self.accept is None and self.dismiss is None


def carry_out(root: Path, request: Request, progress: Callable[[int, int], None] = lambda *_: None) -> list[str]:
    """Does all but the listing, and returns what to tell the user."""
    if request.forget:
        if request.observe or request.backfill:
            raise Refusal("--forget does not go with --observe or --backfill. Forget first, then start again.")
        observations.forget(root)
        return ["Observation is off, and its sessions and your decisions are deleted. Files that you accepted stay."]
    told = []
    if request.observe:
        observations.turn_on(root)
        told.append("Observation is on: each session adds a line to .planning/patterns/sessions.jsonl as it ends.")
    if request.backfill:
        told.append(f"Recorded {count(observing.backfill(root, progress), 'past session')}.")
    if request.accept is not None:
        draft = proposals.find(root, request.accept).draft
        told.append(proposals.accept(root, request.accept, draft, None if request.plain else drafter.find_client()))
    if request.dismiss is not None:
        told.append(proposals.dismiss(root, proposals.find(root, request.dismiss).pattern.id))
    return told


def as_json(survey: Survey) -> str:
    suggestions = [
        {
            "id": proposal.pattern.id,
            **dataclasses.asdict(proposal.pattern),
            "evidence": proposal.evidence,
            "name": proposal.draft.name,
            "path": proposal.draft.path,
            "preview": proposal.draft.text,
        }
        for proposal in survey.proposals
    ]
    totals = {"sessions": survey.sessions, "skipped": survey.skipped, "observing": survey.observing}
    return json.dumps({"suggestions": suggestions, **totals}, indent=2)


def summary(survey: Survey, program: str) -> str:
    offer = count(len(survey.proposals), "proposal") if survey.proposals else "Nothing to propose"
    lines = [f"{offer} from {count(survey.sessions, 'session')}."]
    if survey.skipped:
        lines.append(f"Skipped {count(survey.skipped, 'torn or foreign line')}.")
    if not survey.proposals:
        lines.append("A skill takes 3 sessions. An agent or a team takes 5, over 7 days.")
    if not survey.observing:
        lines.append(f"Observation is off. Turn it on: {program} --observe")
    if not survey.sessions:
        lines.append(f"Read this project's past sessions: {program} --backfill")
    return "\n".join(lines)


def shown(proposal: Proposal, program: str = "") -> str:
    """With a program, it ends with the commands that decide."""
    key, draft = proposal.pattern.id, proposal.draft
    preview = _start(draft.text.splitlines(), _PREVIEW_LINES, 200)
    lines = [f"{draft.kind.capitalize()} {draft.name} ({key})", proposal.evidence, f"Plain draft, {draft.path}:"]
    commands = [f"{ACCEPT}: {program} --accept {key}", f"{DISMISS}: {program} --dismiss {key}"] if program else []
    return "\n".join([*lines, fenced(preview), *commands])


def _start(lines: list[str], most: int, width: int) -> str:
    kept = [line if len(line) <= width else line[: width - 1] + "…" for line in lines[:most]]
    return "\n".join([*kept, f"… and {count(len(lines) - most, 'more line')}"] if len(lines) > most else kept)


def command(root: Path, typed: HookEvent) -> list[Action]:
    request = _parse(typed.text("command_args"))
    told = carry_out(root, request)
    if request.json:
        return [*map(say, told), say(fenced(as_json(proposals.survey(root)), "json"))]
    if not request.lists:
        return [say(text) for text in told]
    survey = proposals.survey(root)
    can_ask = not client.detect().headless and not project.is_autonomous(root)
    asked = survey.proposals[:_AT_ONCE] if can_ask else []
    program = "/team:suggest" if can_ask else f"{link.command()} suggest"
    told.append(summary(survey, program))
    told += [shown(proposal, "" if proposal in asked else program) for proposal in survey.proposals[:_MOST_SAID]]
    if len(survey.proposals) > _MOST_SAID:
        told.append(f"For the other {len(survey.proposals) - _MOST_SAID}, see: {link.command()} suggest")
    return [say("\n\n".join(told)), *([_ask(root, typed.session, asked, request.plain)] if asked else [])]


def _parse(typed: str) -> Request:
    given: dict[str, Any] = {}
    words = iter(typed.split())
    for word in words:
        flag, _, key = word.partition("=")
        if word in ("--json", "--observe", "--backfill", "--forget", "--plain"):
            given[word[2:]] = True
        elif flag not in ("--accept", "--dismiss"):
            raise Refusal(f'"{plain(word)}" is not an option of this command. {_USAGE}')
        elif not (key := key or next(words, "")):
            raise Refusal(f"{flag} needs a proposal's id. See: /team:suggest")
        elif given.setdefault(flag[2:], key) != key:
            raise Refusal(f"{flag} takes one proposal at a time.")
    if len(given.keys() & {"accept", "dismiss", "forget"}) > 1:
        raise Refusal(f"This command takes one decision at a time. {_USAGE}")
    return Request(**given)


def _question(proposal: Proposal) -> str:
    """It stands alone, since a lead may show its text only after its calls."""
    draft = proposal.draft
    if draft.kind == "team":
        lines = [f"{member['name']}: {member['agentType']}" for member in json.loads(draft.text)["members"]]
    else:
        lines = [one_line(line) for line in draft.text.splitlines() if re.match(r"description:|tools:|[-\d.]+ ", line)]
    preview = _start(lines, _QUESTION_LINES, 120)
    return f"{proposal.evidence}\n{draft.path}\n{preview}\nCreate this {draft.kind}?"


def _ask(root: Path, session: str, offered: list[Proposal], as_drafted: bool) -> Action:
    asked = {_question(proposal): proposal for proposal in offered}
    # The draft is kept, so that a yes is to the steps that were shown, whatever has been observed since.
    kept = {text: {"id": one.pattern.id, "draft": dataclasses.asdict(one.draft)} for text, one in asked.items()}
    # The hook that gets the answers is not told which client it runs in.
    claude = None if as_drafted else drafter.find_client()
    record = {"version": 1, "root": str(root), "questions": kept, "claude": claude}
    files.write_json(sessions.file_for("suggestions", session), record)
    options = [{"label": label, "description": text} for label, text in _OPTIONS.items()]
    questions = [
        {"question": text, "header": one.draft.kind.capitalize(), "multiSelect": False, "options": options}
        for text, one in asked.items()
    ]
    return call("AskUserQuestion", questions=questions)


def take_answers(event: HookEvent) -> Reply:
    """Free text is never taken for a yes, and a question is answered once."""
    path = sessions.file_for("suggestions", event.session)
    asked = files.read_json(path) or {"questions": {}}
    answers = {text: given for text, given in event.response.mapping("answers").items() if text in asked["questions"]}
    if not answers:
        return Reply()
    answered = [(asked["questions"].pop(text), given) for text, given in answers.items()]
    if asked["questions"]:
        files.write_json(path, asked)
    else:
        os.unlink(path)
    root, claude = Path(asked["root"]), asked.get("claude")
    with ThreadPoolExecutor() as pool:  # The workers write side by side.
        acts = [pool.submit(_act, root, one["id"], Draft(**one["draft"]), given, claude) for one, given in answered]
    told = "\n".join(act.result() for act in acts)
    reply = specific(
        event, additionalContext=f"bee-team has acted on these answers, so write no file for them:\n{told}"
    )
    reply.output["systemMessage"] = told
    return reply


def _act(root: Path, key: str, draft: Draft, answer: object, claude: str | None) -> str:
    try:
        if answer == ACCEPT:
            return proposals.accept(root, key, draft, claude)
        return proposals.dismiss(root, key) if answer == DISMISS else proposals.put_off(root, key)
    except (Refusal, OSError) as error:
        return str(error)
