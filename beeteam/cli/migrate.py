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
    paths = _files(options.paths)
    changed = broken = 0
    for path in paths:
        try:
            if migration.migrate(path, check=options.check):
                changed += 1
                print(printable(f"{'Would rewrite' if options.check else 'Rewrote'} {path}"))
        except NotFrontmatter:
            continue
        except Broken as error:
            broken += 1
            print(error, file=sys.stderr)
    outcome = "would change" if options.check else "changed"
    print(f"{changed:,} of {count(len(paths), 'file')} {outcome}." + (f" {broken:,} failed." if broken else ""))
    return int(bool(broken or (options.check and changed)))


def _files(named: list[str]) -> list[Path]:
    if named:
        paths = [
            path
            for name in named
            for path in (sources.markdown_files(Path(name)) if os.path.isdir(name) else [Path(name)])
        ]
    else:
        root = sources.real(project_root())
        paths = []
        for path in (path for folder in sources.agent_folders(root) for path in sources.markdown_files(folder)):
            if sources.real(path).is_relative_to(root):
                paths.append(path)
            else:
                print(printable(f"Skipped {path}: it links out of the project. Name it to migrate it."))
    return list({sources.real(path): path for path in paths}.values())
