"""The settings and modes of Claude Code that switch off a part of the plugin, each with its remedy.

A hook imports this, so it needs only the standard library.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from beeteam.claude.lead.actions import RELAY, block, say
from beeteam.guard.event import HookEvent, Reply, specific
from beeteam.health.client_settings import ClientSettings, Source

_PLUGIN = "team@bee-team"
_ENABLE = f'add "enabledPlugins": {{"{_PLUGIN}": true}} to the managed settings'
# The client sets these variables for its commands when it is started with the option.
_MODES = {"CLAUDE_CODE_SIMPLE": "--bare", "CLAUDE_CODE_SAFE_MODE": "--safe-mode"}
_MODULE_POLICY = ("pluginConfigs", "cc-plugin-sec-default@builtin", "options", "allowManagedModsOnly")


class Restriction(NamedTuple):
    cause: str
    remedy: str


def on_hooks(settings: ClientSettings) -> list[Restriction]:
    """Returns each mode and setting that keeps the plugin's hooks from running."""
    restrictions = [
        Restriction(
            f"Claude Code runs with {option} ({variable} is set), which skips the hooks of plugins.",
            f"Start it without {option}, and with {variable} unset.",
        )
        for variable, option in _MODES.items()
        if os.environ.get(variable, "").lower() in ("1", "true", "yes", "on")
    ]
    source = settings.turned_on("disableAllHooks")
    if source:
        restrictions.append(Restriction(f"disableAllHooks is set in {source.where}, so no hook runs.", _unset(source)))
    source = settings.turned_on("allowManagedHooksOnly", managed_only=True)
    if source and not settings.turned_on("enabledPlugins", _PLUGIN, managed_only=True):
        cause = f"allowManagedHooksOnly is set in {source.where}, so only your organization's hooks run."
        restrictions.append(
            Restriction(cause, f"Ask your administrator to {_ENABLE}. Your own settings cannot change it.")
        )
    return restrictions


def on_modules(settings: ClientSettings) -> Restriction | None:
    """Returns the policy that keeps the hooks module from loading, if there is one."""
    source = settings.turned_on(*_MODULE_POLICY, managed_only=True)
    if not source:  # The option may also stand at the top of the settings.
        source = settings.turned_on(_MODULE_POLICY[-1], managed_only=True)
    if not source:
        return None
    return Restriction(
        f"allowManagedModsOnly is set in {source.where}, so only your organization's hooks modules load.",
        "Runs still work on the lead driver, which costs more model requests. "
        "For the module driver, ask your administrator to allow bee-team's module.",
    )


def on_shell_lines(settings: ClientSettings) -> Restriction | None:
    """Returns the setting that keeps a slash command's shell line from running, if there is one."""
    source = settings.turned_on("disableSkillShellExecution")
    if not source:
        return None
    return Restriction(
        f"disableSkillShellExecution is set in {source.where}, so the shell line of a /team: command does not run. "
        "Those commands then work only on the module driver.",
        _unset(source),
    )


def explain_skipped_command(event: HookEvent) -> Reply:
    """Answers UserPromptExpansion. A command whose shell line is switched off cannot say so itself."""
    if not event.text("command_name").startswith("team:"):
        return Reply()
    project = Path(os.environ.get("CLAUDE_PROJECT_DIR") or event.text("cwd"))
    restriction = on_shell_lines(ClientSettings(project))
    if not restriction:
        return Reply()
    explanation = say(f"{restriction.cause} {restriction.remedy}")
    return specific(event, additionalContext=f"{RELAY}\n\n{block([explanation])}")


def _unset(source: Source) -> str:
    who = "Ask your administrator to remove" if source.managed else "Remove"
    return f"{who} that setting, then restart Claude Code."
