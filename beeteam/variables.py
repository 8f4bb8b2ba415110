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
    """Returns which of them this process has. With them, git in a copy would change the user's repository."""
    return [name for name in _REPOSITORY if name in os.environ]


def inherited() -> dict[str, str]:
    """Returns this process's variables, without those that lead git back to the user's repository."""
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY}
