"""`bee-team slash`: what a slash command's ! line runs under the lead driver."""

from __future__ import annotations

from argparse import Namespace

from beeteam.claude.slash.dispatch import respond


def slash(options: Namespace) -> None:
    print(respond(options.command, options.session))
