import os
import shutil
import sys

import pytest
from desk import Desk
from lab import bills

from beeteam.store import consents


@pytest.fixture(autouse=True)
def _own_pytest_options(monkeypatch, inner_temporary_root):
    """Some tests run pytest. It must not get the options of this one, nor clear away what earlier sessions left."""
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    monkeypatch.setenv("PYTEST_DEBUG_TEMPROOT", str(inner_temporary_root))


@pytest.fixture(scope="session")
def inner_temporary_root(tmp_path_factory):
    return tmp_path_factory.mktemp("inner")


@pytest.fixture(scope="session")
def example_project(tmp_path_factory):
    return bills.copy_to(tmp_path_factory.mktemp("example") / "project")


@pytest.fixture
def desk(example_project, tmp_path, monkeypatch):
    """A copy of the example project as the current folder, with a scratch home and data folder."""
    shutil.copytree(example_project, tmp_path / "project")
    desk = Desk(tmp_path.resolve())
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "BEE_", "XDG_", "GIT_", "AI_AGENT")):
            monkeypatch.delenv(name)
    # A version manager's shim would make each start of Python ten times slower.
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(desk.home))
    monkeypatch.setenv("CLAUDE_PLUGIN_DATA", str(desk.data))
    monkeypatch.setenv("AI_AGENT", "claude-code_2-1-358_agent")  # so that no claude on PATH is ever asked
    monkeypatch.setattr(os, "fsync", lambda _: None)  # No test cuts the power, so none need wait for the disk.
    monkeypatch.chdir(desk.project)
    consents.save(desk.project, given=False)  # The user has chosen to be asked each time.
    return desk
