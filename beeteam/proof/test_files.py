"""Tells tests from source by their paths, and sees an edit that could change which tests run."""

from __future__ import annotations

import json
import posixpath
import re
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from beeteam.catalog.test_patterns import TEST_PATTERNS
from beeteam.proof import selection
from beeteam.proof.folders import walk
from beeteam.proof.results import SKIPPED, NamedResult

_TESTS = GitIgnoreSpec.from_lines(TEST_PATTERNS)
# No product is named so. `test_*.py` and `tests/` each leave a doubt, but not both together.
_SURELY_TESTS = GitIgnoreSpec.from_lines(
    """*.test.* *.spec.* *_test.go *.snap conftest.py __*__/ testdata/ **/src/test/java/ **/src/test/kotlin/
    **/test/**/test_* **/tests/**/test_* **/spec/**/*_spec.*""".split()  # noqa: SIM905
)
# Any change to one of these counts. A module at the top with a runner's name would be imported in its place.
_RUNNER_FILES = GitIgnoreSpec.from_lines(
    """conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml noxfile.py sitecustomize.py usercustomize.py *.pth
    /pytest.py /pytest/ /_pytest/ /unittest.py /unittest/ jest.config.* jest.setup.* jest-setup.* setupTests.*
    vitest.config.* vitest.*.config.* vitest.workspace.* vitest.setup.* .mocharc* karma.conf.* playwright.config.*
    node.config.json .npmrc __mocks__/ .rspec spec_helper.rb phpunit.xml* go.work **/.cargo/config*
    **/.config/nextest.toml tox.ini run*tests.* test.sh""".split()  # noqa: SIM905
)
# In these, only a part is about tests.
_SECTION = r"(?ms)^[ \t]*\[\[?[ \t]*(?:%s)\b.*?(?=^[ \t]*\[\[?[\w\"]|\Z)"
_RUNNER_PARTS = {
    r"pyproject\.toml": _SECTION
    % r"tool\.(?:pytest|tox|hatch\.envs|pdm\.scripts|poe)|project\.entry-points\.\W?pytest11"
    + r"|^[ \t]*(?:tool\.)?pytest\.[^\n]*",
    r"setup\.cfg": _SECTION % "tool:pytest|tox|testenv",
    r"Cargo\.toml": _SECTION % r"test|profile\.test"
    + r"|^[ \t]*(?:test|doctest|harness|autotests|members|default-members|exclude)[ \t]*=[^\n]*",
    r"(?:GNUm|[Mm])akefile|[Jj]ustfile": r"(?m)^[^\s#:=]*(?:test|check)[^\n]*(?:\n[ \t].*)*|^.*(?:TEST|SHELL|IGNORE).*",
    r"vite\.config\..*": r"(?s)\btest\s*:.*",
    r".*_test\.go": r"(?ms)^func (?:TestMain|init)\(.*?^}|^//go:build[^\n]*",
    r"__init__\.py": r"(?ms)^def load_tests\(.*?(?=^\S|\Z)",
}
_DECLARES_TESTS = {
    ".go": r"(?m)^func (?:Test|Example|Fuzz)",
    ".rs": r"#\[[\w:]*test\b",
    ".py": r"(?i)\b(?:def|class) \w*test",
}
_AFFIXES = re.compile(r"^test[_-]|[_.-](?:tests?|spec)$")
_MOST_NEAR = 20


def is_test_file(path: str) -> bool:
    """Returns whether the file has the path of a test, or of one that only tests use. `layout` weighs more evidence."""
    return _TESTS.match_file(path)


def is_surely_test(path: str) -> bool:
    """Returns whether the file's path leaves no doubt that it belongs to the tests."""
    return is_test_file(path) and _SURELY_TESTS.match_file(path)


def is_runner_file(path: str) -> bool:
    """Returns whether the whole file is about how tests run."""
    return _RUNNER_FILES.match_file(path)


def declares_tests(path: str, text: str) -> bool:
    """Returns whether a runner should find tests in the file, as it would not in fixtures or data."""
    suffix = PurePosixPath(path).suffix
    pattern = _DECLARES_TESTS.get(suffix, r"\b(?:test|it|describe)\b[.(]|@[Tt]est\b")
    return not path.endswith("conftest.py") and bool(re.search(pattern, text))


def changes_runner(path: str, before: bytes | None, after: bytes | None) -> bool:
    """Returns whether the edit could change which tests run, or how. None stands for a file that does not exist."""
    if is_runner_file(path):
        return before != after
    return _runner_part(posixpath.basename(path), before) != _runner_part(posixpath.basename(path), after)


def _runner_part(name: str, content: bytes | None) -> object:
    """Returns a value that is equal for two versions of a file that say the same about tests."""
    text = (content or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if name == "package.json":
        return _package_part(text)
    for names, pattern in _RUNNER_PARTS.items():
        if re.fullmatch(names, name):
            return [part.split() for part in re.findall(pattern, text)]
    return []


def _package_part(text: str) -> object:
    try:
        manifest = json.loads(text or "{}")
        scripts = manifest.get("scripts", {})
        called = " ".join(line for key, line in scripts.items() if "test" in key).split()
        settings = [manifest.get(key) for key in ("jest", "vitest", "mocha", "ava", "tap", "workspaces")]
        return settings, {key: line for key, line in scripts.items() if "test" in key or key in called}
    except (ValueError, AttributeError, TypeError):
        return text


def near(command: str, changed: list[str], cwd: Path) -> str:
    """Returns a command that runs only the tests among those files or named after them, or "" if there is none."""
    subjects = {subject_of(path) for path in changed}
    go_packages = {posixpath.dirname(path) for path in changed if path.endswith(".go")}

    def is_near(path: str) -> bool:
        if path.endswith(".go"):
            return posixpath.dirname(path) in go_packages
        return subject_of(path) in subjects

    tests = []
    for folder, names in walk(cwd):
        for name in sorted(names):
            path = (folder / name).relative_to(cwd).as_posix()
            if is_near(path) and _holds_tests(cwd, path):
                tests.append(NamedResult(path, "", SKIPPED))
    if not tests or len(tests) > _MOST_NEAR:
        return ""
    return selection.only(command, tests, cwd)


def _holds_tests(cwd: Path, path: str) -> bool:
    if not (path.endswith(selection.SUFFIXES) and is_test_file(path)):
        return False
    return declares_tests(path, (cwd / path).read_text("utf-8", "replace"))


def subject_of(path: str) -> str:
    """Returns what a file is about: `split` for src/split.js, split/__init__.py and tests/test_split.py alike."""
    file = PurePosixPath(path)
    name = file.stem
    if name in ("__init__", "index", "mod"):
        name = file.parent.name
    return _AFFIXES.sub("", name).lower()
