"""Gives a run its rehearsal: the project's last one if that still holds, or else a new one."""

from __future__ import annotations

import dataclasses
import hashlib
import json

from beeteam.engine.referee import suites
from beeteam.engine.referee.running import Referee
from beeteam.engine.rehearsal import trying
from beeteam.proof import manifests
from beeteam.proof.rehearsal import doubtful
from beeteam.run.rehearsal import Rehearsal
from beeteam.run.stored import dump
from beeteam.store import rehearsals, side_files
from beeteam.store.runs import RunFolder


def before_work(referee: Referee) -> Rehearsal:
    """Returns a rehearsal for a run's start. No test is run if the manifests and the config are as at the last."""
    remembered = rehearsals.recall(referee.folder.root, _fingerprint(referee))
    if remembered is None:
        return _anew(referee, seeks_remedy=referee.settings.asks_for_remedy)
    suites.note_output(referee.folder, remembered.output)
    side_files.REHEARSAL.write(referee.folder, remembered)
    return remembered


def before_verdict(referee: Referee) -> Rehearsal:
    """Returns a rehearsal that accounts for each test which does not pass on the user's code as it is now."""
    unexplained = set(doubtful([suites.run(referee, _users_code(referee))]))
    if not unexplained:
        return Rehearsal()
    known = rehearsals.recall(referee.folder.root, _fingerprint(referee))
    if known and unexplained <= set(known.seen) and known.ignored_stamp == _ignored_stamp(referee):
        return known
    return _anew(referee, seeks_remedy=False)


def of_run(folder: RunFolder) -> Rehearsal:
    """Returns the rehearsal that the run has had, or an empty one."""
    return side_files.REHEARSAL.read(folder) or Rehearsal()


def _anew(referee: Referee, *, seeks_remedy: bool) -> Rehearsal:
    snapshot = _users_code(referee)
    stamp = _ignored_stamp(referee)
    rehearsal = trying.rehearse(referee, snapshot, seeks_remedy=seeks_remedy)
    if referee.run.recipe.on_change and rehearsal.failing and not rehearsal.remedy:
        rehearsal = _with_needs_of_base(referee, rehearsal, seeks_remedy=seeks_remedy)
    rehearsal = dataclasses.replace(rehearsal, ignored_stamp=stamp)
    side_files.REHEARSAL.write(referee.folder, rehearsal)
    has_ended = suites.run(referee, snapshot).code is not None
    may_have_remedy = rehearsal.remedy or (rehearsal.lacking and referee.settings.asks_for_remedy and not seeks_remedy)
    if has_ended and not may_have_remedy and not referee.run.recipe.scope.untrusted:
        rehearsals.remember(referee.folder.root, _fingerprint(referee), rehearsal)
    else:
        rehearsals.forget(referee.folder.root)
    return rehearsal


def _with_needs_of_base(referee: Referee, rehearsal: Rehearsal, *, seeks_remedy: bool) -> Rehearsal:
    """A test that the change breaks fails whatever a copy has. Only the base can show that it needs an ignored file."""
    of_base = trying.rehearse(referee, referee.users_change().base, seeks_remedy=seeks_remedy)
    lacking = [name for name in rehearsal.failing if name in of_base.lacking]
    if not lacking:
        return rehearsal
    failing = [name for name in rehearsal.failing if name not in lacking]
    return dataclasses.replace(
        rehearsal, lacking=[*rehearsal.lacking, *lacking], failing=failing, remedy=of_base.remedy
    )


def _users_code(referee: Referee) -> str:
    if referee.run.recipe.on_change:
        return referee.reviewed()
    return referee.start


def _fingerprint(referee: Referee) -> str:
    entries = referee.snapshots.objects.files_of(_users_code(referee))
    of_manifests = {path: entry.blob for path, entry in entries.items() if manifests.is_manifest(path)}
    settings = referee.settings
    is_fork = referee.run.recipe.scope.untrusted
    return _digest([of_manifests, dump(settings.suite), settings.asks_for_remedy, is_fork, referee.conditions])


def _ignored_stamp(referee: Referee) -> str:
    root = referee.snapshots.root
    lacking = sorted(referee.pool.lacking(referee.start))
    return _digest([(*ignored, (root / ignored.path).lstat().st_mtime_ns) for ignored in lacking])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
