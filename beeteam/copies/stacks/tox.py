"""tox. It would make its environments anew in each copy, and download all that they hold."""

from __future__ import annotations

import os
import re
from pathlib import Path

from beeteam.copies.stacks.stack import Project, Stack

# Those that test with one Python, and the one that builds the package. A project may have dozens of others.
_NEEDED = re.compile(r"py[\d.]*|\.pkg")


class Tox(Stack):
    manifests = ("tox.ini", "tox.toml")

    def clones(self, project: Project) -> dict[str, Path]:
        folders = (path for path, original in project.ignored(".tox").items() if original.is_dir())
        made = ((folder, name) for folder in folders for name in os.listdir(project.top / folder))
        return project.originals(f"{folder}/{name}" for folder, name in made if _NEEDED.fullmatch(name))
