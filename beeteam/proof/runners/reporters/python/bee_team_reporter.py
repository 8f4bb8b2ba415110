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
        elif name in ("tox", "nox") and "environment" not in state:
            pass_on_to_commands()


def start(runner):
    """Starts the log and returns True, if this is the runner that the command started and not one that a test did."""
    if os.environ.pop("BEE_TEAM_REPORTERS", "") != FOLDER:
        return False
    leave_no_trace()
    with open(os.path.join(FOLDER, "starts"), "a") as starts:
        starts.write(runner + "\n")
    state["log"] = open_file(os.path.join(FOLDER, runner + ".jsonl"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    state["pid"] = getpid()
    state["dumps"] = __import__("json").dumps
    return True


def leave_no_trace():
    """Takes the reporters out of the environment that the tests will see."""
    remove("PATH", os.path.join(FOLDER, "bin"), os.pathsep)
    remove("PYTHONPATH", os.path.join(FOLDER, "python"), os.pathsep)
    remove("NODE_OPTIONS", f'--require "{FOLDER}/preload.cjs"', " ")
    remove("PYTEST_ADDOPTS", f"-p {__name__}", " ")
    remove("PYTEST_ADDOPTS", os.environ.pop("BEE_TEAM_PYTEST_OPTIONS", ""), " ")
    sys.meta_path[:] = [finder for finder in sys.meta_path if not isinstance(finder, Watcher)]


def remove(variable, part, separator):
    """Takes one part out of a variable, and unsets the variable if nothing is left."""
    if part and os.environ.get(variable):
        rest = (os.environ.pop(variable) + separator).replace(part + separator, "")[:-1]
        if rest:
            os.environ[variable] = rest


def pass_on_to_commands():
    """tox and nox give each command an environment of their own making, which must get the reporters too."""
    import subprocess

    state["environment"] = {name: value for name, value in os.environ.items() if name.startswith("BEE_TEAM_")}
    # One old failure must not keep the later commands from running.
    sections = ("testenv", "env_run_base", "tool.tox.env_run_base")
    overrides = [f"{section}.ignore_errors=true" for section in sections] + [os.environ.get("TOX_OVERRIDE")]
    os.environ["TOX_OVERRIDE"] = ";".join(filter(None, overrides))
    create = subprocess.Popen.__init__

    def create_with_reporters(process, *arguments, **named):
        if named.get("env") is not None:
            paths = filter(None, (os.path.join(FOLDER, "python"), named["env"].get("PYTHONPATH")))
            named["env"] = {**named["env"], **state["environment"], "PYTHONPATH": os.pathsep.join(paths)}
        create(process, *arguments, **named)

    subprocess.Popen.__init__ = create_with_reporters


def record(file, title, outcome, message=""):
    """Writes a test's result, which replaces any earlier one. A process that a test has forked writes none."""
    if getpid() == state["pid"]:
        append(file, title, outcome, message, id=f"{state['pid']} {file} {title}")


def append(file, title, outcome, message, **more):
    """Writes one line of the log."""
    line = state["dumps"](dict(more, file=file, title=title, outcome=outcome, message=message))
    write(state["log"], line.encode() + b"\n")


def join_pytest():
    """Asks for this module as a plugin, in place of the JUnit report that stands in for it."""
    options = os.environ.get("PYTEST_ADDOPTS", "")
    if os.environ.get("BEE_TEAM_REPORTERS") == FOLDER and __name__ not in options:
        remove("PYTEST_ADDOPTS", os.environ.get("BEE_TEAM_PYTEST_OPTIONS"), " ")
        os.environ["PYTEST_ADDOPTS"] = f"-p {__name__} {os.environ.get('PYTEST_ADDOPTS', '')}".strip()


def pytest_addoption(pluginmanager):
    """Registers the plugin. This is the first hook that pytest calls."""
    if start("pytest"):
        pluginmanager.register(PytestPlugin())


class PytestPlugin:
    def __init__(self):
        self.outcomes = {}

    def pytest_load_initial_conftests(self):
        error = (yield).excinfo
        if error and error[0].__name__ == "ConftestImportFailure":
            cause = getattr(error[1], "cause", None) or error[1].excinfo[1]
            record(str(error[1].path), "", "broken", f"{type(cause).__name__}: {cause}")

    # What pytest.hookimpl would set. This module is imported while pytest is, and so cannot import it.
    pytest_load_initial_conftests.pytest_impl = {"hookwrapper": True}  # noqa: RUF012

    def pytest_configure(self, config):
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        # One old failure must not keep the other tests from running.
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0
        # xdist would have its workers load this module, which they can no longer find.
        config.option.plugins = [name for name in config.option.plugins if name != __name__]

    def pytest_collectreport(self, report):
        if not report.passed:
            self.note(report.nodeid, "broken" if report.failed else "skipped", report.longreprtext)

    def pytest_runtest_logstart(self, nodeid):
        if self.outcomes.pop(nodeid, "") == "failed":  # The same test is run twice, and its failure stands.
            self.outcomes[nodeid] = "failed"
        else:
            self.note(nodeid, "started")

    def pytest_runtest_logreport(self, report):
        is_subtest = hasattr(getattr(report, "context", None), "kwargs")
        if is_subtest:
            self.note_subtest(report)
        if self.outcomes.get(report.nodeid) == "failed" or (is_subtest and not report.failed):
            return
        if report.failed:
            no_fixture = report.when == "setup" and "available fixtures:" in report.longreprtext
            self.outcomes[report.nodeid] = "failed"
            self.note(report.nodeid, "broken" if no_fixture else "failed", failure_of(report))
        elif report.skipped or (report.passed and report.when == "call"):
            self.note(report.nodeid, report.outcome)

    def note(self, nodeid, outcome, message=""):
        file, _, title = nodeid.partition("::")
        record(os.path.join(self.root, file), title, outcome, message)

    def note_subtest(self, report):
        file, _, title = report.nodeid.partition("::")
        # pytest 9 has already turned the values into text, and the plugin before it has not.
        labels = [report.context.msg] + [f"{name}={value}" for name, value in sorted(report.context.kwargs.items())]
        label = ", ".join(str(part) for part in labels if part is not None)
        append(os.path.join(self.root, file), f"{title} [{label}]", report.outcome, failure_of(report))


def failure_of(report):
    """Returns a failed test's traceback and what it printed, or "" if it did not fail."""
    if not report.failed:
        return ""
    printed = "".join(f"\n--- {title} ---\n{text}" for title, text in report.sections)
    return report.longreprtext + printed


def join_unittest(result_class):
    """Listens to unittest's result class, of which every runner built on it, Django's too, uses a subclass."""

    def listen(name, listener):
        method = getattr(result_class, name)

        def heard(result, *arguments, **named):
            if "result" not in state and name in ("startTestRun", "startTest") and start("unittest"):
                state["result"] = result
                result.failfast = False
                let_django_send_failures()
            if state.get("result") is result or (name == "addSubTest" and is_unsent(result, *arguments)):
                listener(result, *arguments, **named)
            return method(result, *arguments, **named)

        setattr(result_class, name, heard)

    def failed(result, test, err):
        note_case(test, "failed", result._exc_info_to_string(err, test))

    def subtest(result, test, subtest, err):
        if not err:
            note_subtest(subtest, "passed")
            return
        message = result._exc_info_to_string(err, test)
        note_subtest(subtest, "failed", message)
        note_case(test, "failed", message)

    def skipped(result, test, reason):
        if hasattr(test, "test_case"):
            note_subtest(test, "skipped")
        note_case(getattr(test, "test_case", test), "skipped")

    listen("startTestRun", lambda result: None)
    listen("startTest", lambda result, test: note_case(test, "started"))
    listen("addSuccess", lambda result, test: note_case(test, "passed"))
    listen("addFailure", failed)
    listen("addError", failed)
    listen("addSubTest", subtest)
    listen("addSkip", skipped)
    listen("addExpectedFailure", lambda result, test, err: note_case(test, "skipped"))
    listen("addUnexpectedSuccess", lambda result, test: note_case(test, "failed", "It was expected to fail."))


def is_unsent(result, test=None, subtest=None, err=None):
    """Returns whether this is a passing subtest, which a worker of Django's --parallel does not tell its parent."""
    return "result" in state and type(result).__name__ == "RemoteTestResult" and subtest is not None and err is None


def let_django_send_failures():
    """Without tblib, a worker cannot send a traceback, and the first failure ends the whole run. It sends the rest."""
    django = sys.modules.get("django.test.runner")
    if getattr(django, "tblib", True):
        return

    def without_traceback(method):
        def send(result, *arguments):
            err = arguments[-1]
            return method(result, *arguments[:-1], err and (err[0], err[1], None))

        return send

    for name in ("addError", "addFailure", "addSubTest"):
        setattr(django.RemoteTestResult, name, without_traceback(getattr(django.RemoteTestResult, name)))


def note_subtest(subtest, outcome, message=""):
    case = subtest.test_case
    label = subtest._subDescription()
    if type(subtest._message) is object:  # It stands for no message, which unittest no longer knows after pickling.
        label = label.replace(f"[{subtest._message}]", "").strip()
    title = f"{type(case).__name__}::{case._testMethodName}[{label}]"
    append(file_of(type(case).__module__), title, outcome, message)


def note_case(case, outcome, message=""):
    """Records the outcome of one of unittest's cases, under its file and title."""
    if outcome == "skipped" and state.get("failed") is case:  # A later subtest is skipped, and the failure stands.
        return
    if outcome == "failed":
        state["failed"] = case
    kind = type(case)
    if kind.__module__ == "unittest.loader":  # It stands for a module that could not be imported.
        if outcome != "started":
            file = find_module(case._testMethodName, message)
            record(file, "" if file else case._testMethodName, outcome.replace("failed", "broken"), message)
    elif kind.__name__ == "_ErrorHolder":  # It stands for a failed setUpClass or setUpModule: "setUpClass (a.B)".
        fixture, _, owner = case.id().rstrip(")").partition(" (")
        module = owner
        group = ""
        if owner not in sys.modules:
            module, _, group = owner.rpartition(".")
        record(file_of(module), "::".join(filter(None, (group, fixture))), outcome.replace("failed", "broken"), message)
    elif kind.__module__ in ("doctest", "unittest.case") or not hasattr(case, "_testMethodName"):
        record("", case.id(), outcome, message)
    else:
        record(file_of(kind.__module__), f"{kind.__name__}::{case._testMethodName}", outcome, message)


def file_of(module):
    return os.path.abspath(getattr(sys.modules.get(module), "__file__", None) or module)


def find_module(name, message):
    """Returns the file of a module that failed to import. On the command line, only its last part is named."""
    paths = (os.path.join(folder, *name.split(".")) for folder in sys.path)
    candidates = [path + ending for path in paths for ending in (".py", os.sep + "__init__.py")]
    candidates += [part for part in message.split('"') if part.endswith(os.sep + name + ".py")]
    return next((os.path.abspath(path) for path in candidates if os.path.isfile(path)), "")
