import os

import pytest
import stack_projects
from projects import new_project, project  # noqa: F401


@pytest.fixture
def installed(new_project, tmp_path, monkeypatch):  # noqa: F811
    """Makes an example as a user has it: installed, and with its environment activated if it needs that."""
    tools = tmp_path.resolve() / "tools"
    tools.mkdir()
    for name in [name for name in os.environ if name.upper().startswith(("PIP_", "UV_", "NPM_CONFIG_", "CONDA_"))]:
        monkeypatch.delenv(name)
    for name, value in stack_projects.variables(tools).items():
        monkeypatch.setenv(name, value)

    def install(example):
        made = new_project("work/my shop", git=False)
        example.make(made.root, tools)
        for name, folder in example.activated.items():
            monkeypatch.setenv(name, os.path.normpath(made.root / folder), prepend=os.pathsep)
        return made

    return install
