"""A step's sweep, and what has been said about its results."""

from __future__ import annotations

from dataclasses import dataclass, field

from beeteam.run.stored import by_name, one, stored


@stored()
@dataclass(frozen=True)
class Sweep:
    command: str
    files: list[str]
    source: str  # the snapshot that holds its files


@stored()
@dataclass(frozen=True)
class Call:
    """What a sweep's author calls a kind that no property explains."""

    judgement: str  # "intended" or "regression"
    reason: str = ""


@stored(sweep=one(Sweep), calls=by_name(Call))
@dataclass(frozen=True)
class SweepGiven:
    """What a handoff says of its step's own sweep."""

    sweep: Sweep
    patch: str = ""  # the patch that its author was shown, if another step wrote one
    calls: dict[str, Call] = field(default_factory=dict)  # by the kind's id


@dataclass(frozen=True)
class Loan:
    """A sweep that the engine has run, with all that a solver needs to compare one more patch."""

    sweep: Sweep
    base: str
    outputs: list[str]  # the files in the run's folder with what it printed in each run on the base
    calls: dict[str, Call]
    written: list[str] = field(default_factory=list)  # the files that it writes when it runs, besides the patch's


@dataclass
class SweepProgress:
    sweep: Sweep
    seen: list[str] = field(default_factory=list)  # the patches that its author was shown, in order
    calls: dict[str, Call] = field(default_factory=dict)
    disputes: dict[str, str] = field(default_factory=dict)  # a solver's reason, by a kind's id or a property's name
    asked: set[str] = field(default_factory=set)  # the kinds and disputes that were put to its author, once each
    question: str = ""  # what is about to be put to its author
    about: list[str] = field(default_factory=list)  # what of that question then counts as asked
    owes_answer: bool = False  # Its author has been asked, and has yet to answer.
    shows_regression: bool = False  # when the engine last ran it

    def take(self, handoff: SweepGiven) -> None:
        """Takes a further handoff of its author."""
        self.sweep = handoff.sweep
        self.question = ""
        self.owes_answer = False
        self.shows_regression = False
        self.calls.update(handoff.calls)
        if handoff.patch:
            self.seen = [*(patch for patch in self.seen if patch != handoff.patch), handoff.patch]
