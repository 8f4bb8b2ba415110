"""What was decided for a run before it started."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from beeteam.run.stored import stored


@stored(
    "max_workers estimate skills can_ask probe_seconds budget history approve_plans offer handshake "
    "shutdown_seconds silence_seconds"
)
@dataclass(frozen=True)
class Settings:
    """What the config and the pre-flight decided for this run."""

    max_workers: int = 5
    estimate: int = 0
    skills: Literal["inline", "loaded", "bridge", "none"] = "inline"  # how workers come by the skills
    can_ask: bool = False
    probe_seconds: int = 45
    budget: int = 1_200_000
    history: str = ""  # what earlier runs of the recipe cost, for the user
    approve_plans: bool = False  # the user does, and not the coordinator
    offer: bool = False
    handshake: bool = False
    shutdown_seconds: int = 30
    silence_seconds: int = 600
