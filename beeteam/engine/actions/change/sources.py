"""Tells a change's source from its tests, and makes the states of the project that lack some of that source."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence

from beeteam.engine.referee import harness
from beeteam.engine.states import States
from beeteam.proof import edited_tests, inline_tests, layout, manifests, parts
from beeteam.proof.change.noticing import SourcePart
from beeteam.proof.edited_tests import Edit
from beeteam.repo import git
from beeteam.report.change import Place
from beeteam.text import one_line


class Sources:
    """Holds one change, as the snapshots before and after it."""

    def __init__(self, states: States, base: str, candidate: str) -> None:
        self._states = states
        self._snapshots = states.snapshots
        self.base = base
        self.candidate = candidate
        self.edits: dict[str, Edit] = edited_tests.between(states.snapshots, base, candidate)

    @functools.cached_property
    def only_tests(self) -> str:
        """Returns the base with the change's tests and their runner's config, and nothing else of it."""
        config = harness.edited_config(self._snapshots, self.base, self.candidate)
        state = self._snapshots.overlay(self.base, self.candidate, [*filter(self._is_test, self.edits), *config])
        beside_code = {
            path: inline_tests.laid_over(path, self._text(self.base, path), self._text(self.candidate, path))
            for path in self.edits
            if not self._is_test(path) and self._snapshots.read(self.base, path) is not None
        }
        contents = {path: text.encode("utf-8", "surrogateescape") for path, text in beside_code.items()}
        return self._states.with_files(state, contents)

    def parts(self) -> list[SourcePart]:
        """Returns the parts of the change's source: no test, manifest, hidden file or file that a review leaves out."""
        source_parts = []
        for path, old_path in self._changed_paths().items():
            is_hidden = any(name.startswith(".") for name in path.split("/"))
            is_read = path in self._states.run.recipe.scope.fingerprints
            if is_read and not (is_hidden or self._is_test(path) or manifests.is_manifest(path)):
                source_parts += self._parts_of(path, old_path)
        return source_parts

    def without(self, group: Sequence[SourcePart]) -> str:
        """Returns the change with these parts taken back."""
        contents = {}
        for path in dict.fromkeys(member.path for member in group):
            of_file = [member.part for member in group if member.path == path]
            contents[path] = parts.taken_back(self._snapshots.read(self.candidate, path), of_file)
        as_on_base = [path for path, text in contents.items() if text == self._snapshots.read(self.base, path)]
        state = self._snapshots.overlay(self.candidate, self.base, as_on_base)
        rewritten = {path: text or b"" for path, text in contents.items() if path not in as_on_base}
        return self._states.with_files(state, rewritten)

    def _is_test(self, path: str) -> bool:
        return layout.is_test(self._snapshots, path, self.base, self.candidate)

    def _changed_paths(self) -> Mapping[str, str]:
        """Returns each changed path with the one that it had on the base, so that a moved file is not all new."""
        listing = ("diff-tree", "-r", "-z", "--name-status", "--find-renames", f"--relative={self._snapshots.prefix}")
        fields = iter(git.split(self._snapshots.objects.run(*listing, self.base, self.candidate)))
        paths = {}
        for status in fields:
            old_path = next(fields)
            new_path = old_path
            if status.startswith("R"):
                new_path = next(fields)
            paths[new_path] = old_path
        return paths

    def _parts_of(self, path: str, old_path: str) -> list[SourcePart]:
        after = self._snapshots.read(self.candidate, path)
        text = self._text(self.candidate, path)
        lines = (after or b"").splitlines(keepends=True)
        source_parts = []
        for part in parts.parts_of(path, self._snapshots.read(self.base, old_path), after):
            without = (part.without or b"").decode("utf-8", "surrogateescape")
            if not (path in self.edits and inline_tests.have_same_code(path, text, without)):
                own_lines = b"".join(lines[part.span.start : part.span.stop])
                source_parts.append(SourcePart(path, part, own_lines.decode("utf-8", "replace")))
        return source_parts

    def _text(self, snapshot: str, path: str) -> str:
        return (self._snapshots.read(snapshot, path) or b"").decode("utf-8", "surrogateescape")


def place_of(source_part: SourcePart) -> Place:
    """Returns where the part stands, from its first line that is not blank."""
    lines = source_part.text.splitlines()
    filled = [number for number, line in enumerate(lines) if line.strip()]
    if not filled:
        deleted = source_part.part.old.decode("utf-8", "replace").strip().partition("\n")[0]
        return Place(
            path=source_part.path,
            line=source_part.part.line,
            end_line=source_part.part.line,
            code=one_line(f"- {deleted}", 120),
        )
    first = source_part.part.line + filled[0]
    last = source_part.part.line + filled[-1]
    return Place(path=source_part.path, line=first, end_line=last, code=one_line(lines[filled[0]], 120))
