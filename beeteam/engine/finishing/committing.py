"""Commits a run's patch on a new branch, as the user's own commit would be made."""

from __future__ import annotations

import re
import shlex
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from beeteam.copies.pool import Needs, Pool
from beeteam.engine.finishing import stored_patch
from beeteam.engine.finishing.commit_hooks import CommitHooks, HookRefused
from beeteam.engine.finishing.concluding import stored_report
from beeteam.engine.finishing.taking import Taking
from beeteam.engine.states import States
from beeteam.errors import Refusal
from beeteam.proof.test_files import is_test_file
from beeteam.repo import commits, conventions, git
from beeteam.repo.commits import Layer
from beeteam.repo.conventions import Fix
from beeteam.repo.snapshots import Snapshots
from beeteam.run.state import Run
from beeteam.store.runs import RunFolder
from beeteam.text import listed

_ISSUE = re.compile(r"(?:[\w.-]+/[\w.-]+)?#\d+")


class Branch(NamedTuple):
    name: str
    tip: str
    subjects: list[str]  # of its commits, the first one first
    issues: list[str]  # those that it closes, such as "#12"
    notes: list[str]  # for the user


def make_branch(folder: RunFolder, taking: Taking, *, parent: str = "", taken: Collection[str] = ()) -> Branch:
    """Commits on top of `parent`, or of HEAD. `taken` has more names that a branch must not get. Raises Refusal."""
    layers = stored_patch.layers(folder, other=taking.other)
    run = folder.read()
    snapshots = States(folder, run).snapshots
    is_proved = stored_report(folder).proof.state == "proved"
    fixes = [_fix(snapshots, run, layer, is_proved=is_proved) for layer in layers]
    if taking.message:
        layers = [Layer(layers[0].before, layers[-1].after, taking.message)]
    else:
        layers = [layer._replace(message=_message(snapshots.root, fix)) for layer, fix in zip(layers, fixes)]
    name = taking.branch or _free_name(snapshots.root, fixes[0], taken)
    start = parent or git.commit_id(snapshots.top, "HEAD")
    hooks = CommitHooks(Pool(snapshots, Needs(run.settings.proof.share, run.settings.proof.include)))
    try:
        tip = commits.commit(snapshots, name, layers, parent=start, vet=hooks.vet)
    except HookRefused as refused:
        raise Refusal(f"{refused}\n{_way_on(folder, taking, refused)}") from None
    made = f"{start}..{tip}" if start else tip
    subjects = git.line(snapshots.top, "log", "--reverse", "--no-show-signature", "--format=%s", made).split("\n")
    notes = []
    if hooks.changed_files:
        notes.append(
            f"Your pre-commit hook changed {listed(hooks.changed_files)}. The proof was of the patch before that."
        )
    return Branch(name, tip, subjects, [fix.issue for fix in fixes if fix.issue], notes)


def _fix(snapshots: Snapshots, run: Run, layer: Layer, *, is_proved: bool) -> Fix:
    """Reads the message that the run has stored. Only a proved patch for an issue that the run has read closes it."""
    subject, _, cause = layer.message.partition("\n\n")
    symptom = subject.removeprefix("Fix:").strip()
    issue = ""
    first, _, rest = symptom.partition(" ")
    if is_proved and _ISSUE.fullmatch(first) and any(bug.title.startswith(f"{first} ") for bug in run.bugs.values()):
        symptom = rest
        issue = first
    changed = snapshots.changed(layer.before, layer.after)
    sources = [path for path in changed if not is_test_file(path)]
    return Fix(symptom, cause, issue, sources or changed, is_only_tests=not subject.startswith("Fix:"))


def _message(root: Path, fix: Fix) -> str:
    return conventions.message(fix, conventions.read_history(root, fix.paths))


def _free_name(root: Path, fix: Fix, taken: Collection[str]) -> str:
    address = git.line(root, "config", "user.email").partition("@")[0]
    user = " ".join([address, git.line(root, "config", "user.name"), git.line(root, "config", "github.user")])
    examples = conventions.read_branch_examples(root)
    return conventions.branch_name(fix, examples, {*taken, *conventions.read_branches(root)}, user)


def _way_on(folder: RunFolder, taking: Taking, refused: HookRefused) -> str:
    command = f"bee-team apply {folder.name}"
    if taking.other:
        command += " --other"
    if not refused.is_about_message:
        return f"The patch is kept. Put it into your working tree, mend that, and commit it yourself: {command}"
    flag = "--branch"
    if taking.pull_request:
        flag = "--pull-request"
    subject = shlex.quote(refused.draft.message.partition("\n")[0])
    return f"The patch is kept. Reword the message, and try again: {command} {flag} --message {subject}"
