"""The engine's verdict on the user's own change, as it is stored and as it is put into words."""

from __future__ import annotations

from pydantic import BaseModel

from beeteam.proof.verdict import shortlist
from beeteam.report.proof import Proof
from beeteam.store import side_files
from beeteam.store.runs import RunFolder
from beeteam.store.side_files import SideFile
from beeteam.text import count, fenced


class ChangeVerdict(BaseModel):
    proof: Proof = Proof()
    not_run: str = ""  # why the suite could not be run
    has_no_suite: bool = False
    with_tests: str = ""  # the snapshot that was judged, if it has a worker's tests


AS_GIVEN = side_files.for_model("proof/change", ChangeVerdict)  # of the change as the user has it
LATEST = side_files.for_model("proof/change-latest", ChangeVerdict)  # with a worker's tests, if there are any


def stored(folder: RunFolder, file: SideFile[ChangeVerdict] = LATEST) -> ChangeVerdict:
    """Returns the stored verdict, or one that says that there is none."""
    return file.read(folder) or ChangeVerdict(not_run="The change was not examined.")


def outcome(verdict: ChangeVerdict) -> str:
    """Returns the word that a later step's condition can ask for."""
    if verdict.proof.untested:
        return "untested"
    return verdict.proof.state


def summary(verdict: ChangeVerdict) -> str:
    """Says what the suite and the change's own tests have shown, in a sentence or two."""
    proof = verdict.proof
    if verdict.not_run:
        return verdict.not_run
    suite = proof.suites[0]
    if not suite.green or proof.own_tests is None:
        return f"With the change, the suite is not green: {suite.reason}"
    proving = proof.own_tests.proving
    if proving:
        verb = "fails without its source and passes"
        if len(proving) > 1:
            verb = "fail without its source and pass"
        shown = f"{count(len(proving), 'test')} of the change {verb} with it, and {suite.summary}."
    else:
        shown = f"{suite.summary[0].upper()}{suite.summary[1:]}, but no test shows what the change does."
    return " ".join([shown, *suite.caveats, *about_parts(proof)])


def about_parts(proof: Proof) -> list[str]:
    """Returns a sentence for the parts that no test notices, and one for those that were not tried."""
    sentences = []
    own_tests = proof.own_tests
    if own_tests and proof.untested and own_tests.parts == 1:
        sentences.append("No test notices its one part.")
    elif own_tests and proof.untested:
        sentences.append(f"No test notices {len(proof.untested)} of its {count(own_tests.parts, 'part')}.")
    if own_tests and own_tests.not_tried:
        sentences.append(f"The time limit, prove_seconds, left {count(len(own_tests.not_tried), 'part')} untried.")
    return sentences


def feedback(verdict: ChangeVerdict) -> str:
    """Returns what the writer of tests is told, if its work goes back."""
    proof = verdict.proof
    if proof.state == "broken":
        return f"{summary(verdict)}\n{fenced((proof.suites[0].failures or proof.suites[0].output)[-2500:])}"
    if proof.untested:
        places = shortlist([part.where for part in proof.untested])
        return f"These parts can still be taken back with no test failing: {places}"
    return ""
