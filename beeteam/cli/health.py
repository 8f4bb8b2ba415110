"""`bee-team health`: finds out why something does not work."""

from __future__ import annotations

import os
from argparse import Namespace

from beeteam.cli.selection import project_root
from beeteam.health.diagnosis import diagnose


def health(options: Namespace) -> None:
    """Exits 0 even with problems, since finding them is its job. Scripts read `ok` in the JSON."""
    shown, _ = diagnose(
        project_root(),
        session=os.environ.get("CLAUDE_CODE_SESSION_ID", ""),
        prompt_hook_fired=None,
        as_json=options.json,
        remove_orphans=options.remove_orphans,
        reset_team_bridge=options.reset_team_bridge,
        link=options.link,
    )
    print(shown)
