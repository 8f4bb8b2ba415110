"""Tells a change's source from its tests, and makes the states of the project that lack some of that source."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence

from beeteam.engine.states import States
from beeteam.proof import edited_tests, inline_tests, manifests, parts
from beeteam.proof.change.noticing import SourcePart
from beeteam.proof.edited_tests import Edit
from beeteam.proof.test_files import is_test_file
from beeteam.repo import git
from beeteam.report.change import Place
from beeteam.text import one_line


class Sources:
    def __init__(self, states: States, base: str, candidate: str) -> None:
        self._states = states
        self._snapshots = states.snapshots
        self.base, self.candidate = base, candidate
        self.edits: dict[str, Edit] = edited_tests.between(states.snapshots, base, candidate)

    @functools.cached_property
    def only_tests(self) -> str:
        """Returns the base with the change's tests, and nothing else of it."""
        state = self._snapshots.overlay(self.base, self.candidate, filter(is_test_file, self.edits))
        beside_code = {
            path: inline_tests.laid_over(path, self._text(self.base, path), self._text(self.candidate, path))
            for path in self.edits
            if not is_test_file(path) and self._snapshots.read(self.base, path) is not None
        }
        contents = {path: text.encode("utf-8", "surrogateescape") for path, text in beside_code.items()}
        return self._states.with_files(state, contents)

    def parts(self) -> list[SourcePart]:
        """Returns the parts of the change's source: no test, manifest, hidden file or file that a review leaves out."""
        found = []
        for path, old_path in self._changed_paths().items():
            is_hidden = any(name.startswith(".") for name in path.split("/"))
            is_read = path in self._states.run.recipe.scope.fingerprints
            if is_read and not (is_hidden or is_test_file(path) or manifests.is_manifest(path)):
                found += self._parts_of(path, old_path)
        return found

    def without(self, group: Sequence[SourcePart]) -> str:
        """Returns the change with these parts taken back."""
        contents = {}
        for path in dict.fromkeys(one.path for one in group):
            own = [one.part for one in group if one.path == path]
            contents[path] = parts.taken_back(self._snapshots.read(self.candidate, path), own)
        as_on_base = [path for path, text in contents.items() if text == self._snapshots.read(self.base, path)]
        state = self._snapshots.overlay(self.candidate, self.base, as_on_base)
        return self._states.with_files(state, {p: text or b"" for p, text in contents.items() if p not in as_on_base})

    def _changed_paths(self) -> Mapping[str, str]:
        """Returns each changed path with the one that it had on the base, so that a moved file is not all new."""
        listing = ("diff-tree", "-r", "-z", "--name-status", "--find-renames", f"--relative={self._snapshots.prefix}")
        fields = iter(git.split(self._snapshots.objects.run(*listing, self.base, self.candidate)))
        paths = {}
        for status in fields:
            old_path = next(fields)
            paths[next(fields) if status.startswith("R") else old_path] = old_path
        return paths

    def _parts_of(self, path: str, old_path: str) -> list[SourcePart]:
        after = self._snapshots.read(self.candidate, path)
        text, lines = self._text(self.candidate, path), (after or b"").splitlines(keepends=True)
        found = []
        for part in parts.parts_of(path, self._snapshots.read(self.base, old_path), after):
            without = (part.without or b"").decode("utf-8", "surrogateescape")
            if not (path in self.edits and inline_tests.have_same_code(path, text, without)):
                own_lines = b"".join(lines[part.span.start : part.span.stop])
                found.append(SourcePart(path, part, own_lines.decode("utf-8", "replace")))
        return found

    def _text(self, snapshot: str, path: str) -> str:
        return (self._snapshots.read(snapshot, path) or b"").decode("utf-8", "surrogateescape")


def place_of(one: SourcePart) -> Place:
    """Returns where the part stands, from its first line that is not blank."""
    lines = one.text.splitlines()
    filled = [number for number, line in enumerate(lines) if line.strip()]
    if not filled:
        deleted = one.part.old.decode("utf-8", "replace").strip().partition("\n")[0]
        return Place(path=one.path, line=one.part.line, end_line=one.part.line, code=one_line(f"- {deleted}", 120))
    first, last = one.part.line + filled[0], one.part.line + filled[-1]
    return Place(path=one.path, line=first, end_line=last, code=one_line(lines[filled[0]], 120))
