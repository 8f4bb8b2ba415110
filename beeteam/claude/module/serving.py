"""What a process that the module has started does: it answers a command, or picks up its session's part in a run."""

from __future__ import annotations

import contextlib
from pathlib import Path

from beeteam.claude import client, processes
from beeteam.claude.conversation import drafting
from beeteam.claude.exit_codes import CLEAN, INCOMPLETE
from beeteam.claude.lead import questions
from beeteam.claude.module import driving, handoffs, objections, roster, sandbox, spawning
from beeteam.claude.module.channel import Channel, Gone, Message
from beeteam.claude.module.screen import Screen
from beeteam.claude.slash import dispatch
from beeteam.claude.slash.response import Response
from beeteam.engine.supervision import user_hooks
from beeteam.engine.transaction import changing
from beeteam.errors import Refusal
from beeteam.guard.event import HookEvent
from beeteam.names import PROBE_STEP
from beeteam.repo.project import find_root
from beeteam.run.state import Run
from beeteam.store import config, runs
from beeteam.store.runs import RunFolder
from beeteam.suggest import command as suggest_command


def serve(channel: Channel) -> None:
    """Does what the module's first report asks for, until that is done or the client has gone."""
    with contextlib.suppress(Gone, BrokenPipeError):
        opening = channel.receive()
        assert opening
        added = {"pid": processes.client_pid(), "driver": "module", "command_args": opening.get("args", "")}
        session = HookEvent({**opening["session"], **added, "sandbox_folder": sandbox.find_folder(channel)})
        with sandbox.serving(channel, session.text("sandbox_folder"), added["pid"]):
            if opening["on"] == "command":
                _command(channel, opening["command"], session)
            else:
                _loaded(channel, session)


def _command(channel: Channel, command: str, typed: HookEvent) -> None:
    screen = Screen(channel, headless=client.detect().headless)
    if _wants_lead(find_root(Path(typed.text("cwd")))):
        channel.order("pass")
        return
    try:
        response = _serve_settled(channel, command, typed)
        for text in response.told:
            screen.tell(text)
        for call in response.calls:
            screen.answer()
            screen.tell(_ask_about_suggestions(channel, typed, call))
        if response.folder:
            driving.drive(channel, response.folder, typed, screen)
        if command == "cancel":  # Its report is incomplete, as the user wished.
            screen.exit_code = CLEAN
    except drafting.WantsToEdit as editing:
        screen.tell("Nothing was started. The draft is in the prompt, for you to change and send.")
        screen.answer()
        channel.request("fill", text=editing.line)
    except (Refusal, OSError) as error:
        screen.tell(str(error))
        screen.exit_code = INCOMPLETE
    screen.answer()


def _serve_settled(channel: Channel, command: str, typed: HookEvent) -> Response:
    """Serves the command, with a draft from the conversation and the user's answer to it if it needs them."""
    while True:
        try:
            return dispatch.serve(command, typed)
        except drafting.NeedsDraft as wanted:
            done = channel.request("draft", prompt=wanted.prompt)
            if "error" in done:
                raise Refusal(f"No task could be drafted: {done['error']}. Try again, or describe it.") from None
            typed = HookEvent({**typed.fields, "draft": done["value"]})
        except drafting.NeedsAnswer as wanted:
            (call,) = questions.to_calls([wanted.question])
            answers = channel.request("ask", input=call["input"]).get("value", {})
            typed = HookEvent({**typed.fields, "answer": answers.get(wanted.question.text, "")})


def _wants_lead(root: Path) -> bool:
    try:
        return config.load(root).teams.driver == "lead"
    except Refusal:  # The command meets the same fault, and says what it is.
        return False


def _ask_about_suggestions(channel: Channel, typed: HookEvent, call: Message) -> str:
    answers = channel.request("ask", input=call["input"]).get("value", {})
    event = HookEvent({**typed.fields, "hook_event_name": "PostToolUse", "tool_response": {"answers": answers}})
    return str(suggest_command.take_answers(event).output.get("systemMessage", ""))


def _loaded(channel: Channel, session: HookEvent) -> None:
    """Picks up the session's part in an open run.

    A headless client lives only as long as its command, so there the run is left to the command's own process.
    """
    name, lead_session = processes.teammate_arguments()
    screen = Screen(channel, headless=False, in_command=False)
    for folder, run in runs.open_runs(find_root(Path(session.text("cwd")))):
        if driving.is_own(run, session) and not client.detect().headless:
            driving.drive(channel, folder, session, screen)
        elif run.driver == "lead" and run.session.id == session.session:
            channel.order("pass")
            return
        elif run.driver == "module" and run.session.id == lead_session and name in run.workers:
            _serve_pane(channel, folder, run, name, screen)
    screen.answer()


def _serve_pane(channel: Channel, folder: RunFolder, run: Run, name: str, screen: Screen) -> None:
    """A teammate in a terminal pane has a client of its own, which needs the handoff tool and nothing else."""
    step = run.workers[name].step
    if step == PROBE_STEP:
        return
    channel.request("offer", tool=spawning.handoff_tool(run, step))
    channel.order("drive", workers=[])
    screen.answer()
    while True:
        report = channel.receive() or {}
        if report["on"] == "handoff":
            handoffs.judge(channel, folder, name, report)
        elif report["on"] == "leaving":
            with changing(folder) as live:
                roster.agreed_to_leave(live, live.run.workers[name])
        elif report["on"] == "turn":
            with changing(folder) as live:
                user_hooks.stop_waiting(live, live.run.workers[name])
        elif report["on"] == "objection":
            with changing(folder) as live:
                verdict = objections.judge(live, live.run.workers[name], report)
            channel.order("judge", call=report["call"], verdict=verdict)
