"""Keeps one marked block in a project's CLAUDE.md, and leaves the rest of the file as it is."""

from bridge.errors import BridgeError, TooLong, Unsuitable
from bridge.file import Written, hidden, remove, status, target, write

__all__ = ["BridgeError", "TooLong", "Unsuitable", "Written", "hidden", "remove", "status", "target", "write"]
