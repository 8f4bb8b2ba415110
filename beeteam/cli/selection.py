"""Which project, run and request a command means."""

from __future__ import annotations

import sys
from argparse import Namespace
from pathlib import Path

from beeteam.engine.starting.request import FLAGS, Request
from beeteam.errors import Refusal
from beeteam.names import APPLYING_NOTE
from beeteam.repo.project import find_root
from beeteam.store import runs


def project_root() -> Path:
    """Finds the project. No command may see it with half a patch, so an `apply` that was killed is completed first."""
    root = find_root(Path.cwd())
    if (root / APPLYING_NOTE).exists():
        from beeteam.engine.finishing.applying import complete_interrupted  # slow to load

        for line in complete_interrupted(root):
            print(line, file=sys.stderr)
    return root


def chosen_run(options: Namespace) -> runs.RunFolder:
    folder = runs.choose(project_root(), options.run)
    if folder is None:
        raise Refusal("This project has no run yet. Start one: echo 'the symptom' | bee-team start debug")
    return folder


def requested(options: Namespace) -> Request:
    """The request that the command's flags make, with no task yet."""
    request = Request()
    for flag in FLAGS.values():
        for given in getattr(options, flag.field, None) or []:
            flag.set(request, given)
    return request


def read_stdin(limit: int) -> str:
    """A little past the limit is enough to refuse the input, however long it is."""
    return sys.stdin.buffer.read(limit + 16).decode("utf-8-sig", "replace").removesuffix("\n").removesuffix("\r")


def write_out(data: bytes) -> None:
    """A patch must reach stdout byte for byte, whatever the encoding of the files in it."""
    sys.stdout.flush()
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.write(data)
    else:
        sys.stdout.write(data.decode("utf-8", "surrogateescape"))
    sys.stdout.flush()
