"""The folder to give to `claude --plugin-dir`, however bee-team was installed."""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

from beeteam import __version__
from beeteam.catalog.sources import FROM_WHEEL, PLUGIN_ROOT
from beeteam.store import files


def plugin_dir() -> Path:
    """Returns the checkout, or a plugin put together from the wheel's files, which runs on this same Python."""
    if not FROM_WHEEL:
        return PLUGIN_ROOT
    contents = _contents()
    # A reinstall from git can change the files and keep the version, and a running session still needs its copy.
    digest = hashlib.sha256(repr(sorted(contents.items())).encode()).hexdigest()
    folder = Path(files.data_path("plugins", f"{__version__}-{digest[:12]}")).absolute()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with files.Lock(folder.parent):
        if not all((folder / name).is_file() for name in contents):
            _assemble(folder, contents)
    return folder


def _contents() -> dict[str, bytes]:
    """Returns every file of the plugin, laid out as in a checkout. The launcher and the hooks read `interpreter`."""
    package = PLUGIN_ROOT.parent
    contents = {"interpreter": os.fsencode(sys.executable) + b"\n"}
    for path in (*package.rglob("*"), *package.with_name("bridge").rglob("*")):
        top = PLUGIN_ROOT if path.is_relative_to(PLUGIN_ROOT) else package.parent
        name = path.relative_to(top)
        if path.is_file() and "__pycache__" not in name.parts:
            contents[str(name)] = path.read_bytes()
    return contents


def _assemble(folder: Path, contents: dict[str, bytes]) -> None:
    """Writes the folder, which appears whole or not at all."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "plugin")
        for name, content in contents.items():
            path = draft / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            if content.startswith(b"#!"):  # Not every installer keeps a wheel's run bits.
                path.chmod(0o755)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
