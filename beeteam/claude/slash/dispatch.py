"""Serves the /team: commands."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path

from beeteam.catalog.listing import listing_text
from beeteam.claude.conversation.drafting import Unsettled
from beeteam.claude.lead import drafts
from beeteam.claude.lead.actions import ORDERS, RELAY, block, say
from beeteam.claude.lead.driver import next_turn
from beeteam.claude.skills import update
from beeteam.claude.slash import control, start, stash
from beeteam.claude.slash.response import Response
from beeteam.engine.finishing import applying
from beeteam.engine.transaction import changing
from beeteam.errors import Refusal
from beeteam.guard.event import HookEvent
from beeteam.health import diagnosis
from beeteam.repo.project import find_root
from beeteam.suggest import command as suggest_command
from beeteam.text import fenced


def _switches(typed: HookEvent | None, *known: str) -> dict[str, bool]:
    words = typed.text("command_args").split() if typed else []
    for word in words:
        if word not in known:
            raise Refusal(f'"{word}" is not an option of this command. Its options: {", ".join(known)}.')
    return {switch[2:].replace("-", "_"): switch in words for switch in known}


def _update(root: Path, typed: HookEvent) -> Response:
    return Response([update.update(root, **_switches(typed, "--disable"))])


def _health(typed: HookEvent | None, session: str) -> Response:
    """It must work when the hooks do not, and then the user's options are unknown."""
    switches = _switches(typed, "--json", "--remove-orphans", "--reset-team-bridge", "--link")
    switches["as_json"] = switches.pop("json")
    root = find_root(Path(typed.text("cwd")) if typed else Path.cwd())
    text, _ = diagnosis.diagnose(root, session=session, prompt_hook_fired=typed is not None, **switches)
    return Response([text if switches["as_json"] else fenced(text)])


def _suggest(root: Path, typed: HookEvent) -> Response:
    actions = suggest_command.command(root, typed)
    lines = [action["say"] for action in actions if "say" in action]
    calls = [action for action in actions if "tool" in action]
    return Response(lines, calls=calls)


_COMMANDS: dict[str, Callable[[Path, HookEvent], Response]] = {
    "apply": control.apply,
    "cancel": control.cancel,
    "list": lambda root, _: Response([fenced(listing_text(root))]),
    "note": control.note,
    "redo": control.redo,
    "resume": control.resume,
    "run": start.start_named,
    "status": control.status,
    "suggest": _suggest,
    "update": _update,
}


def serve(command: str, typed: HookEvent) -> Response:
    """Serves a command, under either driver. Raises Refusal.

    `typed` has the session's fields, its `pid`, `command_args` and `driver`.
    """
    if command == "health":
        return _health(typed, typed.session)
    root = find_root(Path(typed.text("cwd")))
    completed = [] if command == "apply" else applying.complete_interrupted(root)
    handler = _COMMANDS.get(command, functools.partial(start.start_built_in, name=command))
    response = handler(root, typed)
    return response._replace(told=[*completed, *response.told])


def respond(command: str, session: str, sandbox_folder: str = "") -> str:
    """Returns what a command's ! line prints under the lead driver: the lead's orders, and its first block."""
    leads = False
    typed = stash.take(session, command)
    if typed:
        typed = HookEvent({**typed.fields, "sandbox_folder": sandbox_folder})
    try:
        response = serve(command, typed) if typed else _serve_without_hooks(command, session)
        actions = [*map(say, response.told), *response.calls]
        if response.folder:
            with changing(response.folder) as live:
                actions += next_turn(live, can_show=False).actions
            leads = not live.run.result or any("tool" in action for action in actions)
    except Unsettled as wanted:
        assert typed
        return drafts.ask_for(wanted, typed)
    except (Refusal, OSError) as error:
        actions = [say(str(error))]
    orders = ORDERS if leads else f"{RELAY} Do nothing else."
    return f"{orders}\n\n{block(actions)}"


def _serve_without_hooks(command: str, session: str) -> Response:
    if command == "health":
        return _health(None, session)
    raise Refusal("bee-team's hooks did not fire, and no run can work without them. See: /team:health")
