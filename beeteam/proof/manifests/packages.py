"""Finds the suites that a change bears on, in a project with several languages or packages."""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from beeteam.proof import manifests
from beeteam.proof.folders import walk
from beeteam.proof.manifests.reading import text
from beeteam.proof.parts import is_prose
from beeteam.proof.test_files import declares_tests, is_test_file

_SUFFIXES = {
    "JavaScript": (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"),
    "Python": (".py", ".pyi"),
    "Ruby": (".rb",),
    "PHP": (".php",),
    "Rust": (".rs",),
    "Go": (".go",),
    "JVM": (".java", ".kt", ".scala", ".groovy"),
    "Elixir": (".ex", ".exs"),
    ".NET": (".cs", ".fs"),
    "Swift": (".swift",),
}
_WITH_WHOLE_PATHS = ("JavaScript", "Python", "Go")  # Other runners may give only the end of a test file's path.
# A manifest in or below one of these is a sample, or someone else's.
_NO_PACKAGES = {"doc", "docs", "example", "examples", "samples", "demo", "fixtures", "templates", "vendor"}


class Package(NamedTuple):
    """A folder whose manifest gives a suite for one language."""

    root: Path  # of the project
    folder: Path
    language: str
    command: str  # as it is run in the folder

    @property
    def line(self) -> str:
        """The command as it is run in the project's root."""
        return manifests.from_root(self.root, self.folder, self.command)


def beyond(suite: str, tested: Collection[str], root: Path, changed: Iterable[str]) -> list[Package]:
    """Returns the packages with tests that hold a changed file, and that `suite` leaves out.

    `tested` has the files in which that suite names tests. A changed file that is in no language of its own, such as a
    template, belongs to every package around it.
    """
    packages_in = functools.cache(functools.partial(_packages_in, root))
    left_out = []
    for path in changed:
        around = [package for folder in _folders_above(path) for package in packages_in(folder)]
        for language in _languages_of(path):
            of_language = [package for package in around if package.language == language]
            left_out += _in_doubt(of_language, suite, tested)
    untested = [package for package in dict.fromkeys(left_out) if not _is_among(package, tested)]
    return list(filter(_has_tests, untested))


def any_has_tests(root: Path) -> bool:
    """Returns whether the project has a package whose suite a change to it would be held to."""
    folders = (folder.relative_to(root).as_posix() for folder, _ in walk(root))
    eligible = (folder for folder in folders if folder in _folders_above(f"{folder}/file"))
    return any(_has_tests(package) for folder in eligible for package in _packages_in(root, folder))


def joined(lines: Sequence[str]) -> str:
    """Returns one line that runs each of the suites, also after a failure, and that fails if one does."""
    if len(lines) == 1:
        return lines[0]
    return "; ".join(["failed=0", *(f"({line}) || failed=1" for line in lines), "exit $failed"])


def _in_doubt(nested: list[Package], suite: str, tested: Collection[str]) -> list[Package]:
    """Returns which of a file's packages of one language, from the outermost in, the suite may leave out.

    An outer command is taken to reach the inner packages, unless its runner names each test's file and so can tell.
    """
    if suite not in [package.line for package in nested]:
        return nested[:1]
    innermost = nested[-1]
    names_files = any(file.endswith(_SUFFIXES[innermost.language]) for file in tested)
    if innermost.line != suite and innermost.language in _WITH_WHOLE_PATHS and names_files:
        return [innermost]
    return []


def _is_among(package: Package, tested: Collection[str]) -> bool:
    files = (package.root / file for file in tested if file.endswith(_SUFFIXES[package.language]))
    return any(file.is_relative_to(package.folder) for file in files)


def _packages_in(root: Path, folder: str) -> list[Package]:
    suites = manifests.suites_by_language(root / folder, root)
    return [Package(root, root / folder, language, command) for language, command in suites.items()]


def _folders_above(path: str) -> Iterator[str]:
    """Yields the folders that may be packages with this file, from the root down."""
    for folder in reversed(PurePosixPath(path).parents):
        if folder.name in _NO_PACKAGES or folder.name.startswith(".") or is_test_file(f"{folder}/"):
            return
        yield str(folder)


def _languages_of(path: str) -> list[str]:
    if is_prose(path) or path.startswith("."):
        return []
    return [language for language, suffixes in _SUFFIXES.items() if path.endswith(suffixes)] or list(_SUFFIXES)


def _has_tests(package: Package) -> bool:
    """A manifest gives a command even where there is nothing for it to run."""
    suffixes = _SUFFIXES[package.language]
    files = (folder / name for folder, names in walk(package.folder) for name in names if name.endswith(suffixes))
    if package.language == "Rust":
        return any(declares_tests(file.name, text(file)) for file in files)
    return any(is_test_file(file.relative_to(package.folder).as_posix()) for file in files)
