"""Installs the plugin into a client's scratch home, as the README says to."""

import shutil

from lab.client import CHECKOUT

_NOT_SHIPPED = shutil.ignore_patterns(".git", ".venv", ".clients", ".hypothesis", ".*_cache", "__pycache__", "types")


def copy_plugin(folder):
    return shutil.copytree(CHECKOUT, folder, symlinks=True, ignore=_NOT_SHIPPED)


def install(client, folder):
    for arguments in (("marketplace", "add", copy_plugin(folder)), ("install", "team@bee-team")):
        done = client.command("plugin", *arguments)
        assert done.returncode == 0, done.stdout + done.stderr
