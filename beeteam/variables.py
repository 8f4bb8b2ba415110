"""The variables by which git finds a repository wherever it runs. Hooks and aliases pass them on to us."""

from __future__ import annotations

import os

_REPOSITORY = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
    "GIT_NAMESPACE",
    "GIT_SHALLOW_FILE",
    "GIT_GRAFT_FILE",
    "GIT_QUARANTINE_PATH",
    "GIT_CONFIG",
)


def leading_back() -> list[str]:
    """Returns those that this process has. A command in a copy must not, or its git would change the user's."""
    return [name for name in _REPOSITORY if name in os.environ]


def inherited() -> dict[str, str]:
    """Returns this process's variables without those."""
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY}
