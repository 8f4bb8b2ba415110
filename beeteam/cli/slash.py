"""`bee-team slash`: what a slash command's ! line runs under the lead driver."""

from __future__ import annotations

from argparse import Namespace

from beeteam.claude.hooks import sandbox
from beeteam.claude.slash.dispatch import respond


def slash(options: Namespace) -> None:
    """Prints the slash command's answer, or the reason why it must wait."""
    print(sandbox.postpone(options.session) or respond(options.command, options.session, sandbox.own_folder()))
