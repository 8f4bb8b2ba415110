"""Events about what the user is told and asked, and says."""

from __future__ import annotations

from typing import NamedTuple

from beeteam.run.events.registry import event
from beeteam.run.progress_line import ProgressLine
from beeteam.run.question import Question
from beeteam.run.state import Run
from beeteam.run.stored import one


@event("asked", question=one(Question))
class Asked(NamedTuple):
    question: Question

    def apply(self, run: Run, at: float) -> None:
        run.questions.append(self.question)


@event("answered")
class Answered(NamedTuple):
    question: str
    answer: str

    def apply(self, run: Run, at: float) -> None:
        run.questions = [question for question in run.questions if question.text != self.question]
        run.lead.repeats = 0


@event("offered", question=one(Question))
class AskLater(NamedTuple):
    """Keeps a question for after the report. With none, it forgets those that were kept."""

    question: Question | None

    def apply(self, run: Run, at: float) -> None:
        if self.question:
            run.closing_questions = [*run.closing_questions, self.question]
        else:
            run.closing_questions = []


@event("announced")
class Announced(NamedTuple):
    def apply(self, run: Run, at: float) -> None:
        run.announced = True
        run.announcement_unsaid = True


@event("say")
class Say(NamedTuple):
    """Something that the user must hear."""

    text: str

    def apply(self, run: Run, at: float) -> None:
        run.to_say.append(self.text)


@event("said")
class Said(NamedTuple):
    def apply(self, run: Run, at: float) -> None:
        run.to_say.clear()
        run.announcement_unsaid = False


@event("note")
class Show(NamedTuple):
    """A progress line."""

    text: str

    def apply(self, run: Run, at: float) -> None:
        run.to_show.append(ProgressLine(self.text))


@event("notes_shown")
class Shown(NamedTuple):
    def apply(self, run: Run, at: float) -> None:
        run.to_show.clear()


@event("report_shown")
class ReportShown(NamedTuple):
    def apply(self, run: Run, at: float) -> None:
        run.report_due = False


@event("user_noted")
class Noted(NamedTuple):
    """The user's hint for all workers."""

    text: str

    def apply(self, run: Run, at: float) -> None:
        run.notes.append(self.text)


@event("user_said")
class UserAnswered(NamedTuple):
    """The user's answer to a worker that was blocked."""

    step: str
    text: str

    def apply(self, run: Run, at: float) -> None:
        run.steps[self.step].answers.append(self.text)


@event("command_declined")
class CommandsDeclined(NamedTuple):
    commands: list[str]

    def apply(self, run: Run, at: float) -> None:
        run.declined += self.commands
