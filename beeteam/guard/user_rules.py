"""Reads the user's permission rules from where the client does: its settings files and its command line."""

from __future__ import annotations

import json
import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
_RULE_FLAGS = {
    "--allowedTools": "allow",
    "--allowed-tools": "allow",
    "--disallowedTools": "deny",
    "--disallowed-tools": "deny",
}
_RULE = r"[^\s,()]+(?:\(.*?\)(?=$|[\s,]))?"


class UserRules:
    """The user's allow, ask and deny rules, but for those given for one session only, which are stored nowhere."""

    def __init__(self, project: str, client: int) -> None:
        """`project` is the folder in which the client was started, and `client` its process."""
        self.allow: list[str] = []
        self.ask: list[str] = []
        self.deny: list[str] = []
        managed = [_settings(path) for path in _managed_files()]
        may_allow = not any(settings.get("allowManagedPermissionRulesOnly") for settings in managed)
        for settings in managed:
            self._add(settings, project, may_allow=True)
        flags = _flags(client)
        sources = "".join(flags.get("--setting-sources", ["user,project,local"]))
        if "user" in sources:
            self._add(_settings(os.path.join(_client_home(), "settings.json")), _client_home(), may_allow=may_allow)
        project_may_allow = may_allow and _is_trusted(project)
        for source, name in (("project", "settings.json"), ("local", "settings.local.json")):
            if source in sources:
                self._add(_settings(os.path.join(project, ".claude", name)), project, may_allow=project_may_allow)
        for value in flags.get("--settings", []):
            if value.lstrip().startswith("{"):
                self._add(_parsed(value), project, may_allow=may_allow)
            else:
                path = os.path.join(project, value)
                self._add(_settings(path), os.path.dirname(path), may_allow=may_allow)
        for flag, kind in _RULE_FLAGS.items():
            rules = [rule for value in flags.get(flag, []) for rule in re.findall(_RULE, value)]
            self._add({"permissions": {kind: rules}}, project, may_allow=may_allow)

    def _add(self, settings: dict[str, Any], anchor: str, *, may_allow: bool) -> None:
        """Adds the rules of one source of settings. A file rule that starts with one slash starts at `anchor`."""
        permissions = settings.get("permissions")
        if not isinstance(permissions, dict):
            return
        for kind, kept in (("allow", self.allow), ("ask", self.ask), ("deny", self.deny)):
            rules = permissions.get(kind)
            if isinstance(rules, list) and (may_allow or kind != "allow"):
                kept += [_anchored(rule, anchor) for rule in rules if isinstance(rule, str)]


def _anchored(rule: str, anchor: str) -> str:
    opening = re.match(r"(?:Read|Edit|Write)\((?=/[^/])", rule)
    if not opening:
        return rule
    return f"{opening[0]}/{os.path.realpath(anchor)}{rule[opening.end() :]}"


def _client_home() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")


def _managed_files() -> list[str]:
    paths = []
    for folder in _MANAGED:
        paths.append(os.path.join(folder, "managed-settings.json"))
        parts = os.path.join(folder, "managed-settings.d")
        if os.path.isdir(parts):
            paths += [os.path.join(parts, name) for name in os.listdir(parts) if name.endswith(".json")]
    return paths


def _is_trusted(project: str) -> bool:
    """Returns whether the project's own files may allow anything. Clients too old to set CLAUDE_PID always let them."""
    if "CLAUDE_PID" not in os.environ:
        return True
    state = _settings(os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json"))
    known = state.get("projects", {})
    folder = os.path.realpath(project)
    while not known.get(folder, {}).get("hasTrustDialogAccepted"):
        if os.path.exists(os.path.join(folder, ".git")) or folder == os.path.dirname(folder):
            return False
        folder = os.path.dirname(folder)
    return True


def _flags(client: int) -> dict[str, list[str]]:
    """Returns the words after each of the client's options. Only /proc keeps them apart from the words of a prompt."""
    try:
        with open(f"/proc/{client}/cmdline", "rb") as file:
            words = os.fsdecode(file.read()).split("\0")
    except OSError:
        return {}
    flags: dict[str, list[str]] = {}
    current = ""
    for word in words:
        if word == "--":
            break
        value = word
        if word.startswith("-"):
            current, has_value, value = word.partition("=")
            if not has_value:
                continue
        flags.setdefault(current, []).append(value)
        if current not in _RULE_FLAGS:  # Any other option takes one word.
            current = ""
    return flags


def _settings(path: str) -> dict[str, Any]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return _parsed(file.read())
    except (OSError, ValueError):
        return {}


def _parsed(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
