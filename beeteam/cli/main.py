"""Parses the command line. A command's module is imported only when it runs, which keeps each one quick."""

from __future__ import annotations

import argparse
import importlib
import sys
from collections.abc import Sequence

from beeteam.cli.parser import build_parser
from beeteam.errors import Refusal


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = build_parser()
    if arguments[:1] not in (["run"], ["bench"]):
        return parser.parse_args(arguments)
    cut = arguments.index("--") if "--" in arguments else len(arguments)
    # Only a command's own parser can take an optional positional after a flag.
    command_parser: argparse.ArgumentParser = parser.parse_known_args(arguments[:cut])[0].client_parser
    return command_parser.parse_intermixed_args(
        arguments[1:cut], argparse.Namespace(client_arguments=arguments[cut + 1 :])
    )


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command that the arguments name, and returns its exit code."""
    if sys.platform in ("win32", "cygwin", "msys"):
        how = "run wsl --install, then install Claude Code and bee-team inside it"
        print(f"bee-team does not run on native Windows. Use WSL: {how}.", file=sys.stderr)
        return 1
    if arguments is None:
        arguments = sys.argv[1:]
    options = _parse(list(arguments))
    module, function = options.handler.split(".")
    try:
        handler = getattr(importlib.import_module(f"beeteam.cli.{module}"), function)
        code: int | None = handler(options)
    except (Refusal, OSError) as error:
        print(error, file=sys.stderr)
        return getattr(error, "exit_code", 1)
    except KeyboardInterrupt:
        return 130
    return code or 0
