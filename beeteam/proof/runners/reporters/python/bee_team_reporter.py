"""Writes a line for each test of pytest and unittest, where reporting.py reads it. PYTEST_DONT_REWRITE

It runs in the project's own Python, which may be older than bee-team's.
"""

import os
import sys

FOLDER = globals().get("FOLDER")  # sitecustomize.py sets it
# Tests replace these with fakes, so the real ones are taken now.
open_file, write, getpid = os.open, os.write, os.getpid
state = {}


class Watcher:
    """An import hook that finds nothing itself. It sees which runner is being loaded."""

    def find_spec(self, name, path=None, target=None):
        if name == "_pytest.config":
            join_pytest()
        elif name == "unittest.signals" and "unittest.result" in sys.modules:
            join_unittest(sys.modules["unittest.result"].TestResult)


def start(runner):
    """Whether this is the runner that the command started, and not one that a test has started."""
    if os.environ.pop("BEE_TEAM_REPORTERS", "") != FOLDER:
        return False
    os.environ["PYTEST_ADDOPTS"] = own_options()
    with open(os.path.join(FOLDER, "starts"), "a") as starts:
        starts.write(runner + "\n")
    state["log"] = open_file(os.path.join(FOLDER, runner + ".jsonl"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    state["pid"], state["dumps"] = getpid(), __import__("json").dumps
    return True


def record(file, title, outcome, message=""):
    if getpid() == state["pid"]:
        key = f"{state['pid']} {file} {title}"
        line = state["dumps"]({"id": key, "file": file, "title": title, "outcome": outcome, "message": message})
        write(state["log"], line.encode() + b"\n")


def join_pytest():
    """Asks for this module as a plugin, in place of the JUnit report that stands in for it."""
    options = os.environ.get("PYTEST_ADDOPTS", "")
    if os.environ.get("BEE_TEAM_REPORTERS") == FOLDER and __name__ not in options:
        os.environ["PYTEST_ADDOPTS"] = f"-p {__name__} {own_options()}"


def own_options():
    """PYTEST_ADDOPTS as the user or the command set it."""
    options = os.environ.get("PYTEST_ADDOPTS", "").replace(f"-p {__name__}", "")
    return options.replace(os.environ.get("BEE_TEAM_PYTEST_OPTIONS", ""), "").strip()


def pytest_addoption(pluginmanager):
    """The first hook that pytest calls on a plugin."""
    if start("pytest"):
        pluginmanager.register(PytestPlugin())


class PytestPlugin:
    def __init__(self):
        self.outcomes = {}

    def pytest_load_initial_conftests(self):
        error = (yield).excinfo
        if error and hasattr(error[1], "path"):
            cause = getattr(error[1], "cause", None) or error[1].excinfo[1]
            record(str(error[1].path), "", "broken", f"{type(cause).__name__}: {cause}")

    # What pytest.hookimpl would set. This module is imported while pytest is, and so cannot import it.
    pytest_load_initial_conftests.pytest_impl = {"hookwrapper": True}  # noqa: RUF012

    def pytest_configure(self, config):
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        # One old failure must not keep the other tests from running.
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0

    def pytest_collectreport(self, report):
        if not report.passed:
            self.note(report.nodeid, "broken" if report.failed else "skipped", report.longreprtext)

    def pytest_runtest_logstart(self, nodeid):
        if self.outcomes.pop(nodeid, "") == "failed":  # The same test is run twice, and its failure stands.
            self.outcomes[nodeid] = "failed"
        else:
            self.note(nodeid, "started")

    def pytest_runtest_logreport(self, report):
        is_subtest = hasattr(report, "context")
        if self.outcomes.get(report.nodeid) == "failed" or (is_subtest and not report.failed):
            return
        if report.failed:
            no_fixture = report.when == "setup" and "available fixtures:" in report.longreprtext
            self.outcomes[report.nodeid] = "failed"
            printed = "".join(f"\n--- {title} ---\n{text}" for title, text in report.sections)
            self.note(report.nodeid, "broken" if no_fixture else "failed", report.longreprtext + printed)
        elif report.skipped or (report.passed and report.when == "call"):
            self.note(report.nodeid, report.outcome)

    def note(self, nodeid, outcome, message=""):
        file, _, title = nodeid.partition("::")
        record(os.path.join(self.root, file), title, outcome, message)


def join_unittest(result_class):
    """Every runner that is built on unittest, Django's too, tells its results to a subclass of this class."""

    def listen(name, listener):
        method = getattr(result_class, name)

        def heard(result, *arguments, **named):
            if "result" not in state and name in ("startTestRun", "startTest") and start("unittest"):
                state["result"] = result
                result.failfast = False
            if state.get("result") is result:
                listener(result, *arguments, **named)
            return method(result, *arguments, **named)

        setattr(result_class, name, heard)

    def failed(result, test, err):
        note_case(test, "failed", result._exc_info_to_string(err, test))

    def subtest(result, test, subtest, err):
        message = result._exc_info_to_string(err, test) if err else ""
        note_case(subtest, "failed" if err else "passed", message)
        if err:
            note_case(test, "failed", message)

    listen("startTestRun", lambda result: None)
    listen("startTest", lambda result, test: note_case(test, "started"))
    listen("addSuccess", lambda result, test: note_case(test, "passed"))
    listen("addFailure", failed)
    listen("addError", failed)
    listen("addSubTest", subtest)
    listen("addSkip", lambda result, test, reason: note_case(getattr(test, "test_case", test), "skipped"))
    listen("addExpectedFailure", lambda result, test, err: note_case(test, "skipped"))
    listen("addUnexpectedSuccess", lambda result, test: note_case(test, "failed", "It was expected to fail."))


def note_case(test, outcome, message=""):
    case = getattr(test, "test_case", test)  # A subtest belongs to a case.
    kind = type(case)
    if kind.__module__ == "unittest.loader":  # It stands for a module that could not be imported.
        if outcome != "started":
            file = find_module(case._testMethodName, message)
            record(file, "" if file else case._testMethodName, outcome.replace("failed", "broken"), message)
    elif kind.__name__ == "_ErrorHolder":  # It stands for a failed setUpClass or setUpModule: "setUpClass (a.B)".
        fixture, _, owner = case.id().rstrip(")").partition(" (")
        module, _, group = (owner, "", "") if owner in sys.modules else owner.rpartition(".")
        record(file_of(module), "::".join(filter(None, (group, fixture))), outcome.replace("failed", "broken"), message)
    elif kind.__module__ in ("doctest", "unittest.case") or not hasattr(case, "_testMethodName"):
        record("", case.id(), outcome, message)
    else:
        title = f"{kind.__name__}::{case._testMethodName}"
        detail = "" if case is test else f"[{test._subDescription()}]"
        record(file_of(kind.__module__), title + detail, outcome, message)


def file_of(module):
    return os.path.abspath(getattr(sys.modules.get(module), "__file__", None) or module)


def find_module(name, message):
    """The file of a module that failed to import. Named on the command line, only its last part is known."""
    paths = (os.path.join(folder, *name.split(".")) for folder in sys.path)
    candidates = [path + ending for path in paths for ending in (".py", os.sep + "__init__.py")]
    candidates += [part for part in message.split('"') if part.endswith(os.sep + name + ".py")]
    return next((os.path.abspath(path) for path in candidates if os.path.isfile(path)), "")
