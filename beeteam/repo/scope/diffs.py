"""Makes the scope of a change: its diff, who reads what, and what is new since an earlier review."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from beeteam.errors import Refusal
from beeteam.repo.git import commit_id, git, line
from beeteam.repo.scope import hunks, paths, unread
from beeteam.repo.scope.bases import History
from beeteam.repo.scope.comparison import Change, Comparison, comparing
from beeteam.repo.scope.diff_shares import split_change
from beeteam.repo.scope.targets import NAME_ONE, NoChange, Target
from beeteam.run.scope import Scope
from beeteam.text import count, one_line

_MAX_GUIDANCE = 16 * 1024


class Earlier(Protocol):
    """What an earlier review read."""

    run: str
    series: str
    base: str
    head: str
    readers: list[str]
    fingerprints: dict[str, str]


def changes(
    root: Path,
    target: Target,
    *,
    cwd: Path,
    exclude: Sequence[str] = (),
    readers: Sequence[str] = (),
    earlier: Sequence[Earlier] = (),
    whole: bool = False,
) -> Scope:
    """Returns the scope of the target's change.

    Unless `whole`, what the last of the `earlier` reviews of this series gave these readers is not read again.
    """
    with comparing(root) as comparison:
        base = target.base or comparison.empty_tree()
        head = target.head
        missed: dict[str, str] = {}
        if not head:
            head, missed = comparison.working_tree()
        in_project = comparison.changes(base, head)
        changed, places, focus = _select(root, cwd, target.rest, in_project)
        name = _name(target, places)
        if not changed:
            raise NoChange(f"no file is changed in {name}. {NAME_ONE}")
        left_out = unread.among(comparison, base, changed, exclude)
        patches = comparison.patches(base, head, [change for change in changed if change.path not in left_out])
        fingerprints = {path: hunks.fingerprint(patch) for path, patch in patches.items()}
        notes = [count(len(changed), "file") + " changed", *target.notes]
        if left_out:
            notes[0] += f", {len(left_out):,} of them listed and not read"
        if not places:
            others = comparison.count_all(base, head) - len(in_project)
            if others > 0:
                notes.append(f"{count(others, 'changed file')} in .bee/ or outside {root.name}/ left out")

        series = " ".join([target.series, *places])
        if focus:
            readers = [*readers, f"for: {one_line(focus, 200)}"]
        last = _last_of(root, series, target.base, earlier)
        if last and last.fingerprints and not whole and set(readers) <= set(last.readers):
            new = _new_since(comparison, last, (base, head), patches, fingerprints)
            notes.append(_note_on_new(last, len(new)))
            patches = new or patches
    shares = split_change(patches)
    if not places:
        left_out.update(missed)
    listing = "".join(f"Changed, and not shown: {one_line(path)} ({why})\n" for path, why in left_out.items())
    return Scope(
        text=one_line(f"{name}: {'; '.join(notes)}"),
        diff="".join(patches.values()) or listing,
        head=target.head,
        tip=target.tip,
        shares=[list(share) for share in shares],
        share_diffs=["".join(share.values()) for share in shares],
        left_out=left_out,
        base=target.base,
        untrusted=bool(target.pull_request and target.pull_request.fork),
        guidance=_guidance(root, target.base),
        pull_request=target.pull_request,
        focus=focus,
        series=series,
        readers=list(readers),
        fingerprints=fingerprints,
        since=last.run if last else "",
    )


def _name(target: Target, places: Sequence[str]) -> str:
    name = target.name
    if target.head and target.head[:7] not in name:
        name += f" at {target.head[:7]}"
    if places:
        name += f", under {', '.join(places)}"
    return name


def _note_on_new(last: Earlier, new_files: int) -> str:
    since = "the last review"
    if last.head:
        since = f"the review of {last.head[:7]}"
    if not new_files:
        return f"nothing is new since {since}, so all is read again"
    return f"only what is new since {since} is read, in {count(new_files, 'file')} (all: --full)"


def _select(root: Path, cwd: Path, rest: str, changed: list[Change]) -> tuple[list[Change], list[str], str]:
    """Returns the changes under the paths with which the text begins, those paths, and the words that are left."""
    words = paths.words(rest)
    only_paths = words[:1] == ["--"]
    if only_paths:
        words = words[1:]
    known = [path for change in changed for path in (change.path, change.old_path)]
    named = _leading_places(root, cwd, words, known, only_paths=only_paths)
    focus = " ".join(words[len(named) :])
    places = sorted({place for place, _ in named})
    if not places or "." in places:
        return changed, [], focus
    chosen = {path for _, inside in named for path in inside}
    return [change for change in changed if {change.path, change.old_path} & chosen], places, focus


def _leading_places(
    root: Path, cwd: Path, words: list[str], known: list[str], *, only_paths: bool
) -> list[tuple[str, list[str]]]:
    """Returns the place that each of the first words names, with the known paths in it."""
    named: list[tuple[str, list[str]]] = []
    for word in words:
        # In a sentence, "/api/users" is a thing to look at, and no path.
        if word.startswith("/") and len(words) > 1 and not only_paths and not os.path.lexists(word):
            break
        place = paths.lookup(root, cwd, word, known)
        if not place:
            is_last = len(named) == len(words) - 1
            if only_paths or (is_last and "/" in word and "://" not in word):
                raise Refusal(f'"{word}" is no branch, and no path in {cwd}. {NAME_ONE}')
            break
        named.append(place)
    # A sentence may begin with a word that is also a folder's name, as in "tests are flaky".
    while named and len(named) < len(words) and _is_plain_word(words[len(named) - 1]):
        named.pop()
    return named


def _is_plain_word(word: str) -> bool:
    return "/" not in word and "." not in word.rstrip(".")


def _last_of(root: Path, series: str, base: str, earlier: Sequence[Earlier]) -> Earlier | None:
    """Returns the last review of the series, or None.

    A review whose commit the base has taken in was of an earlier change, though the branch has kept its name.
    """
    last = next((review for review in reversed(earlier) if review.series == series), None)
    if last and last.head and History(root).holds(base, last.head):
        return None
    return last


def _new_since(
    comparison: Comparison,
    earlier: Earlier,
    ends: tuple[str, str],
    patches: Mapping[str, str],
    fingerprints: Mapping[str, str],
) -> dict[str, str]:
    """Returns the patches that the earlier review did not see.

    A file that it saw otherwise shows only what came since. It shows its whole change if the earlier commits are gone,
    as after a force-push, or if a rebase has changed the file too.
    """
    base, head = ends
    new = {path: patch for path, patch in patches.items() if earlier.fingerprints.get(path) != fingerprints[path]}
    if all(commit and commit_id(comparison.root, commit) for commit in (earlier.base, earlier.head)):
        rebased = {path for change in comparison.changes(earlier.base, base) for path in (change.path, change.old_path)}
        since = [
            change
            for change in comparison.changes(earlier.head, head)
            if change.old_path in earlier.fingerprints and rebased.isdisjoint((change.path, change.old_path))
        ]
        since = [change for change in since if change.path in new or change.path in earlier.fingerprints]
        new.update(comparison.patches(earlier.head, head, since))
    return dict(sorted(new.items()))


def _guidance(root: Path, base: str) -> str:
    """Returns the repository's REVIEW.md, then the project's own if the project is a folder of it."""
    names = dict.fromkeys(["REVIEW.md", line(root, "rev-parse", "--show-prefix") + "REVIEW.md"])
    texts = (git(root, "cat-file", "blob", f"{base}:{name}") for name in names if base)
    raw = "\n\n".join(filter(None, texts)).encode("utf-8", "surrogateescape")
    text = "\n".join(raw[:_MAX_GUIDANCE].decode("utf-8-sig", "replace").splitlines()).strip()
    if len(raw) > _MAX_GUIDANCE:
        text += "\n\n(The rest of REVIEW.md is over the limit of 16 KB.)"
    return text
