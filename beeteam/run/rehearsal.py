"""What a rehearsal has found: whether the tests that pass in the project pass in a copy."""

from __future__ import annotations

from dataclasses import dataclass, field

from beeteam.run.stored import one, stored


@stored()
@dataclass(frozen=True)
class Remedy:
    """What copies must be given, so that tests which pass in the project pass there."""

    tests: list[str]
    include: list[str] = field(default_factory=list)  # ignored paths
    setup: str = ""  # the manifest's build


@stored(remedy=one(Remedy))
@dataclass(frozen=True)
class Rehearsal:
    seen: list[str] = field(default_factory=list)  # the tests that did not pass in a copy, for whatever cause
    failing: list[str] = field(default_factory=list)  # of those, the old failures
    lacking: list[str] = field(default_factory=list)  # the tests that pass only with ignored files
    unsure: list[str] = field(default_factory=list)  # those that may fail only in a copy, or only in the sandbox
    why_unsure: str = ""
    remedy: Remedy | None = None
    trouble: str = ""  # what the user should know of the suite as a whole
    output: list[str] = field(default_factory=list)  # the files that the suite writes
    ignored_stamp: str = ""  # changes whenever one of the project's ignored files does

    @property
    def not_covered(self) -> list[str]:
        """The tests of which no proof can say anything. They are never old failures."""
        return [*self.lacking, *self.unsure]
