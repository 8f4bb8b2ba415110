"""Which project and run a command means."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from beeteam.errors import Refusal
from beeteam.repo.project import find_root
from beeteam.store import runs


def project_root() -> Path:
    return find_root(Path.cwd())


def chosen_run(options: Namespace) -> runs.RunFolder:
    folder = runs.choose(project_root(), options.run)
    if folder is None:
        raise Refusal("This project has no run yet. Start one: echo 'the symptom' | bee-team start debug")
    return folder
