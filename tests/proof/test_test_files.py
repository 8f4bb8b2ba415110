from pathlib import Path

import pytest
import yaml
from runners import write

from beeteam.catalog.models import StepFile
from beeteam.guard.owned import owns
from beeteam.proof.test_files import changes_runner, is_test_file, near
from beeteam.run.ownership import compiled

TOML = '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-q"\n[tool.ruff]\nfix = true\n'
PACKAGE = '{"version": "1", "scripts": {"test": "npm run unit", "unit": "jest", "start": "node ."}}'


TESTS = """test.js lib/test.ts test-parse.mjs app/test/a.e2e-spec.ts src/a.spec.tsx index.test-d.ts app/tests.py
    src/parser/tests.rs src/jvmTest/kotlin/A.kt src/it/java/ShopIT.java Shop/CartTests.swift Shop.UnitTests/A.cs
    spec/a_spec.rb t/a.t features/pay.feature src/a_test.cc fixtures/in/a.json cli/help.golden""".split()  # noqa: SIM905
SOURCE = ["openapi.spec.yaml", "src/main/java/Audit.java", "src/testing.py", "src/latest/a.js", "contests/a.js"]
SOURCE += ["fixtures/models.py", "shop/fixtures/countries.json"]


def test_the_develop_team_s_test_writer_owns_just_what_counts_as_a_test():
    recipe = yaml.safe_load((Path(__file__).parents[2] / "recipes/teams/develop/team.md").read_text().split("---")[1])
    (step,) = [StepFile.model_validate(step) for step in recipe["steps"] if step.get("proof") == "red"]
    assert [path for path in TESTS + SOURCE if is_test_file(path)] == TESTS
    assert [path for path in TESTS + SOURCE if owns(compiled(step.owns), path)] == TESTS


def test_tests_are_told_from_source():
    assert all(map(is_test_file, ["tests/data/a.csv", "pkg/a_test.go", "src/a.spec.ts", "a/conftest.py"]))
    assert not any(map(is_test_file, ["src/contest.py", "latest/a.js", "attest.go", "src/Contest.java"]))


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "changes"),
    [
        ("a/conftest.py", "x = 1", "1", "2", True),
        ("vitest.config.ts", "x = 1", "1", "2", True),
        ("pyproject.toml", TOML, "-q", "--deselect a.py", True),
        ("pyproject.toml", TOML, '"1"', '"2"', False),
        ("pyproject.toml", TOML, "true", "false", False),
        ("pyproject.toml", TOML, "\n", "\r\n", False),
        ("web/package.json", PACKAGE, "jest", "true", True),
        ("web/package.json", PACKAGE, "node .", "node a", False),
        ("Makefile", "all:\n\tcc a.c\ntest:\n\tpytest\n", "pytest", "true", True),
        ("Makefile", "all:\n\tcc a.c\ntest:\n\tpytest\n", "a.c", "b.c", False),
        ("a_test.go", "package a\n", "a\n", "a\nfunc TestMain(m *testing.M) {\n}\n", True),
        ("calc.py", "x = 1", "1", "2", False),
    ],
)
def test_an_edit_that_could_change_how_tests_run(path, text, old, new, changes):
    assert changes_runner(path, text.encode(), text.replace(old, new).encode()) == changes


@pytest.mark.parametrize(
    ("command", "changed", "narrowed"),
    [
        ("uv run pytest -q tests -c pytest.ini", "split.py", "uv run pytest -q -c pytest.ini tests/test_split.py"),
        ("go test ./...", "calc/sum.go", "go test ./calc"),
        ("cd web && npm test", "web/a.js", "(cd web && npm exec --no -c 'vitest run a.test.js')"),
        ("pytest", "other.py", ""),
        ("./run-all", "split.py", ""),
    ],
)
def test_the_tests_near_a_change(tmp_path, command, changed, narrowed):
    write(tmp_path, {"tests/test_split.py": "def test_a(): ...", "pytest.ini": "", "calc/a_test.go": "func TestA"})
    write(tmp_path, {"web/package.json": '{"scripts": {"test": "vitest run"}}', "web/a.test.js": "test('a')"})
    assert near(command, [changed], tmp_path) == narrowed
