"""`bee-team apply`: puts a run's patch into the working tree, or on a new branch."""

from __future__ import annotations

from argparse import Namespace

from beeteam.cli.selection import project_root
from beeteam.engine.finishing import applying


def apply(options: Namespace) -> None:
    folder = applying.choose(project_root(), options.run or "")
    print(applying.apply(folder) if options.branch is None else applying.commit(folder, options.branch))
