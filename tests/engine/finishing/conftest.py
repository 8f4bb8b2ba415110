import os
import shutil

import pytest
from fixing import solve, start
from lab import bills

_FINISHED = {}


@pytest.fixture
def fixed(desk, tmp_path_factory):
    """A desk whose project has a finished run with a proved patch. The run is made once, and then copied."""
    if _FINISHED:
        shutil.copytree(_FINISHED["folder"], desk.project / ".bee", dirs_exist_ok=True)
    else:
        start(desk, "--without", "challenge")
        assert solve(desk).code == 0
        _FINISHED["folder"] = shutil.copytree(desk.project / ".bee", tmp_path_factory.mktemp("finished") / ".bee")
    for name, value in (("user.name", "Ann"), ("user.email", "ann@example.invalid")):
        bills.git(desk.project, "config", name, value)
    return desk


@pytest.fixture
def hook(desk):
    def write(path, script):
        os.makedirs((desk.project / path).parent, exist_ok=True)
        (desk.project / path).write_text(f"#!/bin/sh\n{script}\n")
        (desk.project / path).chmod(0o755)

    return write
