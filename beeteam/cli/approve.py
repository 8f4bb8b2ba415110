"""`bee-team approve`: lets this repository's recipes and roles replace built-in ones."""

from __future__ import annotations

from argparse import Namespace

from beeteam.catalog.index import Catalog
from beeteam.cli.selection import project_root
from beeteam.store import approvals, consents
from beeteam.text import printable


def approve(options: Namespace) -> int:
    root = project_root()
    if options.revoke:
        approvals.approve_replacements(root, [])
        consents.forget(root)
        print("Nothing in this repository is approved to replace a built-in recipe or role.")
        print("The next run asks again whether workers may edit and run code in their copies.")
        return 0
    catalog = Catalog(root)
    waiting = [one for one in catalog.replacements if not catalog.is_approved(one)]
    if not waiting:
        print("Nothing in this repository waits for approval.")
        return 0
    if not options.check:
        approvals.approve_replacements(root, [one.fingerprint for one in catalog.replacements])
    for one in waiting:
        print(f'{"Waits for approval" if options.check else "Approved"}, as the built-in {one.kind} "{one.name}":')
        for path in dict.fromkeys(document.path for document in one.documents):
            print(printable(f"  {path}"))
    if options.check:
        print("Read these files, then run: bee-team approve")
        return 1
    print("The approval ends when one of these files changes. To withdraw it: bee-team approve --revoke")
    return 0
