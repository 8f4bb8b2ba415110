"""What the user is told. The first lines are the command's own answer, and in a headless session all of them are."""

from __future__ import annotations

import functools
from collections.abc import Callable

from beeteam.claude.exit_codes import CLEAN, exit_code, with_own_gaps
from beeteam.claude.module.channel import Channel
from beeteam.claude.module.costs import Costs
from beeteam.engine.finishing.concluding import stored_report
from beeteam.engine.transaction import LiveRun
from beeteam.report import render
from beeteam.run.events.user import ReportShown, Said, Shown
from beeteam.text import count, printable


class Screen:
    def __init__(self, channel: Channel, *, headless: bool, in_command: bool = True) -> None:
        self._channel = channel
        self.headless = headless
        self._in_command = in_command
        self._answer: list[str] | None = []  # None once it has been given
        self.exit_code = CLEAN
        self.costs = Costs()

    def tell(self, text: str) -> None:
        """Adds the text to the command's answer, or logs it once that has been given."""
        if self._answer is None or not self._in_command:
            self._channel.order("log", text=printable(text))
        else:
            self._answer.append(printable(text))

    def answer(self) -> None:
        """Ends the command. A headless client then exits."""
        if self._answer is not None:
            text = "\n".join(self._answer)
            if text.startswith("```"):
                text = "\n" + text  # The client puts the plugin's name before the text, and a fence must open a line.
            self._channel.order("reply", reply={"text": text, "exitCode": self.exit_code})
            self._answer = None

    def take(self, live: LiveRun) -> list[Callable[[], None]]:
        """Records all that is due as told, and returns what tells it. The view shows which steps are done."""
        run = live.run
        lines = [line.text for line in run.to_show if line.news != "ended"]
        lines += run.to_say
        telling: list[Callable[[], None]] = [functools.partial(self.tell, text) for text in lines]
        if run.to_show:
            live.record(Shown())
        if run.to_say:
            live.record(Said())
        if run.report_due:
            telling.append(self._report(live))
            live.record(ReportShown())
        return telling

    def _report(self, live: LiveRun) -> Callable[[], None]:
        report = stored_report(live.folder)
        path = str(live.folder.report.relative_to(live.root))
        self.exit_code = exit_code(with_own_gaps(report, live.folder))
        if self.headless:
            return functools.partial(self.tell, render.in_brief(report, path))

        def show() -> None:
            self.answer()
            self.costs.note(self._channel.request("list").get("value") or [])  # for the workers' last requests
            spent = ", ".join(filter(None, [count(report.usage.tokens, "token"), self.costs.of(live.run)]))
            markdown = render.for_screen(report, path, spent)
            self._channel.order("show", markdown=markdown, digest=render.digest(report, path))

        return show
