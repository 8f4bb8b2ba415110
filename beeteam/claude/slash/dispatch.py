"""What a slash command's ! line prints: the lead's orders and its first block."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from beeteam.catalog.listing import listing_text
from beeteam.claude.lead.actions import ORDERS, RELAY, Action, block, say
from beeteam.claude.skills import update
from beeteam.claude.slash import arguments, control, start, stash
from beeteam.errors import Refusal
from beeteam.guard.event import HookEvent
from beeteam.health import checks
from beeteam.repo.project import find_root
from beeteam.suggest import command
from beeteam.text import fenced


def _switches(typed: HookEvent | None, *known: str) -> dict[str, bool]:
    given = typed.text("command_args").split() if typed else []
    for word in given:
        if word not in known:
            raise Refusal(f'"{word}" is not an option of this command. Its options: {", ".join(known)}.')
    return {switch[2:].replace("-", "_"): switch in given for switch in known}


def _update(root: Path, typed: HookEvent) -> list[Action]:
    return [say(update.update(root, **_switches(typed, "--disable")))]


def _health(typed: HookEvent | None, session: str) -> list[Action]:
    """It must work when the hooks do not, and then the user's options are unknown."""
    switches = _switches(typed, "--json", "--remove-orphans", "--reset-team-bridge", "--link")
    switches["as_json"] = switches.pop("json")
    root = find_root(Path(typed.text("cwd")) if typed else Path.cwd())
    return [say(checks.check(root, session=session, prompt_hook_fired=typed is not None, **switches)[0])]


_COMMANDS: dict[str, Callable[[Path, HookEvent], list[Action]]] = {
    "cancel": control.cancel,
    "resume": control.resume,
    "list": lambda root, _: [say(fenced(listing_text(root)))],
    "run": start.start_named,
    "suggest": command.command,
    "status": control.status,
    "update": _update,
}


def respond(command: str, session: str) -> str:
    try:
        actions = _actions(command, session)
    except (Refusal, OSError) as error:
        actions = [say(str(error))]
    leads = command == "resume" or (command != "suggest" and any("tool" in action for action in actions))
    orders = ORDERS if leads else f"{RELAY} Do nothing else."
    return f"{orders}\n\n{block(actions)}"


def _actions(command: str, session: str) -> list[Action]:
    typed = stash.take(session, command)
    if command == "health":
        return _health(typed, session)
    if typed is None:
        raise Refusal("bee-team's hooks did not fire, and no run can work without them. See: /team:health")
    root = find_root(Path(typed.text("cwd")))
    if command in _COMMANDS:
        return _COMMANDS[command](root, typed)
    return start.start(root, typed, f"team:{command}", arguments.parse(typed.text("command_args")))
