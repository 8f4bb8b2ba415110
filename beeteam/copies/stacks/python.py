"""Makes Python import the copy's code, however the project is installed."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from importlib.metadata import Distribution
from pathlib import Path
from urllib.parse import unquote, urlsplit

from beeteam.copies.stacks.mirror import Mirror, children, script_text
from beeteam.repo.wording import listed

# The files by which an editable install leads to the project's code.
_POINTER = re.compile(r".*\.(pth|egg-link)|_.*editable.*\.py")
_NAME = re.compile(r"""^\s*(?:setup\(\s*)?name\s*=\s*["']?([\w.-]+)""", re.M)
_ASK_SECONDS = 20


def is_venv(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg")


def link_venv(mirror: Mirror, source: Path, target: Path) -> None:
    """Makes a virtual environment of links to the packages of `source`, with scripts and editable installs its own."""
    for site in source.glob("lib*/*/site-packages"):
        if not site.parent.parent.is_symlink():
            _link_packages(mirror, site, target / site.relative_to(source))
    for program, twin in children(source / "bin", target / "bin") if (source / "bin").is_dir() else ():
        text = "" if program.is_symlink() else script_text(program)
        if text:
            mirror.script(program, twin, _script_for(mirror, text, source, target))
        else:
            twin.symlink_to(program)
    for child, twin in children(source, target):
        if child.is_file():
            shutil.copyfile(child, twin)
        else:
            twin.symlink_to(os.readlink(child) if child.is_symlink() else child)


def _script_for(mirror: Mirror, text: str, source: Path, target: Path) -> str:
    text = mirror.rewrite(text)
    if source.is_symlink():
        text = text.replace(os.path.realpath(source), str(target))
    first, _, rest = text.partition("\n")
    if first.startswith(f"#!{target}") and (len(first) > 127 or " " in str(target)):  # more than a #! line can hold
        return f"#!/bin/sh\n'''exec' \"{target}/bin/python\" \"$0\" \"$@\"\n' '''\n{rest}"
    return text


def _link_packages(mirror: Mirror, site: Path, target: Path) -> None:
    for child, twin in children(site, target):
        if _POINTER.fullmatch(child.name):
            text = script_text(child)
            twin.write_bytes(os.fsencode(mirror.rewrite(text)))
            for line in text.splitlines():
                if (farm := mirror.inside(line)) and farm.name.startswith("__editable__"):
                    _link_farm(mirror, mirror.project / farm, mirror.copy / farm)
        elif child.suffix == ".dist-info" and _installed_from(mirror, Distribution.at(child))[0]:
            # A tool that installs the project anew first deletes these files.
            shutil.copytree(child, twin)
            (twin / "direct_url.json").write_text(mirror.rewrite((child / "direct_url.json").read_text()))
        elif child.name != "__pycache__":
            mirror.link(child, twin)


def _link_farm(mirror: Mirror, source: Path, target: Path) -> None:
    """A strict editable install of setuptools is an ignored folder with a link to each source file."""
    for child, twin in children(source, target) if source.is_dir() else ():
        if child.is_symlink():
            twin.symlink_to(mirror.moved(os.readlink(child)))
        elif child.name != "__pycache__":
            _link_farm(mirror, child, twin)


def _installed_from(mirror: Mirror, package: Distribution) -> tuple[Path | None, bool]:
    """The project's folder that the package was installed from, if any, and whether the install is editable."""
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    folder = mirror.inside(unquote(urlsplit(origin["url"]).path)) if "dir_info" in origin else None
    return folder, bool(origin.get("dir_info", {}).get("editable"))


class Installed:
    """What the project's interpreters have of the project: those of its virtual environments, or else PATH's."""

    def __init__(self, mirror: Mirror, prefix: str, venvs: list[Path]) -> None:
        self._mirror, self._prefix = mirror, prefix
        self._on_path = _import_path(mirror.project / prefix)
        self._sites = [site for venv in venvs for site in venv.glob("lib/*/site-packages")] or self._on_path
        self._fixed = self._fixed_installs()

    def variables(self, env: Mapping[str, str], *, always: bool) -> dict[str, str]:
        """A PYTHONPATH that turns any interpreter's imports to the copy; unless `always`, only if PATH's needs it."""
        flat = [str(self._mirror.copy / folder) for folder, is_flat in self._fixed.values() if is_flat]
        if not (always or flat or self._path_leads_to_project()):
            return {}
        hook = self._mirror.notes / "python"
        hook.mkdir()
        shutil.copyfile(Path(__file__).with_name("import_hook.py"), hook / "sitecustomize.py")
        (hook / "folders").write_bytes(os.fsencode(f"{self._mirror.project}\0{self._mirror.copy}"))
        inherited = env.get("PYTHONPATH") or os.environ.get("PYTHONPATH")
        return {"PYTHONPATH": os.pathsep.join(filter(None, [str(hook), inherited, *flat]))}

    def stale_install(self) -> str:
        if names := [name for name, (_, is_flat) in self._fixed.items() if not is_flat]:
            return (
                f"Python imports an installed version of {listed(names)}, which no change to the project reaches. "
                "Install it with: pip install -e ."
            )
        return ""

    def _path_leads_to_project(self) -> bool:
        pointers = (file for site in self._on_path for file in site.iterdir() if _POINTER.fullmatch(file.name))
        return any(self._mirror.rewrite(text) != text for text in map(script_text, pointers))

    def _fixed_installs(self) -> dict[str, tuple[Path, bool]]:
        """The project's packages that are installed and not editable: their folder, and whether it can be imported."""
        root = self._mirror.copy / self._prefix
        manifests = (script_text(root / name) for name in ("pyproject.toml", "setup.cfg", "setup.py"))
        names = {_normal(found[1]) for found in map(_NAME.search, manifests) if found}
        fixed = {}
        for info in (info for site in self._sites for info in site.glob("*.dist-info")):
            package, name = Distribution.at(info), info.name.partition("-")[0]
            folder, editable = _installed_from(self._mirror, package)
            if not folder and _normal(name) in names:
                folder = Path(self._prefix)
            if folder and not editable and (self._mirror.copy / folder).is_dir():
                modules = {file.parts[0] for file in package.files or () if file.suffix == ".py"} - {".."}
                if modules and not any(map(_POINTER.fullmatch, modules)):
                    fixed[name] = folder, all((self._mirror.copy / folder / module).exists() for module in modules)
        return fixed


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _import_path(root: Path) -> list[Path]:
    """The package folders of the Python that a command in the project would start."""
    program = shutil.which("python") or shutil.which("python3")
    try:
        ask = [program or "python3", "-c", "import sys; print(*sys.path, sep='\\n')"]
        done = subprocess.run(ask, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=_ASK_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [
        Path(line)
        for line in os.fsdecode(done.stdout).splitlines()
        if line.endswith("-packages") and os.path.isdir(line)
    ]


def _is_extension(file: Path) -> bool:
    tagged = re.search(r"\.(cpython-|abi3|pypy)", file.name)
    return file.suffix == ".so" and bool(tagged or file.with_name("__init__.py").exists())


def missing_extensions(mirror: Mirror, absent: Iterable[str], prefix: str) -> str:
    """Says so if the project has compiled modules that the copy lacks."""
    compiled = [
        os.path.relpath(mirror.project / path, mirror.project / prefix)
        for path in absent
        if _is_extension(mirror.project / path) and not os.path.lexists(mirror.copy / path)
    ]
    if not compiled:
        return ""
    return (
        f"A copy lacks the compiled {listed(compiled)}, which git ignores. Name the command that builds it in "
        "agent_teams.copies.setup, or the file in agent_teams.copies.share if its sources will not change."
    )
