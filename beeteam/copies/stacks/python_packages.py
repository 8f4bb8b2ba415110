"""Reads what a Python project asks for, and what an environment has installed of the project itself."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import Distribution
from pathlib import Path
from urllib.parse import unquote, urlsplit

from beeteam.copies.stacks.mirror import script_text
from beeteam.copies.stacks.stack import NewCopy

_POINTER = re.compile(r".*\.(pth|egg-link)|_.*editable.*\.py")
_NAME = re.compile(r"""^\s*(?:setup\(\s*)?name\s*=\s*["']?([\w.-]+)""", re.MULTILINE)
_SOURCE_FOLDERS = ("", "src", "lib", "python")
_LIST = r"""\[(?:"[^"]*"|'[^']*'|[^]"'])*\]"""
_TABLE = r"^\[+(?:[\w.-]*dependenc[\w.-]*|tool\.uv[\w.-]*|options\.extras_require)\]+.*(?:\n(?!\[).*)*"
_REQUIREMENTS = re.compile(
    rf"{_TABLE}|\b(?:dependencies|install_requires)\s*=\s*{_LIST}|^install_requires\s*=.*(?:\n[ \t].*)*", re.MULTILINE
)


@dataclass(frozen=True)
class LocalInstall:
    info: Path  # its .dist-info folder
    source: Path
    editable: bool


@dataclass(frozen=True)
class FixedInstalls:
    """The project's own packages that are installed as they once were, so that no change reaches them."""

    import_folders: list[Path]  # in the copy; with these first on the import path, its sources are what runs
    problems: list[str]  # about the packages that their sources cannot stand in for


def requirements(manifest: Path, without: tuple[str, ...] = ()) -> list[str]:
    """Returns the words in which a manifest or a lock file states its dependencies.

    `without` has the beginnings of the tables to leave out.
    """
    text = re.sub(r"(?m)(^|\s)#.*", "", manifest.read_text("utf-8-sig", "replace"))
    if manifest.suffix in (".toml", ".py", ".cfg"):
        text = "\n".join(part for part in _REQUIREMENTS.findall(text) if not part.startswith(without))
    return re.findall(r"""[^\s,"'\[\]]+""", text)


def pointers(site: Path) -> list[Path]:
    """Returns the files by which editable installs lead to their sources."""
    return [file for file in site.iterdir() if _POINTER.fullmatch(file.name)]


def local_installs(sites: Iterable[Path]) -> Iterator[LocalInstall]:
    """Yields the packages that were installed from a folder."""
    for record in (record for site in sites for record in site.glob("*.dist-info/direct_url.json")):
        try:
            origin = json.loads(record.read_bytes())
            source = Path(unquote(urlsplit(origin["url"]).path))
            yield LocalInstall(record.parent, source, bool(origin["dir_info"].get("editable")))
        except (ValueError, LookupError):
            continue


def fixed_installs(copy: NewCopy, sites: list[Path]) -> FixedInstalls:
    """Finds the installs of the project that are not editable. A set-up command is left to renew them itself."""
    fixed = FixedInstalls([], [])
    if copy.has_setup:
        return fixed
    for info, source in _own_packages(copy, sites).items():
        files = Distribution.at(info).files or []
        modules = {file.parts[0] for file in files if file.suffix == ".py"} - {".."}
        if not modules or any(map(_POINTER.fullmatch, modules)):
            continue
        folders = (source / name for name in _SOURCE_FOLDERS)
        folder = next((folder for folder in folders if all((folder / name).exists() for name in modules)), None)
        if folder and not any(file.suffix == ".so" for file in files):
            fixed.import_folders.append(folder)
        else:
            fixed.problems.append(
                f"Python imports an installed version of {_name(info)}, which no change to the project reaches. "
                "Install it with: pip install -e ."
            )
    return fixed


def _own_packages(copy: NewCopy, sites: list[Path]) -> dict[Path, Path]:
    """Returns the .dist-info folder of each of the project's packages, with its source folder in the copy."""
    manifests = (script_text(copy.root / name) for name in ("pyproject.toml", "setup.cfg", "setup.py"))
    names = {_normal(match[1]) for match in map(_NAME.search, manifests) if match}
    packages = {info: copy.root for site in sites for info in site.glob("*.dist-info") if _normal(_name(info)) in names}
    for install in local_installs(sites):
        source = copy.mirror.moved(install.source)
        if install.editable:
            packages.pop(install.info, None)
        elif source.is_relative_to(copy.mirror.copy) and source.is_dir():
            packages[install.info] = source
    return packages


def _name(info: Path) -> str:
    return info.name.partition("-")[0]


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
