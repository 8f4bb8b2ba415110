"""Python imports this at its start. It waits for pytest or unittest to be imported, and then makes them report.

It runs in the project's own Python, which may be older than bee-team's.
"""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


class Watcher:
    """An import hook that finds nothing itself. It sees which runner is being loaded."""

    def find_spec(self, name, path=None, target=None):
        if name == "_pytest.config":
            import bee_team_probe

            bee_team_probe.join_pytest()
        elif name == "unittest.signals" and "unittest.result" in sys.modules:
            import bee_team_probe

            bee_team_probe.join_unittest(sys.modules["unittest.result"].TestResult)


def run_the_hidden_sitecustomize():
    """This file hides the one that Python would otherwise import, which Homebrew and Debian rely on."""
    from importlib.machinery import PathFinder

    spec = PathFinder.find_spec("sitecustomize", [path for path in sys.path if "bee-results-" not in path])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


if sys.version_info[0] > 2:  # noqa: UP036
    if os.environ.get("BEE_TEAM_PROBES") == os.path.dirname(HERE):
        sys.meta_path.insert(0, Watcher())
    run_the_hidden_sitecustomize()
