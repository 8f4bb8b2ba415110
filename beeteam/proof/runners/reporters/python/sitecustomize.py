"""Python imports this at its start. It waits for pytest or unittest to be imported, and then makes them report.

It runs in the project's own Python, which may be older than bee-team's.
"""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def load_the_reporter():
    """Under a name that is no file's, so that a coverage report does not count the reporter as the project's code."""
    reporter = sys.modules["bee_team_reporter"] = type(sys)("bee_team_reporter")
    reporter.FOLDER = os.path.dirname(HERE)
    with open(os.path.join(HERE, "bee_team_reporter.py"), "rb") as source:
        exec(compile(source.read(), "<bee-team reporter>", "exec"), vars(reporter))
    sys.meta_path.insert(0, reporter.Watcher())
    os.close(os.open(os.path.join(reporter.FOLDER, "loaded"), os.O_WRONLY | os.O_CREAT))


def run_the_hidden_sitecustomize():
    """This file hides the one that Python would otherwise import, which Homebrew and Debian rely on."""
    from importlib.machinery import PathFinder

    spec = PathFinder.find_spec("sitecustomize", [path for path in sys.path if "bee-results-" not in path])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


if sys.version_info[0] > 2:  # noqa: UP036
    if os.environ.get("BEE_TEAM_REPORTERS") == os.path.dirname(HERE):
        load_the_reporter()
    sys.path[:] = [path for path in sys.path if path != HERE]
    run_the_hidden_sitecustomize()
