"""Events about what the lead and the user have been told."""

from __future__ import annotations

from beeteam.run.events.registry import reducer
from beeteam.run.question import Question
from beeteam.run.state import Event, Run
from beeteam.run.stored import load


@reducer
def asked(run: Run, event: Event) -> None:
    run.questions.append(load(Question, event["question"]))


@reducer
def answered(run: Run, event: Event) -> None:
    run.questions = [question for question in run.questions if question.text != event["question"]]
    run.lead.repeats = 0


@reducer
def announced(run: Run, event: Event) -> None:
    run.lead.announced = True


@reducer
def turn(run: Run, event: Event) -> None:
    run.lead.user_turn, run.lead.prompted_in = event["user"], event["prompted_in"]


@reducer
def say(run: Run, event: Event) -> None:
    run.lead.says.append(event["text"])


@reducer
def note(run: Run, event: Event) -> None:
    run.lead.notes.append(event["text"])


@reducer
def notes_shown(run: Run, event: Event) -> None:
    run.lead.notes.clear()


@reducer
def block_given(run: Run, event: Event) -> None:
    run.lead.says.clear()
    run.lead.repeats += 1
    run.lead.tools_loaded += event["loaded"]
    run.lead.tasks_offered |= "TaskCreate" in event["tools"]


@reducer
def task_mirrored(run: Run, event: Event) -> None:
    task = run.lead.tasks.setdefault(event["step"], {})
    if any(task.get(key) != value for key, value in event["fields"].items()):
        task.update(event["fields"])
        run.lead.repeats = 0


@reducer
def tasks_off(run: Run, event: Event) -> None:
    run.lead.tasks_off = True
