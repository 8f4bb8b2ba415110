"""Which suites a change bears on, in a project with several languages or packages."""

import subprocess

import pytest
from projects import write

from beeteam.proof import calls
from beeteam.proof.manifests import packages

NODE = {"package.json": '{"scripts": {"test": "jest"}}', "a.test.js": ""}
PYTHON = {"pytest.ini": "", "tests/test_a.py": ""}
PYTEST = "python3 -m pytest"


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


@pytest.mark.parametrize(
    ("files", "suite", "changed", "lines"),
    [
        ({**NODE, **PYTHON}, "npm test", "app.py", [PYTEST]),
        ({**NODE, **PYTHON}, "npm test", "views/page.html", [PYTEST]),
        ({**NODE, **PYTHON}, "npm test", "app.js", []),
        ({**NODE, **PYTHON}, "npm test", "README.md", []),
        ({**NODE, "pytest.ini": ""}, "npm test", "tool.py", []),
        ({**PYTHON, **under("web ui", NODE)}, PYTEST, "web ui/src/app.ts", ["cd 'web ui' && npm test"]),
        ({**PYTHON, **under("web", NODE)}, PYTEST, "app.py", []),
        ({**under("api", PYTHON), **under("web", NODE)}, "", "api/app.py", [f"cd api && {PYTEST}"]),
        ({**NODE, **under("packages/a", NODE)}, "npm test", "packages/a/app.js", []),
        ({**NODE, **under("packages/a", NODE)}, "cd packages/a && npm test", "packages/a/app.js", []),
        ({**under("a", NODE), **under("b", NODE)}, "cd a && npm test", "b/app.js", ["cd b && npm test"]),
        ({**PYTHON, **under("tests/sample", NODE)}, PYTEST, "tests/sample/app.js", []),
        ({**PYTHON, **under("examples/a", NODE)}, PYTEST, "examples/a/app.js", []),
        ({**NODE, "go.mod": "", "a_test.go": ""}, "npm test", "a.go", ["go test ./..."]),
        ({**PYTHON, "Cargo.toml": "", "src/lib.rs": "fn f() {}"}, PYTEST, "src/lib.rs", []),
    ],
)
def test_a_changed_file_brings_the_suite_of_its_own_package(tmp_path, files, suite, changed, lines):
    write(tmp_path, files)
    assert [package.line for package in packages.beyond(suite, [], tmp_path, [changed])] == lines


@pytest.mark.parametrize(
    ("suite", "tested", "lines"),
    [
        (PYTEST, "tests/test_a.py", [f"cd api && {PYTEST}"]),
        (PYTEST, "api/tests/test_a.py", []),
        ("npm test", "tests/test_a.py", []),
    ],
)
def test_the_files_that_a_suite_names_show_which_packages_it_reaches(tmp_path, suite, tested, lines):
    write(tmp_path, {**NODE, **PYTHON, **under("api", PYTHON)})
    assert [package.line for package in packages.beyond(suite, [tested], tmp_path, ["api/app.py"])] == lines


@pytest.mark.parametrize(("first", "code"), [("true", 0), ("false", 1)])
def test_each_joined_suite_runs_from_the_root_and_any_failure_counts(tmp_path, first, code):
    line = packages.joined([f"cd / && {first}", "touch ran"])
    assert subprocess.run(line, shell=True, cwd=tmp_path).returncode == code
    assert (tmp_path / "ran").exists()


def test_an_old_failure_in_the_last_joined_suite_keeps_nothing_from_running(tmp_path):
    assert calls.never_reached(packages.joined(["jest", "cd api && pytest"]), tmp_path, starts=2) == ""
