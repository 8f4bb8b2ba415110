"""Reads the client's transcripts."""

from __future__ import annotations

import json
import os
import re

from beeteam.guard.event import HookEvent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_TAIL = 4 << 20
_ROWS_BEFORE_OPENING = 200


def own_transcript(event: HookEvent) -> str:
    """In-process workers' events name the lead's transcript, and theirs lies beside it."""
    path = event.text("transcript_path")
    return event.text("agent_transcript_path") or (beside(path, event.agent_id) if event.agent_id else path)


def beside(lead_transcript: str, agent_id: str) -> str:
    return os.path.join(lead_transcript.removesuffix(".jsonl"), "subagents", f"agent-{agent_id}.jsonl")


def rows(path: str, holding: bytes = b"", last_bytes: int = 0) -> Iterator[dict[str, Any]]:
    """A transcript that is not there yet is empty, and its last line may be half written.

    Lines without the bytes `holding` are not even parsed.
    """
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - last_bytes) if last_bytes else 0)
        for line in file:
            try:
                row = json.loads(line) if holding in line else None
            except (ValueError, RecursionError):
                continue
            if isinstance(row, dict):
                yield row


def blocks(row: dict[str, Any]) -> list[dict[str, Any]]:
    message = row.get("message")
    if row.get("type") not in ("user", "assistant") or not isinstance(message, dict):
        return []
    return content_blocks(message.get("content"))


def content_blocks(content: object) -> list[dict[str, Any]]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def text_of(found: list[dict[str, Any]]) -> str:
    return "\n".join(str(block.get("text", "")) for block in found if block.get("type") == "text")


class Opening:
    """The first thing that was said to a worker: its brief, or its question."""

    def __init__(self, text: str = "", name: str = "") -> None:
        self.text, self.name = text, name
        header = re.match(r"\s*(?:<teammate-message[^>]*>\s*)?Team: (\S+)\r?\nStep: (\S+)", text)
        self.team, self.step = header.groups() if header else ("", "")

    @property
    def bare_step(self) -> str:
        """The step that the lead's call named, if that call arrived with no brief in it."""
        line = re.search(r"^Step: (\S+)", self.text, re.MULTILINE)
        return line[1] if line and not re.search(r"^Team: ", self.text, re.MULTILINE) else ""


def opening(path: str) -> Opening:
    for _, row in zip(range(_ROWS_BEFORE_OPENING), rows(path)):
        if row.get("type") == "user" and not row.get("isMeta"):
            return Opening(text_of(blocks(row)), str(row.get("agentName", "")))
    return Opening()


def said_by_worker(path: str, holding: bytes) -> list[str]:
    """The worker's latest texts and messages, oldest first."""
    texts = []
    for row in rows(path, holding, _TAIL):
        for block in blocks(row) if row.get("type") == "assistant" else ():
            sent = block.get("input") if block.get("name") in ("SendMessage", "SubagentHandback") else None
            texts.append(str(sent.get("message") if isinstance(sent, dict) else block.get("text", "")))
    return texts
