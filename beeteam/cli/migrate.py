"""The command that rewrites agent files' tool lists."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from pathlib import Path

from beeteam.catalog import migration, sources
from beeteam.catalog.problems import Broken
from beeteam.catalog.syntax.frontmatter import NotFrontmatter
from beeteam.cli.selection import project_root
from beeteam.text import count, printable


def migrate(options: Namespace) -> int:
    """Rewrites the files. Returns 1 if one is broken, or with --check if one would change."""
    paths = _files(options.paths)
    changed = broken = 0
    for path in paths:
        try:
            if migration.migrate(path, dry_run=options.check):
                changed += 1
                print(printable(f"{'Would rewrite' if options.check else 'Rewrote'} {path}"))
        except NotFrontmatter:
            continue
        except Broken as error:
            broken += 1
            print(error, file=sys.stderr)
    outcome = "would change" if options.check else "changed"
    summary = f"{changed:,} of {count(len(paths), 'file')} {outcome}."
    if broken:
        summary += f" {broken:,} failed."
    print(summary)
    if broken or (options.check and changed):
        return 1
    return 0


def _files(names: list[str]) -> list[Path]:
    """Returns the files to migrate, each once, however many links lead to it."""
    paths = _named_files(names) if names else _project_files()
    return list({sources.real(path): path for path in paths}.values())


def _named_files(names: list[str]) -> list[Path]:
    paths: list[Path] = []
    for name in names:
        if os.path.isdir(name):
            paths += sources.markdown_files(Path(name))
        else:
            paths.append(Path(name))
    return paths


def _project_files() -> list[Path]:
    root = sources.real(project_root())
    paths = []
    for folder in sources.agent_folders(root):
        for path in sources.markdown_files(folder):
            if sources.real(path).is_relative_to(root):
                paths.append(path)
            else:
                print(printable(f"Skipped {path}: it links out of the project. Name it to migrate it."))
    return paths
