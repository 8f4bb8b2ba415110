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
    """Returns the path of the caller's transcript. An in-process worker's event may name only the lead's."""
    if event.text("agent_transcript_path"):
        return event.text("agent_transcript_path")
    if event.agent_id:
        return beside(event.text("transcript_path"), event.agent_id)
    return event.text("transcript_path")


def beside(lead_transcript: str, agent_id: str) -> str:
    """Returns the path of an in-process worker's transcript, which lies beside the lead's."""
    return os.path.join(lead_transcript.removesuffix(".jsonl"), "subagents", f"agent-{agent_id}.jsonl")


def rows(path: str, holding: bytes = b"", last_bytes: int = 0) -> Iterator[dict[str, Any]]:
    """Yields the transcript's rows that contain the bytes `holding`, from its `last_bytes` if that is given.

    A transcript that is not there yet is empty, and its last line may be half written.
    """
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        if last_bytes:
            file.seek(max(0, os.path.getsize(path) - last_bytes))
        for line in file:
            if holding not in line:
                continue
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                continue
            if isinstance(row, dict):
                yield row


def blocks(row: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns the content blocks of a row in which the user or the assistant speaks."""
    message = row.get("message")
    if row.get("type") not in ("user", "assistant") or not isinstance(message, dict):
        return []
    return content_blocks(message.get("content"))


def content_blocks(content: object) -> list[dict[str, Any]]:
    """Returns a message's content as a list of blocks, also where it is a plain string."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    if isinstance(content, list):
        return [block for block in content if isinstance(block, dict)]
    return []


def text_of(content: list[dict[str, Any]]) -> str:
    """Joins the text blocks, and leaves out all others."""
    return "\n".join(str(block.get("text", "")) for block in content if block.get("type") == "text")


class Opening:
    """The first thing that was said to a worker: its brief, or its question."""

    def __init__(self, text: str = "", name: str = "") -> None:
        self.text = text
        self.name = name
        header = re.match(r"\s*(?:<teammate-message[^>]*>\s*)?Team: (\S+)\r?\nStep: (\S+)", text)
        self.team = self.step = ""
        if header:
            self.team, self.step = header.groups()

    @property
    def bare_step(self) -> str:
        """Returns the step that the lead's call named, if that call arrived with no brief in it."""
        line = re.search(r"^Step: (\S+)", self.text, re.MULTILINE)
        if not line or re.search(r"^Team: ", self.text, re.MULTILINE):
            return ""
        return line[1]


def opening(path: str) -> Opening:
    """Returns the first user message of the transcript, which is empty if none is written yet."""
    for _, row in zip(range(_ROWS_BEFORE_OPENING), rows(path)):
        if row.get("type") == "user" and not row.get("isMeta"):
            return Opening(text_of(blocks(row)), str(row.get("agentName", "")))
    return Opening()


def said_by_worker(path: str, holding: bytes) -> list[str]:
    """Returns the worker's latest texts and messages, oldest first."""
    texts = []
    for row in rows(path, holding, _TAIL):
        if row.get("type") != "assistant":
            continue
        for block in blocks(row):
            arguments = block.get("input")
            if block.get("name") in ("SendMessage", "SubagentHandback") and isinstance(arguments, dict):
                texts.append(str(arguments.get("message")))
            else:
                texts.append(str(block.get("text", "")))
    return texts
