"""`bee-team clean`: frees the disk that idle copies and closed runs take."""

from __future__ import annotations

from argparse import Namespace

from beeteam.cli.selection import project_root
from beeteam.engine.finishing import freeing


def clean(options: Namespace) -> None:
    """Deletes what is no longer needed, and prints how much disk that freed."""
    root = project_root()
    freed = freeing.clean(root, all_projects=options.all_projects)
    if options.runs:
        names, size = freeing.delete_closed_runs(root)
        for name in names:
            print(f"Deleted {name}, with its report and patch.")
        freed += size
    print(f"Freed {freed / 1e6:,.1f} MB.")
    if not options.runs:
        print("Reports and patches stay. To delete those of closed runs too: bee-team clean --runs")
