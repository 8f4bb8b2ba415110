"""`bee-team new`: writes a starter recipe."""

from __future__ import annotations

import re
from argparse import Namespace
from pathlib import Path

from beeteam.catalog.index import Catalog
from beeteam.catalog.models import STEP_ID
from beeteam.cli.selection import project_root
from beeteam.errors import Refusal
from beeteam.templating import fill
from beeteam.text import one_line

_STARTER = Path(__file__).parent / "templates/team.md.j2"


def new(options: Namespace) -> None:
    """Writes a starter recipe under .bee/teams. Refuses a name that is taken."""
    root = project_root()
    name = options.name
    if not re.fullmatch(STEP_ID, name):
        raise Refusal(f'"{one_line(name)}" cannot name a recipe. Use letters, digits, - and _, as in release-check.')
    taken = Catalog(root).find_recipe(name)
    if taken:
        raise Refusal(f'The recipe "{name}" exists already, in {taken.source.path}. Choose another name.')
    path = root / ".bee/teams" / name / "team.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(fill(_STARTER, name=name))
    print(f"Wrote {path}\nCheck it: bee-team validate {name}\nRun it: /team:run {name} TASK")
