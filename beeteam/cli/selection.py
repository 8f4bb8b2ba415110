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
    """Returns the run that the options name, else the open one, else the latest."""
    folder = runs.choose(project_root(), options.run)
    if folder is None:
        raise Refusal("This project has no run yet. Start one: echo 'the symptom' | bee-team start debug")
    return folder


def requested(options: Namespace) -> Request:
    """Returns the request that the command's flags make, with no task yet."""
    request = Request()
    for flag in FLAGS.values():
        for value in getattr(options, flag.field, None) or []:
            flag.set(request, value)
    return request


def read_stdin(limit: int) -> str:
    """Reads stdin as text, without its last line end. It stops a little past the limit, which the caller enforces."""
    text = sys.stdin.buffer.read(limit + 16).decode("utf-8-sig", "replace")
    return text.removesuffix("\n").removesuffix("\r")


def write_out(data: bytes) -> None:
    """Writes to stdout byte for byte, as a patch needs, whatever the encoding of the files in it."""
    sys.stdout.flush()
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.write(data)
    else:
        sys.stdout.write(data.decode("utf-8", "surrogateescape"))
    sys.stdout.flush()
