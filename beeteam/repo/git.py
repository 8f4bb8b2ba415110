"""The one place that starts git."""

from __future__ import annotations

import os
import re
import signal
import subprocess
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from beeteam import variables
from beeteam.errors import Refusal
from beeteam.text import printable

# Git answers no question at all in such a repository, so its silence must not be read as "no".
_REFUSED = re.compile(r"^fatal: (detected dubious ownership|unsafe repository|bad config line|unknown repo)", re.M)


class GitError(Refusal):
    """Git failed. `said` has its own words, and `code` is None if it is missing or ran out of time."""

    def __init__(self, root: Path, said: str, code: int | None = None) -> None:
        super().__init__(f"git failed in {root}: {printable(said).strip() or f'exit {code}'}")
        self.said = said
        self.code = code


def run(
    root: Path,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
    ok: Collection[int] = (0,),
) -> bytes:
    """Runs git and returns what it printed. Raises GitError if it fails.

    `env` adds to this process's variables, and `ok` has the exit codes that are no failure.
    """
    # With no terminal, ssh cannot ask for a passphrase, and all that git started can be stopped together.
    with start(root, *arguments, env=env, detached=timeout is not None) as process:
        try:
            output, errors = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise GitError(root, f"it gave no answer in {timeout:g} seconds") from None
    if process.returncode not in ok:
        raise GitError(root, errors.decode("utf-8", "replace"), process.returncode)
    return output


def start(
    root: Path, *arguments: str, env: Mapping[str, str] | None = None, detached: bool = False
) -> subprocess.Popen[bytes]:
    """Starts git with a pipe at each end, for output that may be too large to read whole."""
    try:
        return subprocess.Popen(
            ["git", "--no-optional-locks", "-C", str(root), *arguments],
            env={**variables.inherited(), "LANGUAGE": "en", "GIT_TERMINAL_PROMPT": "0", **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=detached,
        )
    except FileNotFoundError:
        raise GitError(root, "git is not on PATH. Install it, and try again.") from None


def git(root: Path, *arguments: str) -> str | None:
    """Returns what git printed, or None if it failed or is missing. Raises GitError if it refuses the repository."""
    try:
        return run(root, *arguments).decode("utf-8", "surrogateescape")
    except GitError as error:
        if _REFUSED.search(error.said):
            raise
        return None


def line(root: Path, *arguments: str) -> str:
    """Returns a one-line answer of git's, such as an id or a path, or "" if git failed."""
    return (git(root, *arguments) or "").removesuffix("\n")


def commit_id(root: Path, revision: str) -> str:
    """Returns the full id of the commit that the revision names, or "" if it names none."""
    return line(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")


def split(output: bytes) -> list[str]:
    """Returns the items of output that git made with -z."""
    return [item for item in os.fsdecode(output).split("\0") if item]


def joined(items: Iterable[str]) -> bytes:
    """Returns the items as input for a command that reads with -z."""
    return os.fsencode("".join(f"{item}\0" for item in items))


def quoted(path: str | Path) -> str:
    """Quotes a path as git reads it from a list, whatever characters it holds."""
    return '"' + str(path).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
