"""What the plugin puts in a model's context, measured on the real client with a scripted model."""

from __future__ import annotations

import json
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from typing import Any

from lab import bills, fixing
from lab.client import CHECKOUT
from lab.model import text_of
from lab.team import Team

from benchmarks.timing import BASELINE, Row, seconds

SIX_STEPS = f"--with review-arch --with review-perf {bills.SYMPTOM}"
FIRST_RELEASE = "667cb3d"
CHAIN = 10
RETURNS = ("root_cause", "verdict")  # in turn, so that each spawn also changes the handoff tool's schema
STAGGER = {"investigate": 3, "live-test": 7, "review-arch": 3, "review-security": 7, "review-perf": 11}


def _size(messages: list[dict[str, Any]]) -> int:
    """Text, tool results, and each tool call's name and arguments."""
    blocks = [block for message in messages if isinstance(message["content"], list) for block in message["content"]]
    calls = [b["name"] + json.dumps(b["input"], separators=(",", ":")) for b in blocks if b["type"] == "tool_use"]
    return len("".join([*map(text_of, messages), *calls]).encode())


def _six_steps(team: Team, staggered: bool = True) -> int:
    """Runs debug up to its closing question, declines that, and returns the bytes of all requests."""
    team.configure(offer_next_steps=True)

    def slowly(worker: Any) -> Iterator[Any]:
        time.sleep(STAGGER.get(worker.step, 3) * staggered)
        yield from bills.investigate(worker)

    team.script.default = slowly
    team.type(f"/team:debug {SIX_STEPS}")
    team.wait(lambda: team.shows("What next?") and team.shows("nter to select"))
    team.choose("What next?", int(re.findall(r"(\d)\. (?:Neither|Leave it)", team.screen())[-1]))
    team.wait_for_end()
    time.sleep(3)  # late notices count too
    return team.model.bytes_received


def _own_part(brief: str) -> int:
    """A brief's bytes, without the task and the earlier handoffs."""
    brief = brief[brief.index("Team: ") :].partition("</teammate-message>")[0].replace(bills.SYMPTOM, "")
    return len(re.sub(r'^\{"status".*', "", brief, flags=re.MULTILINE).encode())


def first_release() -> tuple[int, int]:
    """The requests of the session's model, and the bytes of all requests, with the plugin as it first was."""
    with tempfile.TemporaryDirectory() as plugin:
        archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=CHECKOUT, capture_output=True, check=True)
        subprocess.run(["tar", "-x", "-C", plugin], input=archive.stdout, check=True)
        with Team(plugin=plugin) as team:
            team.consent(given=False)
            sent = _six_steps(team)
            return len(team.lead.requests), sent


def handoff_to_spawn() -> tuple[float, float]:
    """Medians over a chain of steps: to the next spawn's PreToolUse hook, and to that worker's first request."""
    steps = "".join(
        f"  - {{id: s{n}, role: debugger, do: Look., after: [{f's{n - 1}' * bool(n)}], returns: [{RETURNS[n % 2]}]}}\n"
        for n in range(CHAIN)
    )
    hook = {"matcher": "Agent", "hooks": [{"type": "command", "command": 'mktemp "$HOME/spawn.XXXXXX" >/dev/null'}]}
    begun, handed_off, bare = [], [], []
    with Team("flag-off", settings={"hooks": {"PreToolUse": [hook]}}) as team:
        team.consent(given=False)
        team.write(
            ".bee/teams/chain/team.md",
            f"---\nname: chain\ndescription: A chain.\nroles: [debugger]\nsteps:\n{steps}---\n",
        )

        def timed(worker: Any) -> Iterator[Any]:
            begun.append(time.time())
            time.sleep(2)
            bare.extend(seconds(lambda: subprocess.run(BASELINE, check=True)) for _ in range(3))
            handed_off.append(time.time())
            yield worker.hand_off(bills.handoff(bills.finding()))

        team.script.default = timed
        team.run("/team:run chain --accept-cost the cent")
        spawned = sorted(path.stat().st_mtime for path in team.client.home.glob("spawn.*"))

    def after_handoff(times: list[float]) -> float:
        return statistics.median(end - start for start, end in zip(handed_off, times[1:])) / statistics.median(bare)

    return after_handoff(spawned), after_handoff(begun)


def fix_against_one_prompt() -> float:
    """The bytes of /team:fix over those of one prompt with no plugin. Each model makes five tool calls."""
    settings = {"permissions": {"allow": [*fixing.ALLOWED, f"Bash({fixing.CHECK})"]}}
    with Team("flag-off", settings=settings) as team:
        team.consent(given=False)
        team.script.behaviours.update(solve=fixing.solver(), challenge=fixing.challenger)
        team.run(f'/team:fix --allow-command "{fixing.SUITE}" {bills.SYMPTOM}')
        assert team.shows("Result: proved")
        as_team = team.model.bytes_received
    with Team("flag-off", plugin=None, settings=settings) as plain:
        calls = fixing.mend(plain.project)
        plain.lead.drift = lambda *_: next(calls, None)
        plain.type(f"Fix this: {bills.SYMPTOM}")
        plain.wait(lambda: len(plain.lead.requests) == 6)
        return as_team / plain.model.bytes_received


def lead_run(staggered: bool) -> dict[str, int]:
    with Team(driver="lead") as team:
        team.consent(given=False)
        _six_steps(team, staggered)
        requests = team.lead.requests
        first, last = requests[0]["messages"], requests[-1]["messages"]
        written = _size([message for message in last if message["role"] == "assistant"])
        closing = len(team.lead.said[-1].encode()) * (team.lead.said[-1] not in text_of(last))
        return {
            "grew": _size(last) - _size(first) + closing,
            "written": written + closing,
            "requests": len(requests),
        }


def always_loaded() -> int:
    """The bytes by which the plugin lengthens the first request of a session that does not use it."""

    def first_request(**options: Any) -> int:
        with Team("flag-off", **options) as team:  # A headless session is not given the tool that starts a team.
            team.type("hello")
            team.wait(lambda: team.lead.requests)
            return len(json.dumps(team.lead.requests[0], ensure_ascii=False).encode())

    return first_request() - first_request(plugin=None)


def rows() -> Iterator[Row]:
    yield "Added to a session that does not use the plugin (bytes)", always_loaded(), 900
    with Team() as team:
        team.consent(given=False)
        sent = _six_steps(team)
        yield "Module, six steps: requests by the session's model", len(team.lead.requests), 0
        for worker in team.script.workers:
            yield f"Module: own part of the brief for {worker.step} (bytes)", _own_part(worker.brief), 6 * 1024
    requests, sent_at_first = first_release()
    yield "First release, six steps: requests by the session's model", requests, None
    yield "First release, six steps: bytes sent in all", sent_at_first, None
    yield "Module, six steps: bytes sent in all", sent, None
    yield "Module, six steps: bytes against the first release", sent / sent_at_first, 0.3
    to_spawn, to_request = handoff_to_spawn()
    yield "Module: from a handoff to the next spawn (ratio)", to_spawn, 20
    yield "Module: from a handoff to the next worker's request (ratio)", to_request, None
    yield "Module: bytes of /team:fix against one plain prompt", fix_against_one_prompt(), 1.25
    for staggered, when in ((False, "at once"), (True, "seconds apart")):
        run = lead_run(staggered)
        yield f"Lead, workers finish {when}: context growth (bytes)", run["grew"], 8192
        yield f"Lead, workers finish {when}: written (bytes)", run["written"], None if staggered else 2048
        yield f"Lead, workers finish {when}: requests", run["requests"], 14
