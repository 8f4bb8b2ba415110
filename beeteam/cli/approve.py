"""`bee-team approve`: lets this repository's recipes and roles replace built-in ones."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from beeteam.catalog.index import Catalog
from beeteam.catalog.replacements import Replacement
from beeteam.cli.selection import project_root
from beeteam.store import approvals, consents
from beeteam.text import printable


def approve(options: Namespace) -> int:
    """Approves every replacement that waits. With --check it only lists them, and returns 1 if there are any."""
    root = project_root()
    if options.revoke:
        _revoke(root)
        return 0
    catalog = Catalog(root)
    waiting = catalog.unapproved_replacements()
    if not waiting:
        print("Nothing in this repository waits for approval.")
        return 0
    if options.check:
        _print_files("Waits for approval", waiting)
        print("Read these files, then run: bee-team approve")
        return 1
    approvals.approve_replacements(root, [replacement.fingerprint for replacement in catalog.replacements])
    _print_files("Approved", waiting)
    print("The approval ends when one of these files changes. To withdraw it: bee-team approve --revoke")
    return 0


def _revoke(root: Path) -> None:
    approvals.approve_replacements(root, [])
    consents.forget(root)
    print("Nothing in this repository is approved to replace a built-in recipe or role.")
    print("The next run asks again whether workers may edit and run code in their copies.")


def _print_files(state: str, replacements: list[Replacement]) -> None:
    for replacement in replacements:
        print(f'{state}, as the built-in {replacement.kind} "{replacement.name}":')
        for path in dict.fromkeys(document.path for document in replacement.documents):
            print(printable(f"  {path}"))
