"""A blind challenge: a judge attacks the arms' patches and votes on them, without knowing whose they are."""

from __future__ import annotations

import random
import re
import string
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel

from beeteam.bench import prompts
from beeteam.bench.attempts import Attempt, SavedCheck, read_findings, reader
from beeteam.bench.projects import Projects
from beeteam.bench.referee import Referee
from beeteam.errors import Refusal
from beeteam.evidence.block import read_block
from beeteam.repo import git

FIRST_JUDGE = "challenger"
OWN_FIX = "project"  # the arm whose patch is the fix that the project merged


class Challenge(BaseModel):
    """One judge's brief and folders. `arms` says whose patch each letter is, so the judge must not see it."""

    brief: str
    unpatched: Path
    folders: dict[str, Path]
    arms: dict[str, str]


def judge_names(judges: int) -> list[str]:
    """Returns the names under which that many judges are recorded."""
    further = [f"{FIRST_JUDGE}-{number}" for number in range(2, judges + 1)]
    return [FIRST_JUDGE, *further][:judges]


def is_judge(name: str) -> bool:
    """Returns whether a record of that name is a judge's, and not an arm's."""
    return re.fullmatch(rf"{FIRST_JUDGE}(-\d+)?", name) is not None


def set_up(referee: Referee, projects: Projects, attempts: Mapping[str, Attempt]) -> Challenge:
    """Gives each patch a folder and a letter. Only its source is there, since tests and docs could tell its author."""
    diffs = {arm: referee.source_diff(attempt) for arm, attempt in attempts.items() if attempt.diff}
    order = [arm for arm, diff in diffs.items() if diff]
    if set(order) <= {OWN_FIX}:
        raise Refusal("No arm has a patch for this case. Record one first, with: bee-team bench record")
    random.SystemRandom().shuffle(order)
    arms = dict(zip(string.ascii_uppercase, order))
    folders = {letter: projects.prepare(referee.case) for letter in arms}
    for letter, arm in arms.items():
        git.run(folders[letter], "apply", "--index", "--whitespace=nowarn", "-", stdin=diffs[arm])
    unpatched = projects.prepare(referee.case)
    brief = prompts.challenge(referee.case, unpatched, folders)
    return Challenge(brief=brief, unpatched=unpatched, folders=folders, arms=arms)


def read_reply(challenge: Challenge, reply: str) -> Attempt:
    """Returns a judge's checks and votes, with each letter turned back into its arm."""
    findings = read_findings(reply)
    checks = []
    for finding in findings:
        letter = re.match(r"[A-Z]\b", finding.title)
        if not letter or letter[0] not in challenge.arms:
            raise Refusal(f'The title "{finding.title}" must start with one of: {", ".join(challenge.arms)}')
        if finding.check:
            folder = challenge.folders[letter[0]]
            saved = SavedCheck.of(finding.check, finding.title, reader(folder))
            if len(saved.files) < len(set(finding.check.files)):
                raise Refusal(f"{folder} lacks a file of this check: {', '.join(finding.check.files)}")
            checks.append(saved.model_copy(update={"against": challenge.arms[letter[0]]}))
    return Attempt(findings=findings, checks=checks, votes=_votes(challenge, read_block(reply).get("would_merge")))


def _votes(challenge: Challenge, letters: object) -> dict[str, bool]:
    """A judge that gives no list has not voted. An empty list is a vote against every patch."""
    if letters is None:
        return {}
    if not isinstance(letters, list) or not all(str(letter) in challenge.arms for letter in letters):
        raise Refusal(f'"would_merge" must be a list of these letters: {", ".join(challenge.arms)}')
    return {arm: letter in letters for letter, arm in challenge.arms.items()}
