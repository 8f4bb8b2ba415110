"""The tool calls that a run's workers really made."""

from __future__ import annotations

from typing import Any

from beeteam.evidence.observations import Call
from beeteam.guard import transcript
from beeteam.names import SHELL_TOOLS
from beeteam.run.state import Run


def worker_calls(run: Run) -> list[Call]:
    """Returns the calls that ran, from the transcripts of all the run's workers."""
    return [call for worker in run.workers.values() for path in worker.transcripts for call in _calls(path)]


def _calls(path: str) -> list[Call]:
    uses: dict[str, dict[str, Any]] = {}
    calls = []
    for row in transcript.rows(path, holding=b'"tool_'):
        for block in transcript.blocks(row):
            if block.get("type") == "tool_use":
                uses[block["id"]] = block
            elif block.get("type") == "tool_result" and block["tool_use_id"] in uses:
                output = transcript.text_of(transcript.content_blocks(block.get("content")))
                # A command that fails has run. One that was denied is an error too, but has no exit code.
                if not block.get("is_error") or output.startswith("Exit code"):
                    calls.append(_call(uses[block["tool_use_id"]], output))
    return calls


def _call(use: dict[str, Any], output: str) -> Call:
    command = ""
    if use["name"] in SHELL_TOOLS:
        command = use["input"].get("command", "")
    return Call(use["name"], command, output, str(use["input"].get("file_path", "")))
