"""`bee-team list`: shows the recipes and roles."""

from __future__ import annotations

import json
from argparse import Namespace

from beeteam.catalog.listing import listing, listing_text
from beeteam.cli.selection import project_root


def list_all(options: Namespace) -> None:
    """Prints every recipe and role, with the warnings about their files."""
    root = project_root()
    print(json.dumps(listing(root), indent=2) if options.json else listing_text(root))
