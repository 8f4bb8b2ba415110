"""`bee-team update`: checks the client again."""

from __future__ import annotations

from argparse import Namespace

from beeteam.claude.skills.update import update as update_project
from beeteam.cli.selection import project_root


def update(options: Namespace) -> None:
    """Examines the client again, or with --disable declines teams for this project."""
    print(update_project(project_root(), disable=options.disable))
