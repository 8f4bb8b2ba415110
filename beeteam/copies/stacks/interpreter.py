"""A Python outside the project, such as conda's or the system's. It is shared, and made to import the copy's code."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

from beeteam.copies.stacks import python_packages
from beeteam.copies.stacks.mirror import Mirror, script_text
from beeteam.copies.stacks.stack import Fitted, NewCopy, Stack
from beeteam.copies.stacks.venv import is_environment, site_folders
from beeteam.text import listed

_ASK_SECONDS = 20


class Interpreter(Stack):
    manifests = ("environment.y*ml", "Pipfile", "Pipfile.lock", "pdm.lock", "pytest.ini")

    def fit(self, copy: NewCopy) -> Fitted:
        if not copy.project.has("*.py"):
            return Fitted()
        shared = [site for folder in filter(is_environment, copy.shared) for site in site_folders(folder)]
        on_path = [site for site in _sites_on_path(copy) if not site.is_relative_to(copy.mirror.copy)]
        has_cloned_environment = any(is_environment(clone) for clone in copy.clones if clone.parent.name != ".tox")
        in_use = shared if shared or has_cloned_environment else on_path
        fixed = python_packages.fixed_installs(copy, in_use)
        problems = [*fixed.problems, *_missing_extensions(copy)]
        if copy.for_worker and not fixed.import_folders and not _lead_to_project(copy.mirror, [*shared, *on_path]):
            return Fitted(problems=problems)
        folders = [str(_import_hook(copy.mirror)), copy.inherited.get("PYTHONPATH"), *map(str, fixed.import_folders)]
        return Fitted({"PYTHONPATH": os.pathsep.join(filter(None, folders))}, problems=problems)


def _sites_on_path(copy: NewCopy) -> list[Path]:
    """Returns the package folders of the Python that a command in the copy would start."""
    path = copy.inherited.get("PATH")
    program = shutil.which("python", path=path) or "python3"
    ask = [program, "-B", "-E", "-c", "import sys; print(*sys.path, sep='\\n')"]
    try:
        done = subprocess.run(
            ask, cwd=copy.root, env=copy.inherited, stdin=subprocess.DEVNULL, capture_output=True, timeout=_ASK_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    lines = os.fsdecode(done.stdout).splitlines()
    return [Path(line) for line in lines if line.endswith("-packages") and os.path.isdir(line)]


def _lead_to_project(mirror: Mirror, sites: list[Path]) -> bool:
    texts = (script_text(pointer) for site in sites for pointer in python_packages.pointers(site))
    return any(mirror.rewrite(text) != text for text in texts)


def _import_hook(mirror: Mirror) -> Path:
    folder = mirror.notes / "python"
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(Path(__file__).with_name("import_hook.py"), folder / "sitecustomize.py")
    (folder / "folders").write_bytes(os.fsencode(f"{mirror.project}\0{mirror.copy}"))
    return folder


def _missing_extensions(copy: NewCopy) -> list[str]:
    project = copy.project
    compiled = [
        os.path.relpath(project.top / path, project.top / project.prefix)
        for path in project.absent
        if _is_extension(project.top / path) and not os.path.lexists(copy.mirror.copy / path)
    ]
    if copy.has_setup or not compiled:
        return []
    return [
        f"A copy lacks the compiled {listed(compiled)}, which git ignores. Name the command that builds it in "
        "agent_teams.copies.setup, or the file in agent_teams.copies.include if its sources will not change."
    ]


def _is_extension(file: Path) -> bool:
    tagged = re.search(r"\.(cpython-|abi3|pypy)", file.name)
    return file.suffix == ".so" and bool(tagged or file.with_name("__init__.py").exists())
