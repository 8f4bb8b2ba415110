"""A check, and the words for what it shows."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from beeteam.text import code_span

# "fails" means that the check also showed the fault that its author described.
Outcome = Literal["fails", "passes", "fails otherwise", "timed out", "flaky", "killed", "not run"]
Standing = Literal["proved", "older", "quoted", "refuted"]
Kind = Literal["", "regression", "gap", "new fault", "older", "mended"]


@dataclass(frozen=True)
class Check:
    """A command that fails with `expect` while a fault exists."""

    command: str
    expect: str = ""
    files: list[str] = field(default_factory=list)  # laid over each state of the project on which it runs
    flaky: bool = False  # It shows the fault only now and then.
    timeout: float = 0  # If given, a run that takes this many seconds shows the fault: a hang or a slowdown.

    def symptom(self) -> str:
        """Says what the command does while the fault exists, as in "prints `99 == 100`"."""
        signs = []
        if self.expect:
            signs.append(f"prints {code_span(self.expect)}")
        if self.timeout:
            signs.append(f"runs for more than {self.timeout:g} seconds")
        symptom = " or ".join(signs)
        if self.flaky:
            symptom += " now and then"
        return symptom

    def as_check(self) -> Check:
        """Returns the check alone, without the fields that a subclass adds."""
        return Check(self.command, self.expect, self.files, self.flaky, self.timeout)
