"""The last rehearsal of each project. It is kept outside the repository, which could otherwise excuse its own tests."""

from __future__ import annotations

import hashlib
from pathlib import Path

from beeteam.run.events import UNREADABLE
from beeteam.run.rehearsal import Rehearsal
from beeteam.run.stored import dump, load
from beeteam.store import files

_VERSION = 1


def recall(root: Path, fingerprint: str) -> Rehearsal | None:
    """Returns the project's last rehearsal, if it can be read and was made under the same conditions."""
    try:
        record = files.read_json(_path(root))
        if (record["version"], record["fingerprint"]) == (_VERSION, fingerprint):
            return load(Rehearsal, record["rehearsal"])
    except (*UNREADABLE, OSError):
        pass
    return None


def remember(root: Path, fingerprint: str, rehearsal: Rehearsal) -> None:
    """Stores the rehearsal in place of the last one."""
    files.write_json(_path(root), {"version": _VERSION, "fingerprint": fingerprint, "rehearsal": dump(rehearsal)})


def forget(root: Path) -> None:
    """Makes the project's next run rehearse."""
    _path(root).unlink(missing_ok=True)


def _path(root: Path) -> Path:
    return Path(files.data_path("rehearsals", f"{hashlib.sha256(bytes(root.resolve())).hexdigest()}.json"))
