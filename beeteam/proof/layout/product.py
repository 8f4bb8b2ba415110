"""Finds the files of a project that have a test's path, and are part of the product all the same."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from pathlib import PurePosixPath

from beeteam.proof.layout.imports import Modules
from beeteam.proof.test_files import is_runner_file, is_surely_test, is_test_file, subject_of

CODE = tuple(".py .js .jsx .mjs .cjs .ts .tsx .mts .cts .go .rs .rb .php .c .h .cc .cpp .hpp .java .kt .cs".split())  # noqa: SIM905
MENTION = r"(^|[^a-z])(tests?|spec|e2e)([^a-z]|$)"  # A file that uses one with a test's path has such a word.
_SPEC = "spec"  # It is an everyday word, so such a folder needs less evidence than one called `test`.
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod")
_WORKSPACES = ("packages", "crates", "libs")
# Code that may well import a helper of the tests, and that the project does not ship.
_TOOLING = re.compile(
    r"(?:^|/)(?:\.|setup\.py$|(?:scripts|tools|docs?)/)|\.(?:config|conf|stories)\."
    r"|(?<![a-z])(?:test|mock|fixture|bench|example|demo|gulpfile|gruntfile)",
    re.I,
)
_TEST = re.compile(
    r"""^[ \t]*(?:(?:async[ ])?def[ ]test.*\n(?:[ \t].*\n|\n){0,40}?.*(?:assert|raises)|func[ ]Test|@Test\b|TEST\w*\(
    |(?:test|it|describe|RSpec\.describe)(?:\.\w+)*[ (]+["'`A-Z\[])""",
    re.M | re.X,
)

Read = Callable[[Collection[str]], Mapping[str, str]]


def is_product_code(path: str) -> bool:
    """Returns whether the file's path alone shows it to be code that the project ships."""
    return path.endswith(CODE) and not (is_test_file(path) or is_runner_file(path) or _TOOLING.search(path))


class Evidence:
    """Weighs what one state of a project shows. `read` returns the texts of some of its `paths`."""

    def __init__(self, paths: Collection[str], read: Read) -> None:
        self._paths = set(paths)
        self._read = read
        self._tests = [path for path in paths if is_test_file(path)]
        self._doubtful = {path for path in self._tests if not (is_surely_test(path) or is_runner_file(path))}
        self._modules = Modules(self._doubtful)

    def product_files(self, users: Mapping[str, str]) -> set[str]:
        """Returns the product's files among those with a test's path. `users` is the product code that may use one."""
        used = self._used_by(users)
        due = used | {path for path in self._doubtful if _is_in_main_source_set(path)}
        for folder, paths in self._doubtful_folders().items():
            due.update(self._shown_by_folder(folder, paths, used))
        seen: set[str] = set()
        product: set[str] = set()
        while due:
            seen |= due
            texts = {path: text for path, text in self._read(due).items() if not _TEST.search(text)}
            product.update(texts)
            due = self._used_by(texts) - seen
        return product

    def _used_by(self, texts: Mapping[str, str]) -> set[str]:
        """Returns the doubtful files that this code imports, and the data under `spec/` that it names."""
        data = [path for path in self._doubtful if not path.endswith(CODE) and _folder_in_doubt(path).name == _SPEC]
        used = set()
        for user, text in texts.items():
            if user.endswith(CODE):
                used |= self._modules.imported_by(user, text)
                about_spec = "\n".join(line for line in text.splitlines() if _SPEC in line.lower())
                names = set(re.findall(r"""([\w.-]+)["'`]""", about_spec))
                used.update(path for path in data if posixpath.basename(path) in names)
        return used

    def _doubtful_folders(self) -> dict[PurePosixPath, list[str]]:
        """Returns each folder called `spec` or `test`, with the code that only this name makes a test."""
        folders = defaultdict(list)
        for path in self._doubtful:
            folder = _folder_in_doubt(path)
            if folder.name and path.endswith(CODE):
                folders[folder].append(path)
        return folders

    def _shown_by_folder(self, folder: PurePosixPath, paths: list[str], used: set[str]) -> list[str]:
        """Returns those of the folder's files that the folder as a whole shows to be the product's."""
        is_spec = folder.name == _SPEC
        has_manifest = any(str(folder / name) in self._paths for name in _MANIFESTS)
        if has_manifest and folder.parent.name in _WORKSPACES:
            return paths
        if self._holds_tests(folder, paths):
            if is_spec:
                return self._with_a_test_beside(paths)
            return []
        is_in_package = folder.parent.name and str(folder.parent / "__init__.py") in self._paths
        if is_spec or is_in_package or not used.isdisjoint(paths) or self._is_under_test(paths):
            return paths
        return []

    def _holds_tests(self, folder: PurePosixPath, paths: list[str]) -> bool:
        """Says whether tests stand in the folder. If the project has none elsewhere, they must be here."""
        inside = {path for path in self._tests if path.startswith(f"{folder}/")}
        of_its_own = {path for path in inside if re.search(r"/(?:__)?tests(?:__)?/", path)}
        others = inside - of_its_own - set(paths)
        if any(path.endswith(CODE) for path in others):
            return True
        if not of_its_own and len(inside) == len(self._tests):
            return True
        return any(map(_TEST.search, self._read(paths).values()))

    def _with_a_test_beside(self, paths: list[str]) -> list[str]:
        tested = {(posixpath.dirname(path), subject_of(path)) for path in self._named_tests()}
        return [path for path in paths if (posixpath.dirname(path), subject_of(path)) in tested]

    def _is_under_test(self, paths: list[str]) -> bool:
        """Says whether a test is named after one of the files, and after no other code."""
        tested = set(map(subject_of, self._named_tests()))
        tested -= {subject_of(path) for path in self._paths if not is_test_file(path)}
        return not tested.isdisjoint(map(subject_of, paths))

    def _named_tests(self) -> list[str]:
        return [path for path in self._tests if is_test_file(posixpath.basename(path))]


def _folder_in_doubt(path: str) -> PurePosixPath:
    """Returns the folder whose name alone makes the file a test, if that is `spec` or `test`. Else it has no name."""
    parts = PurePosixPath(path).parts
    for index, name in enumerate(parts[:-1]):
        if name in (_SPEC, "test") and not is_test_file("/".join([*parts[:index], "_", *parts[index + 1 :]])):
            return PurePosixPath(*parts[: index + 1])
    return PurePosixPath()


def _is_in_main_source_set(path: str) -> bool:
    """Maven and Gradle ship all that stands under `src/main`."""
    module, source_set, _ = f"/{path}".partition("/src/main/")
    return bool(source_set) and not is_test_file(f"{module}/_".lstrip("/"))
