"""What workers claim, where they work, and how the engine tests it. A snapshot is named by a string."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from beeteam.run.checks import Check
from beeteam.run.recipe import Gate
from beeteam.run.stored import one, stored


@stored()
@dataclass(frozen=True)
class Claim(Check):
    """A check that waits to be run, or has been."""

    step: str = ""
    source: str = ""  # the snapshot that holds its files
    against: str = ""  # the snapshot on which its author says that it fails
    # What that snapshot is: the project, a patch or a change, or a change on which an earlier review saw it fail.
    about: Literal["project", "change", "earlier"] = "project"
    finding: str = ""  # the id of its finding; empty for the check of a bug itself
    lane: str = ""
    frozen: bool = False  # a patch has passed it, so every later patch of its step must


@stored()
@dataclass(frozen=True)
class WorkCopy:
    path: str  # empty if none could be made
    snapshot: str  # what it was made from
    prepared: str = ""  # what it held after the set-up command, so that all else is the worker's doing
    shared: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    basedir: str = ""  # a second copy, without the patch or the change
    base_env: dict[str, str] = field(default_factory=dict)
    lent: list[str] = field(default_factory=list)  # the files of another step's sweep, which are no work of this one


@stored()
@dataclass(frozen=True)
class Bug:
    id: str
    title: str
    task: str = ""
    tests: list[str] = field(default_factory=list)  # failing tests that its patch must make pass
    trouble: str = ""  # why it cannot be worked on
    base: str = ""  # after a conflict: the snapshot with the other bugs' patches


@stored()
@dataclass(frozen=True)
class ClientCommand:
    """A check that the client is to run, so that the user's rules and sandbox hold for it."""

    id: str
    step: str
    command: str
    cwd: str
    env: dict[str, str]
    timeout: float
    approved: bool  # the user has allowed it already, and need not be asked


@stored(suite=one(Gate))
@dataclass(frozen=True)
class ProofSettings:
    suite: Gate | None = None
    quick: bool = False  # the suite's command is the config's quicker one
    share: list[str] = field(default_factory=list)
    setup: str = ""
    check_seconds: int = 600
    bisect_seconds: int = 120
    include: list[str] = field(default_factory=list)
    parallel: bool = False
    asks_for_remedy: bool = True  # A rehearsal that finds something lacking holds the run, until the user has decided.
    prove_seconds: int = 300
    started_in: str | None = None  # the folder in which the user stood, from the project's root, if that is known
