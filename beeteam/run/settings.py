"""What was decided for a run before it started."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from beeteam.run.claims import ProofSettings
from beeteam.run.stored import one, stored


@stored(proof=one(ProofSettings))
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
    allow_main: bool = False  # the user chose to stay on the default branch, which holds for what the run leads to
    options: dict[str, Any] = field(default_factory=dict)  # the flags that matter after the start, by their names
    proof: ProofSettings = field(default_factory=ProofSettings)
    allowed: list[str] = field(default_factory=list)  # for briefs: the commands that flags allowed at the start
