"""Gives a call in a worker's own copy what it would get in the project, and what the project's consent adds.

The client knows nothing of copies. It would ask about every call there, and miss the rules that name the project's
files. Under the module the client itself judges each call's twin, so there only the consent is decided here.
"""

from __future__ import annotations

import os
import re
import shlex

from beeteam import shell
from beeteam.guard import permission_rules
from beeteam.guard.commands import plain_commands, project_tools
from beeteam.guard.event import HookEvent
from beeteam.guard.identity import Caller
from beeteam.guard.in_copy import twins
from beeteam.guard.paths import is_inside
from beeteam.guard.permission_rules import PATH_ARGUMENTS
from beeteam.guard.user_rules import UserRules
from beeteam.names import SHELL_TOOLS, WRITING_TOOLS
from beeteam.store import consents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    # `consented`: the project's consent answers it. `allowed`: it would pass in the project. `open`: neither.
    Standing = Literal["denied", "asked", "consented", "allowed", "open"]

# What a worker writes here is run by git or by the client, so the client asks about it in any mode.
_PROTECTED = {".git", ".claude", ".mcp.json", ".claude.json", ".vscode", ".idea", ".husky", ".gitconfig", ".gitmodules"}
# With these, a command runs as someone else, outlasts its call, takes unseen arguments or is fetched first.
_UNSAFE_WRAPPERS = {"sudo", "doas", "xargs", "watch", "nohup", "setsid", "uvx", "pipx", "pnpx", "dlx", "tool"}


class Access:
    """One call of a worker that has a copy. `rule` is the user's rule that denies it or asks about it, if any."""

    def __init__(self, event: HookEvent, caller: Caller) -> None:
        self._event = event
        self._caller = caller
        self._copies = twins.own_copies(caller)
        self._cwd = event.text("cwd") or caller.root
        self._mode = event.text("permission_mode")
        self._rules = UserRules(os.environ.get("CLAUDE_PROJECT_DIR") or caller.root, caller.rules.get("pid", 0))
        self.rule = ""

    def standing(self) -> Standing:
        """Returns how the call stands with the user's rules. Deny and ask come first, as in the client."""
        if not self._reaches_copy():
            return "open"
        self.rule = self._first_hit(self._rules.deny)
        if self.rule:
            return "denied"
        self.rule = self._first_hit(self._rules.ask)
        if self.rule:
            return "asked"
        if self._event.input.get("dangerouslyDisableSandbox"):
            return "open"
        if self._mode != "plan" and consents.is_given(self._caller.root) and self._passes(has_consent=True):
            return "consented"
        if all(is_inside(copy, self._caller.root) for copy in self._copies):  # Format 1 kept them there.
            return "open"
        return "allowed" if self._passes(has_consent=False) else "open"

    def _reaches_copy(self) -> bool:
        if self._event.tool in PATH_ARGUMENTS:
            return self._in_copy(self._target())
        if self._event.tool not in SHELL_TOOLS:
            return False
        line = self._event.argument("command")
        return any(copy in line for copy in self._copies) or any(self._in_copy(call.cwd) for call in self._calls())

    def _first_hit(self, rules: list[str]) -> str:
        for tool, arguments in self._uses():
            hit = permission_rules.first_hit(rules, tool, arguments, self._caller.root, self._cwd, self._copies)
            if hit:
                return hit
        return ""

    def _uses(self) -> list[tuple[str, dict[str, Any]]]:
        """Returns the call, and the other calls that it amounts to."""
        uses = [(self._event.tool, self._event.input)]
        if self._event.tool in WRITING_TOOLS:
            uses.append(("Read", {"file_path": self._target()}))
        for call in self._calls():
            changed = plain_commands.changed_paths(call) or []
            shown = plain_commands.git_paths(call) or []
            uses += [("Write", {"file_path": path}) for path in changed]
            uses += [("Read", {"file_path": path}) for path in (*changed, *shown)]
            if project_tools.swept_command(call):
                uses.append(("Bash", {"command": shlex.join(project_tools.swept_command(call))}))
        return uses

    def _passes(self, *, has_consent: bool) -> bool:
        if self._event.tool in WRITING_TOOLS:
            return self._may_edit(self._target(), has_consent=has_consent)
        if self._event.tool in PATH_ARGUMENTS:
            return True
        line = shell.Line(self._event.argument("command"))
        if line.opaque or self._event.tool == "PowerShell":
            return False
        for call in self._calls():
            if not self._redirects_pass(call):
                return False
            if not (self._call_passes(call) or (has_consent and self._is_consented(call))):
                return False
        return True

    def _may_edit(self, path: str, *, has_consent: bool = False) -> bool:
        inside = twins.path_in(self._copies, path)
        if inside is None or self._mode == "plan" or _PROTECTED & set(inside.lower().split(os.sep)):
            return False
        if has_consent or self._mode in ("acceptEdits", "auto", "bypassPermissions"):
            return True
        tool = self._event.tool if self._event.tool in WRITING_TOOLS else "Write"
        rules = [rule for rule in self._rules.allow if rule in ("Edit", tool) or rule.startswith("Edit(")]
        root = self._caller.root
        return any(
            permission_rules.covers(rules, tool, {PATH_ARGUMENTS[tool]: os.path.join(place, inside)}, root, root)
            for place in twins.places(self._caller)
        )

    def _redirects_pass(self, call: shell.Call) -> bool:
        reads = [shell.absolute(path, call.shell_cwd) for path in call.command.reads]
        writes = [shell.absolute(path, call.shell_cwd) for path in call.command.writes]
        if any("$" in path for path in (*call.command.reads, *call.command.writes)):
            return False
        return all(map(self._may_read, reads)) and all(path == os.devnull or self._may_edit(path) for path in writes)

    def _call_passes(self, call: shell.Call) -> bool:
        """Returns whether the client would let this one command pass in the project."""
        read = plain_commands.read_paths(call)
        if read is not None:
            is_lost = call.words[:1] == ["cd"] and not os.path.isdir(read[0])  # The rest would run somewhere else.
            return not is_lost and all(map(self._may_read, read))
        shown = plain_commands.git_paths(call)
        if shown is not None and all(map(self._in_copy, shown)):
            return True
        changed = plain_commands.changed_paths(call)
        if changed is not None:
            is_granted = self._mode == "acceptEdits" or self._has_rule(call)
            return is_granted and all(self._may_edit(path, has_consent=True) for path in changed)
        return self._has_rule(call)

    def _has_rule(self, call: shell.Call) -> bool:
        """Auto mode sets broad rules aside, and plan mode all of them. Which ones, only the client knows."""
        if self._mode in ("auto", "plan"):
            return False
        return permission_rules.allows_command(self._rules.allow, call.command.words)

    def _is_consented(self, call: shell.Call) -> bool:
        """Returns whether the project's consent covers the command: its own tools, run in the copy."""
        words = call.command.words
        if words[:1] == ["unset"]:
            return True
        if words[:1] == ["export"]:
            return all(re.match(r"\w+=", word) for word in words[1:])
        if not words or not self._in_copy(call.cwd):
            return False
        if words[0] in ("source", ".") and len(words) == 2:
            return words[1].endswith("/bin/activate") and self._in_copy(shell.absolute(words[1], call.cwd))
        wrappers_and_program = words[: len(words) - len(call.words) + 1]
        if any(os.path.basename(word) in _UNSAFE_WRAPPERS for word in wrappers_and_program):
            return False
        named = (shell.absolute(word.rpartition("=")[2], call.cwd) for word in call.words[1:])
        if not project_tools.swept_command(call) and not all(map(self._in_copy, named)):
            return False
        return project_tools.is_projects_own(call, self._caller.rules.get("suite", ""), [call.cwd, *self._copies])

    def _calls(self) -> list[shell.Call]:
        if self._event.tool not in SHELL_TOOLS:
            return []
        return list(shell.calls(self._event.argument("command"), self._cwd, nested=False))

    def _target(self) -> str:
        return permission_rules.target(self._event.tool, self._event.input, self._cwd)

    def _in_copy(self, path: str) -> bool:
        return any(is_inside(path, copy) for copy in self._copies)

    def _may_read(self, path: str) -> bool:
        return path == os.devnull or self._in_copy(path) or is_inside(path, self._caller.root)
