"""Finds the files of a project that one of its files imports, from the text alone."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

_FOLDER_MODULES = ("__init__", "index", "mod")
# Only at the margin, since an import within a function or under a condition often serves a self-test.
_PYTHON = re.compile(r"^(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|.*)", re.M)
_QUOTED = re.compile(
    r"""^(?:import|export|const|let|var|module\.|exports\.|require|\#include|\}|[ \t]+\w+:[ \t]*require)
    [^"'\n]*?(?:(?<=require)|(?<=import)|(?<=include)|from|_relative|_once)[ \t(]*["']([^"'\n]+)["']""",
    re.M | re.X,
)
_GO = re.compile(r"^import[ \t]+(\([^)]*\)|.*)", re.M)
_RUST = re.compile(r"((?:#\[.*\]\s*)*)^(?:pub\S*[ \t]+)?mod[ \t]+(\w+);", re.M)


class Modules:
    """Holds some files of a project, under each name by which an import can mean them."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: defaultdict[str, set[str]] = defaultdict(set)
        self._go_packages: defaultdict[str, set[str]] = defaultdict(set)
        for path in paths:
            if path.endswith(".go"):
                self._go_packages[posixpath.dirname(path)].add(path)
            else:
                for name in _names_of(path):
                    self._by_name[name].add(path)

    def imported_by(self, path: str, text: str) -> set[str]:
        """Returns those of the files that the file with this path and text imports."""
        if path.endswith(".go"):
            return self._in_go_packages(text)
        if path.endswith(".py"):
            names = _python_imports(path, text)
        elif path.endswith(".rs"):
            names = _rust_modules(path, text)
        else:
            names = _quoted_imports(path, text)
        is_python = path.endswith(".py")
        imported = {file for name in names for file in self._by_name.get(name, ())}
        return {file for file in imported if file.endswith(".py") == is_python}

    def _in_go_packages(self, text: str) -> set[str]:
        imported = set()
        for name in re.findall(r'"([^"\n]+)"', " ".join(_GO.findall(text))):
            for folder, paths in self._go_packages.items():
                if name.endswith(f"/{folder}"):
                    imported.update(paths)
        return imported


def _names_of(path: str) -> Iterator[str]:
    """Yields the file's names from the project's root, which start with a slash, and from each folder above it.

    The name of a file without its folder is left out, since another library's module may well have it too.
    """
    file = PurePosixPath(path)
    spellings = [file, file.with_suffix("")]
    if file.stem in _FOLDER_MODULES:
        spellings.append(file.parent)
    for spelling in spellings:
        yield f"/{spelling}"
        for start in range(max(1, len(spelling.parts) - 1)):
            yield "/".join(spelling.parts[start:])


def _beside(path: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(path), relative))


def _python_imports(path: str, text: str) -> Iterator[str]:
    for package, listed in _PYTHON.findall(text):
        dotted = package.lstrip(".")
        levels = len(package) - len(dotted)
        members = [member.split()[0] for member in re.sub(r"#.*|[()]", "", listed).split(",") if member.strip()]
        for member in members:
            parts = f"{dotted}.{member}".strip(".").split(".")
            for length in range(1, len(parts) + 1):  # Each package on the way is loaded too.
                name = "/".join(parts[:length])
                if levels:
                    name = _beside(path, "../" * (levels - 1) + name)
                yield name


def _rust_modules(path: str, text: str) -> Iterator[str]:
    folder = PurePosixPath(path).stem
    if folder in ("lib", "main", "mod"):
        folder = "."
    for attributes, name in _RUST.findall(text):
        if "test" not in attributes:
            yield _beside(path, f"{folder}/{name}")


def _quoted_imports(path: str, text: str) -> Iterator[str]:
    """Yields the names in imports of JavaScript, Ruby, PHP and C. TypeScript names its own files with `.js`."""
    for written in _QUOTED.findall(text):
        name = re.sub(r"\.[cm]?js$", "", written)
        if "/" in name:
            yield _beside(path, name)
            yield re.sub(r"^[@~#]/", "", name)
