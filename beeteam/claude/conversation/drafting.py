"""Has the session's model draft a task, and the user accept it.

A command that needs either raises `Unsettled`. Its driver gets what is wanted, adds it to the command's fields as
`draft` or `answer`, and serves the command again.
"""

from __future__ import annotations

import dataclasses
import re
from pathlib import Path

from beeteam.claude import preflight
from beeteam.claude.conversation import history
from beeteam.claude.conversation.leaning import leans_on_conversation, only_points, says_nothing
from beeteam.engine.starting.request import Request, flag_words
from beeteam.errors import Refusal
from beeteam.guard.event import HookEvent
from beeteam.run import issues
from beeteam.run.question import Question
from beeteam.run.recipe import ResolvedRecipe
from beeteam.text import fenced, printable

START = "Start"
EDIT = "Edit it"
STOP = "Don't start"
_NO_DRAFT = "NONE"
_MOST_CHARACTERS = 4000
_TARGET = re.compile(r"#\d+\b|https?://\S+/pull/\d+|\S*\w\.{2,3}\w\S*")

_PROMPT = """\
The user is starting the team "{name}". Its workers cannot see this conversation. {typed}

Write the {task_name} for them, from this conversation alone. Use no tool, and do none of the work.
{contents}
Keep paths, commands and error messages exact. Guess nothing, leave out secrets, and do not refer to the conversation.
Reply with that text alone, in at most 150 words. If the conversation does not say what is meant, reply {no_draft}."""
_OF_A_TASK = (
    "The first line is a title of at most 60 characters. Then give, where they are known: the symptom or the goal, "
    "how to reproduce it, what was ruled out, and each rule that the user has set."
)
_OF_A_CHANGE = (
    "Say what the change is meant to do, what is meant to stay the same, and each rule or worry of the user's. "
    "Do not say how it works or that it is right. If a pull request or a range is meant, open with it, as #7 or a..b."
)


class Unsettled(Exception):
    """The command cannot go on until its driver has got something from the session."""


class NeedsDraft(Unsettled):
    """The session's model must answer `prompt` with a draft of the task."""

    def __init__(self, prompt: str) -> None:
        self.prompt = prompt


class NeedsAnswer(Unsettled):
    """The user must answer `question` about the draft."""

    def __init__(self, question: Question) -> None:
        self.question = question


class WantsToEdit(Refusal):
    """The user wants to change the draft first. `line` is the command with the draft in it."""

    def __init__(self, line: str) -> None:
        super().__init__(f"Nothing was started. Change this command, and send it:\n{fenced(line)}")
        self.line = line


def settle(
    root: Path, typed: HookEvent, recipe: ResolvedRecipe, request: Request, command: str
) -> tuple[Request, list[str]]:
    """Returns the request with what the conversation adds to it, and what to tell the user of that.

    `command` is what the user would type before the flags, such as "/team:run research".
    """
    if request.from_run or request.failing:
        return request, []
    if recipe.on_change and says_nothing(request.task):
        return _with_purpose(root, typed, recipe, dataclasses.replace(request, task=""))
    if not _needs_draft(recipe, request.task):
        return request, []
    draft = _draft(typed, recipe, request.task)
    if not draft:
        if only_points(request.task):
            return dataclasses.replace(request, task=""), []
        return request, []
    if not preflight.can_ask(root):
        return _with_draft(recipe, request, draft), [_notice(recipe, draft)]
    accepted = _accepted(typed, recipe, draft, [command, *flag_words(request)])
    return _with_draft(recipe, request, accepted), []


def _needs_draft(recipe: ResolvedRecipe, task: str) -> bool:
    if recipe.about == "files" and not task:  # It is about the whole project.
        return False
    if recipe.about == "bugs" and any(not named.is_aside for named in issues.named_in(task)):
        return False
    return leans_on_conversation(task)


def _with_purpose(root: Path, typed: HookEvent, recipe: ResolvedRecipe, request: Request) -> tuple[Request, list[str]]:
    """A proof needs no task, so the user is told the purpose and is not asked about it."""
    if not (recipe.proves_change and history.changed_files(root, typed.text("transcript_path"))):
        return request, []
    draft = _draft(typed, recipe, "")
    notices = [_notice(recipe, draft)] if draft else []
    return dataclasses.replace(request, purpose=draft), notices


def _draft(typed: HookEvent, recipe: ResolvedRecipe, task: str) -> str:
    """Returns the model's draft, which is empty if the conversation has nothing to give."""
    if "draft" not in typed.fields:
        # The module's client knows by itself when there is nothing to draft from, and then makes no request.
        if typed.text("driver") != "module" and not history.has_spoken(typed.text("transcript_path")):
            return ""
        raise NeedsDraft(_prompt(recipe, task))
    draft = printable(typed.text("draft")).strip()[:_MOST_CHARACTERS]
    if says_nothing(draft) or re.match(rf"\W*{_NO_DRAFT}\b", draft):
        return ""
    return draft


def _prompt(recipe: ResolvedRecipe, task: str) -> str:
    typed = "The user gave no task."
    if task:
        typed = f"The user typed:\n{fenced(task)}"
    contents = _OF_A_CHANGE if recipe.on_change else _OF_A_TASK
    return _PROMPT.format(
        name=recipe.name, typed=typed, task_name=recipe.task_name, contents=contents, no_draft=_NO_DRAFT
    )


def _accepted(typed: HookEvent, recipe: ResolvedRecipe, draft: str, command: list[str]) -> str:
    """Returns the draft, with any correction that the user typed in place of an option."""
    if "answer" not in typed.fields:
        options = {START: "Or type a correction below", EDIT: "As a command that you send", STOP: "Nothing is run"}
        text = f"{draft}\n\nStart {recipe.name} with this {recipe.task_name}?"
        raise NeedsAnswer(Question("draft", "Draft", text, options))
    answer = typed.text("answer").strip()
    if answer == START:
        return draft
    if answer == EDIT:
        raise WantsToEdit(" ".join([*command, "--", draft]))
    if answer in (STOP, ""):
        raise Refusal("Nothing was started.")
    return f"{draft}\n\nThe user's correction, which overrides the above: {answer}"


def _with_draft(recipe: ResolvedRecipe, request: Request, draft: str) -> Request:
    """The draft about a change stays out of the task, where each path that it names would narrow the change."""
    if not recipe.on_change:
        return dataclasses.replace(request, task=draft)
    target = _TARGET.match(draft)
    if target and not _TARGET.match(request.task):
        return dataclasses.replace(request, task=f"{target[0].rstrip('.,:;')} {request.task}", purpose=draft)
    return dataclasses.replace(request, purpose=draft)


def _notice(recipe: ResolvedRecipe, draft: str) -> str:
    return f"The {recipe.task_name}, drafted from the conversation:\n{fenced(draft)}"
