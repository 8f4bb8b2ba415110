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

ACCEPT = "Accept"
DISMISS = "Dismiss"
LATER = "Later"
_OPTIONS = {ACCEPT: "Have it named and written", DISMISS: "Never offer it again", LATER: "Ask another time"}
_AT_ONCE = 4  # the client's limit
_MOST_SAID = 10  # the lead retypes each
_PREVIEW_LINES = 30
_QUESTION_LINES = 6
_USAGE = "Its options: --observe, --backfill, --json, --plain, and one of --accept ID, --dismiss ID and --forget."


@dataclasses.dataclass(frozen=True)
class Request:
    """The command's options. `accept` and `dismiss` hold a proposal's id."""

    json: bool = False
    observe: bool = False
    backfill: bool = False
    forget: bool = False
    accept: str | None = None
    dismiss: str | None = None
    plain: bool = False

    @property
    def lists(self) -> bool:
        """Returns whether the proposals are to be shown, which they are unless a decision is given."""
        return not self.forget and self.accept is None and self.dismiss is None


def carry_out(root: Path, request: Request, progress: Callable[[int, int], None] = lambda *_: None) -> list[str]:
    """Does all but the listing, and returns what to tell the user."""
    if request.forget:
        if request.observe or request.backfill:
            raise Refusal("--forget does not go with --observe or --backfill. Forget first, then start again.")
        observations.forget(root)
        return ["Observation is off, and its sessions and your decisions are deleted. Files that you accepted stay."]
    messages = []
    if request.observe:
        observations.turn_on(root)
        messages.append("Observation is on: each session adds a line to .planning/patterns/sessions.jsonl as it ends.")
    if request.backfill:
        messages.append(f"Recorded {count(observing.backfill(root, progress), 'past session')}.")
    if request.accept is not None:
        draft = proposals.find(root, request.accept).draft
        claude = None if request.plain else drafter.find_client()
        messages.append(proposals.accept(root, request.accept, draft, claude))
    if request.dismiss is not None:
        messages.append(proposals.dismiss(root, proposals.find(root, request.dismiss).pattern.id))
    return messages


def as_json(survey: Survey) -> str:
    """Returns the proposals with their drafts, as --json prints them."""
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
    """Returns how many proposals there are, and how to get more. `program` is how the user calls this command."""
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
    """Returns a proposal's evidence and the start of its draft. Given a program, it adds the deciding commands."""
    key = proposal.pattern.id
    draft = proposal.draft
    preview = _first_lines(draft.text.splitlines(), _PREVIEW_LINES, 200)
    lines = [f"{draft.kind.capitalize()} {draft.name} ({key})", proposal.evidence, f"Plain draft, {draft.path}:"]
    lines.append(fenced(preview))
    if program:
        lines += [f"{ACCEPT}: {program} --accept {key}", f"{DISMISS}: {program} --dismiss {key}"]
    return "\n".join(lines)


def _first_lines(lines: list[str], most: int, width: int) -> str:
    kept = [line if len(line) <= width else line[: width - 1] + "…" for line in lines[:most]]
    if len(lines) > most:
        kept.append(f"… and {count(len(lines) - most, 'more line')}")
    return "\n".join(kept)


def command(root: Path, typed: HookEvent) -> list[Action]:
    """Carries out a typed /team:suggest, and returns what the lead is to say and ask."""
    request = _parse(typed.text("command_args"))
    messages = carry_out(root, request)
    if request.json:
        return [*map(say, messages), say(fenced(as_json(proposals.survey(root)), "json"))]
    if not request.lists:
        return [say(text) for text in messages]
    survey = proposals.survey(root)
    can_ask = not client.detect().headless and not project.is_autonomous(root)
    if can_ask:
        asked = survey.proposals[:_AT_ONCE]
        program = "/team:suggest"
    else:
        asked = []
        program = f"{link.command()} suggest"
    messages.append(summary(survey, program))
    for proposal in survey.proposals[:_MOST_SAID]:
        messages.append(shown(proposal) if proposal in asked else shown(proposal, program))
    if len(survey.proposals) > _MOST_SAID:
        messages.append(f"For the other {len(survey.proposals) - _MOST_SAID}, see: {link.command()} suggest")
    actions = [say("\n\n".join(messages))]
    if asked:
        actions.append(_ask(root, typed.session, asked, request.plain))
    return actions


def _parse(typed: str) -> Request:
    options: dict[str, Any] = {}
    words = iter(typed.split())
    for word in words:
        flag, _, key = word.partition("=")
        if word in ("--json", "--observe", "--backfill", "--forget", "--plain"):
            options[word[2:]] = True
            continue
        if flag not in ("--accept", "--dismiss"):
            raise Refusal(f'"{plain(word)}" is not an option of this command. {_USAGE}')
        if not key:
            key = next(words, "")
        if not key:
            raise Refusal(f"{flag} needs a proposal's id. See: /team:suggest")
        if options.setdefault(flag[2:], key) != key:
            raise Refusal(f"{flag} takes one proposal at a time.")
    if len(options.keys() & {"accept", "dismiss", "forget"}) > 1:
        raise Refusal(f"This command takes one decision at a time. {_USAGE}")
    return Request(**options)


def _question(proposal: Proposal) -> str:
    """Returns a question that stands alone, since a lead may show its own text only after its calls."""
    draft = proposal.draft
    if draft.kind == "team":
        lines = [f"{member['name']}: {member['agentType']}" for member in json.loads(draft.text)["members"]]
    else:
        lines = [one_line(line) for line in draft.text.splitlines() if re.match(r"description:|tools:|[-\d.]+ ", line)]
    preview = _first_lines(lines, _QUESTION_LINES, 120)
    return f"{proposal.evidence}\n{draft.path}\n{preview}\nCreate this {draft.kind}?"


def _ask(root: Path, session: str, offered: list[Proposal], as_drafted: bool) -> Action:
    asked = {_question(proposal): proposal for proposal in offered}
    # The draft is kept, so that a yes is to the steps that were shown, whatever has been observed since.
    kept = {text: {"id": offer.pattern.id, "draft": dataclasses.asdict(offer.draft)} for text, offer in asked.items()}
    # The hook that gets the answers is not told which client it runs in.
    claude = None if as_drafted else drafter.find_client()
    record = {"version": 1, "root": str(root), "questions": kept, "claude": claude}
    files.write_json(sessions.file_for("suggestions", session), record)
    options = [{"label": label, "description": text} for label, text in _OPTIONS.items()]
    questions = [
        {"question": text, "header": offer.draft.kind.capitalize(), "multiSelect": False, "options": options}
        for text, offer in asked.items()
    ]
    return call("AskUserQuestion", questions=questions)


def take_answers(event: HookEvent) -> Reply:
    """Acts on the answers to our questions. Free text is never a yes, and a question is answered once."""
    path = sessions.file_for("suggestions", event.session)
    asked = files.read_json(path) or {"questions": {}}
    answers = {text: answer for text, answer in event.response.mapping("answers").items() if text in asked["questions"]}
    if not answers:
        return Reply()
    answered = [(asked["questions"].pop(text), answer) for text, answer in answers.items()]
    if asked["questions"]:
        files.write_json(path, asked)
    else:
        os.unlink(path)
    root = Path(asked["root"])
    claude = asked.get("claude")
    with ThreadPoolExecutor() as pool:  # The workers write side by side.
        acts = [
            pool.submit(_act, root, offer["id"], Draft(**offer["draft"]), answer, claude) for offer, answer in answered
        ]
    outcome = "\n".join(act.result() for act in acts)
    reply = specific(
        event, additionalContext=f"bee-team has acted on these answers, so write no file for them:\n{outcome}"
    )
    reply.output["systemMessage"] = outcome
    return reply


def _act(root: Path, key: str, draft: Draft, answer: object, claude: str | None) -> str:
    try:
        if answer == ACCEPT:
            return proposals.accept(root, key, draft, claude)
        if answer == DISMISS:
            return proposals.dismiss(root, key)
        return proposals.put_off(root, key)
    except (Refusal, OSError) as error:
        return str(error)
