"""Makes `bee-team` callable from the user's own shell, which does not have the plugin's bin/ on its PATH."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from beeteam.catalog.sources import FROM_WHEEL, PLUGIN_ROOT
from beeteam.errors import Refusal


def _installed_script() -> Path:
    """Returns the command that the installer made from the wheel."""
    from importlib import metadata

    scripts = (path for path in metadata.files("bee-team") or [] if path.name == "bee-team")
    return next((Path(path.locate()).resolve() for path in scripts if "bundled" not in path.parts), Path("bee-team"))


LAUNCHER = _installed_script() if FROM_WHEEL else PLUGIN_ROOT / "bin" / "bee-team"


def link_path() -> Path:
    return Path.home() / ".local" / "bin" / "bee-team"


def is_linked() -> bool:
    return os.path.realpath(link_path()) == os.path.realpath(LAUNCHER)


def is_outdated() -> bool:
    """Returns whether our link leads to another copy of bee-team."""
    return _is_ours(link_path()) and not is_linked()


def is_on_path() -> bool:
    """Returns whether the link's folder is on PATH."""
    return link_path().parent in map(Path, os.get_exec_path())


def command() -> str:
    """Returns how to call the launcher in a line that the user pastes."""
    return "bee-team" if is_linked() and is_on_path() else shlex.quote(str(LAUNCHER))


def link() -> None:
    """Links the launcher into ~/.local/bin. Refuses to replace anything but an earlier link of ours."""
    path = link_path()
    if os.path.lexists(path):
        if not _is_ours(path):
            raise Refusal(f"{path} is not a link made by bee-team, so it was left as it is.")
        path.unlink()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(LAUNCHER)


def _is_ours(path: Path) -> bool:
    """Returns whether bee-team made the link. An upgrade moves the plugin, so it may lead to where a copy was."""
    target = Path(os.path.realpath(path))
    if not path.is_symlink() or target.parts[-2:] != ("bin", "bee-team"):
        return False
    return not target.exists() or (target.parents[1] / "beeteam" / "__init__.py").exists()
