"""A blind challenge: a further model attacks the arms' patches without knowing whose they are."""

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
from beeteam.repo import git


class Challenge(BaseModel):
    """Says whose patch each letter is, so the challenger must not see it."""

    brief: str
    unpatched: Path
    folders: dict[str, Path]
    arms: dict[str, str]


def set_up(referee: Referee, projects: Projects, attempts: Mapping[str, Attempt]) -> Challenge:
    """Only a patch's source is shown, since the manner of its tests could tell which arm wrote it."""
    diffs = {arm: referee.source_diff(attempt) for arm, attempt in attempts.items() if attempt.diff}
    order = [arm for arm, diff in diffs.items() if diff]
    if not order:
        raise Refusal("No arm has a patch for this case. Record one first, with: bee-team bench record")
    random.SystemRandom().shuffle(order)
    arms, folders = dict(zip(string.ascii_uppercase, order)), {}
    for letter, arm in arms.items():
        folders[letter] = projects.prepare(referee.case)
        git.run(folders[letter], "apply", "--index", "--whitespace=nowarn", "-", stdin=diffs[arm])
    unpatched = projects.prepare(referee.case)
    brief = prompts.challenge(referee.case, unpatched, folders)
    return Challenge(brief=brief, unpatched=unpatched, folders=folders, arms=arms)


def read_reply(challenge: Challenge, reply: str) -> Attempt:
    findings, checks = read_findings(reply), []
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
    return Attempt(findings=findings, checks=checks)
