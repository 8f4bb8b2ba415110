"""`bee-team apply`: puts a run's patch into the working tree, on a new branch, or into a pull request."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from beeteam.engine.finishing import applying, taking
from beeteam.repo.project import find_root


def apply(options: Namespace) -> None:
    """Takes the run's patch in the way that the flags ask for, and prints what was done."""
    print(applying.take(find_root(Path.cwd()), taking.of_options(options)))
