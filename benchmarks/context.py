"""What the plugin puts in a model's context, measured on the real client with a scripted model."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from typing import Any

from lab import bills
from lab.model import text_of
from lab.team import Team

SIX_STEPS = f"--with review-arch --with review-perf {bills.SYMPTOM}"
STAGGER = {"investigate": 3, "live-test": 7, "review-arch": 3, "review-security": 7, "review-perf": 11}


def _size(messages: list[dict[str, Any]]) -> int:
    """Text, tool results, and each tool call's name and arguments."""
    blocks = [block for message in messages if isinstance(message["content"], list) for block in message["content"]]
    calls = [b["name"] + json.dumps(b["input"], separators=(",", ":")) for b in blocks if b["type"] == "tool_use"]
    return len("".join([*map(text_of, messages), *calls]).encode())


def six_step_run(staggered: bool = False) -> dict[str, int]:
    with Team() as team:
        team.configure(offer_next_steps=True)

        def slowly(worker: Any) -> Iterator[Any]:
            time.sleep(STAGGER.get(worker.step, 3))
            yield from bills.investigate(worker)

        if staggered:
            team.script.default = slowly
        team.type(f"/team:debug {SIX_STEPS}")
        team.choose("What next?", 4)
        team.wait_for_end()
        time.sleep(3)  # late notices count too
        requests = team.lead.requests
        first, last = requests[0]["messages"], requests[-1]["messages"]
        written = _size([message for message in last if message["role"] == "assistant"])
        closing = len(team.lead.said[-1].encode()) * (team.lead.said[-1] not in text_of(last))
        return {
            "grew": _size(last) - _size(first) + closing,
            "written": written + closing,
            "requests": len(requests),
            **{f"brief {w.step}": len(w.brief[w.brief.index("Team: ") :].encode()) for w in team.script.workers},
        }


def always_loaded() -> int:
    """The bytes by which the plugin lengthens the first request of a session that does not use it."""

    def first_request(**options: Any) -> int:
        with Team("headless", **options) as team:
            team.type("hello")
            return len(json.dumps(team.lead.requests[0], ensure_ascii=False).encode())

    return first_request() - first_request(plugin=None)
