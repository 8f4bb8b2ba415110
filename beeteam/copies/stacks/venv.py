"""A Python environment in the project, under any name: a virtual one, or one of conda's."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from beeteam.copies.stacks import python_packages
from beeteam.copies.stacks.mirror import Mirror, own_text, replace_text, script_text
from beeteam.copies.stacks.stack import Fitted, NewCopy, Project, Stack, paths_in

# Small ignored files that imports or interpreters need.
_SMALL_FILES = ("_version.py", "*.egg-info", ".python-version")
_PATH_DEPENDENCY = r"""(?:^\s*(?:-e|--editable|-r|-c|-f|--find-links)?[ =]*|file:|["'])(\.\./[^\s"'\[;#]+)"""
_LONGEST_SHEBANG = 127

_POETRY_GROUPS = ("[tool.poetry.dev-", "[tool.poetry.group.")  # pip does not install these.


def is_environment(folder: Path) -> bool:
    """Returns whether the folder is a virtual environment or one of conda's."""
    return os.path.isfile(folder / "pyvenv.cfg") or os.path.isdir(folder / "conda-meta")


def site_folders(environment: Path) -> list[Path]:
    """Returns the folders that an environment's packages are installed in."""
    return sorted({site.resolve() for site in environment.glob("lib*/*/site-packages")})


class Venv(Stack):
    manifests = ("pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "requirements/*.txt")

    def clones(self, project: Project) -> dict[str, Path]:
        # direnv and pixi keep an environment deep in an ignored folder, where only its variable shows it.
        active = [Path(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)]
        candidates = [*project.absent, *_within(project, active)]
        environments = project.originals(path for path in candidates if is_environment(project.top / path))
        interpreters = [(folder / "bin/python").resolve().parent.parent for folder in environments.values()]
        return {**project.ignored(*_SMALL_FILES), **project.originals(_within(project, interpreters)), **environments}

    def path_dependencies(self, manifest: Path) -> Iterator[Path]:
        if manifest.suffix == ".toml":
            yield from paths_in(manifest, r"""(?:\bpath\s*=\s*["']|file:)(\.\./[^"']+)""")
        elif manifest.suffix == ".txt":
            yield from paths_in(manifest, _PATH_DEPENDENCY)

    def linked_dependencies(self, folder: Path) -> list[Path]:
        if not is_environment(folder):
            return []
        return [install.source for install in python_packages.local_installs(site_folders(folder)) if install.editable]

    def is_build_cache(self, folder: Path) -> bool:
        return folder.name in (".mypy_cache", ".ruff_cache")

    def fit(self, copy: NewCopy) -> Fitted:
        added: list[Path] = []
        problems: list[str] = []
        for environment in filter(is_environment, copy.clones):
            _relocate_programs(copy.mirror, environment)
            for site in site_folders(environment):
                if site.is_relative_to(environment):
                    added += _relocate_installs(copy.mirror, site)
                    problems += _prefer_sources(copy, site)
        return Fitted(added=added, problems=problems)

    def dependencies(self, manifest: Path) -> object:
        return python_packages.requirements(manifest, without=_POETRY_GROUPS)

    def installer(self, folder: Path, manifest: Path) -> str | None:
        environments = (path for path in sorted(folder.iterdir()) if is_environment(path) and not path.is_symlink())
        environment = next(environments, None)
        if environment is None:
            return None
        wanted = ["-e", os.path.relpath(manifest.parent, folder) + "/"]
        if manifest.suffix == ".txt":
            wanted = ["-r", os.path.relpath(manifest, folder)]
        python = f"{environment.name}/bin/python"
        if (environment / "bin/pip").exists():
            return shlex.join([python, "-m", "pip", "install", *wanted])
        return shlex.join(["uv", "pip", "install", "--python", python, *wanted])


def _within(project: Project, paths: list[Path]) -> list[str]:
    """Returns the paths that lie in the repository and are not folders of the snapshot, relative to its top."""
    real = (path.resolve() for path in paths)
    inside = (str(path.relative_to(project.top)) for path in real if project.top in path.parents)
    return [path for path in inside if path not in project.folders]


def _relocate_programs(mirror: Mirror, environment: Path) -> None:
    for program in environment.glob("bin/*"):
        text = own_text(program)
        rewritten = _with_usable_shebang(mirror.rewrite(text), environment)
        if rewritten != text:
            replace_text(program, rewritten)


def _with_usable_shebang(script: str, environment: Path) -> str:
    first, _, rest = script.partition("\n")
    if first.startswith(f"#!{environment}/bin/python") and (len(first) > _LONGEST_SHEBANG or " " in str(environment)):
        return f"#!/bin/sh\n'''exec' {shlex.quote(f'{environment}/bin/python')} \"$0\" \"$@\"\n' '''\n{rest}"
    return script


def _relocate_installs(mirror: Mirror, site: Path) -> list[Path]:
    """Points editable installs at the copy's sources. Returns the folders that had to be made for them."""
    pointers = python_packages.pointers(site)
    mirror.relocate([*pointers, *site.glob("*.dist-info/direct_url.json")])
    lines = (line for pointer in pointers for line in script_text(pointer).splitlines())
    strict = [Path(line) for line in lines if re.fullmatch(r"/.*/__editable__[^/]*", line)]
    strict = [folder for folder in strict if folder.is_relative_to(mirror.copy)]
    for folder in strict:
        _link_sources(mirror, folder)
    return strict


def _link_sources(mirror: Mirror, folder: Path) -> None:
    """A strict editable install of setuptools is an ignored folder with a link to each source file."""
    original = mirror.original(folder)
    for link in filter(Path.is_symlink, original.rglob("*")):
        twin = folder / link.relative_to(original)
        twin.parent.mkdir(parents=True, exist_ok=True)
        twin.unlink(missing_ok=True)
        twin.symlink_to(mirror.moved(link.readlink()))


def _prefer_sources(copy: NewCopy, site: Path) -> list[str]:
    """Puts the copy's sources on `sys.path`, ahead of installs of the project that are not editable.

    Returns a message for each install that cannot be overridden in this way, such as a compiled one.
    """
    fixed = python_packages.fixed_installs(copy, [site])
    pointer = site / "_bee_team_sources.pth"
    pointer.unlink(missing_ok=True)
    if fixed.import_folders:
        pointer.write_text(f"import sys; sys.path[:0] = {list(map(str, fixed.import_folders))!a}\n")
    return fixed.problems
