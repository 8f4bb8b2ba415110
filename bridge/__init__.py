"""Keeps one marked block in a project's CLAUDE.md, and leaves the rest of the file as it is."""

from bridge.errors import BridgeError, TooLong
from bridge.file import Written, remove, status, target, write

__all__ = ["BridgeError", "TooLong", "Written", "remove", "status", "target", "write"]
