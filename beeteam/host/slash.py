"""What a slash command's ! line prints: the lead's orders and its first block."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from beeteam.errors import Refusal
from beeteam.host import starting, stash, steering
from beeteam.host.actions import Action, block, say
from beeteam.host.event import HookEvent
from beeteam.store.project import find_root

_RELAY = "Each line of the block is a tool call to make as written, or text to show the user word for word."
_LEAD = (
    "You lead a bee-team run: code decides, workers investigate, and you only relay. "
    f"{_RELAY} Make a block's calls together and in order, then end your turn. "
    "Later blocks come from the Stop hook, and only those count. "
    'When a worker\'s message or notice arrives, answer "." and end your turn. '
    "Do not investigate, poll, or retype a report. If the user asks you something, answer as usual."
)
_COMMANDS: dict[str, Callable[[Path, HookEvent], list[Action]]] = {
    "cancel": steering.cancel,
    "resume": steering.resume,
}


def respond(command: str, session: str) -> str:
    try:
        actions = _actions(command, session)
    except (Refusal, OSError) as error:
        actions = [say(str(error))]
    orders = _LEAD if any("tool" in action for action in actions) else f"{_RELAY} Do nothing else."
    return f"{orders}\n\n{block(actions)}"


def _actions(command: str, session: str) -> list[Action]:
    typed = stash.take(session, command)
    if typed is None:
        raise Refusal(
            "bee-team's hooks did not fire, and no run can work without them. Look at /hooks, check that "
            "disableAllHooks is not set, and restart Claude Code."
        )
    root = find_root(Path(typed.text("cwd")))
    if command in _COMMANDS:
        return _COMMANDS[command](root, typed)
    return starting.start(root, typed, command)
