"""How the user wants to take a patch. `bee-team apply` and `/team:apply` share these flags."""

from __future__ import annotations

import argparse
import shlex
from typing import NamedTuple, NoReturn

from beeteam.errors import Refusal


class Taking(NamedTuple):
    run: str | None = None  # None for the latest that has ended
    branch: str | None = None  # empty for a name in the project's style
    pull_request: bool = False
    message: str = ""
    other: bool = False  # whether it is the second of two patches


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Gives the parser an argument for each field of Taking."""
    parser.add_argument("run", nargs="?")
    parser.add_argument("--branch", nargs="?", const="", metavar="NAME", help="commit it on a new branch instead")
    parser.add_argument("--pull-request", "--pr", action="store_true", help="commit, push and open a pull request")
    parser.add_argument("--message", default="", metavar="TEXT", help="the commit's message, in your own words")
    parser.add_argument("--other", action="store_true", help="take the second patch, where a run offers two")


def of_options(options: argparse.Namespace) -> Taking:
    """Returns what the parsed arguments ask for."""
    taking = Taking(*(getattr(options, field) for field in Taking._fields))
    if taking.message and taking.branch is None and not taking.pull_request:
        raise Refusal("--message is for a commit. Add --branch or --pull-request.")
    return taking


class _SlashParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message}\n{self.format_usage().strip()}")


def of_line(line: str) -> Taking:
    """Returns what the text after `/team:apply` asks for."""
    parser = _SlashParser(prog="/team:apply", add_help=False)
    add_arguments(parser)
    try:
        words = shlex.split(line)
    except ValueError as error:
        parser.error(str(error))
    return of_options(parser.parse_args(words))
