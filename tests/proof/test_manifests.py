import pytest

from beeteam.proof.commands import run
from beeteam.proof.manifests import command_for

SCRIPTS = '{"scripts": {"test": "jest", "lint": "eslint ."}}'


@pytest.mark.parametrize(
    ("project", "gate", "command"),
    [
        ({}, "tests", ""),
        ({"package.json": SCRIPTS}, "tests", "npm test"),
        ({"package.json": SCRIPTS}, "build", ""),
        ({"package.json": SCRIPTS, "pnpm-lock.yaml": ""}, "lint", "pnpm run lint"),
        ({"package.json": SCRIPTS, "bun.lock": ""}, "tests", "bun run test"),
        ({"package.json": '{"scripts": {"test": "echo Error: no test specified"}}'}, "tests", ""),
        ({"package.json": "{"}, "tests", ""),
        ({"package.json": "[]"}, "tests", ""),
        ({"pyproject.toml": "[project\n"}, "tests", ""),
        ({"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": ""}, "tests", "uv run python -m pytest"),
        ({"setup.py": "", "tests/test_a.py": "def test_a(): ..."}, "tests", "python3 -m pytest"),
        ({"pytest.ini": "", ".venv/bin/python": ""}, "tests", ".venv/bin/python -m pytest"),
        ({"pyproject.toml": "[tool.ruff]"}, "lint", "ruff check ."),
        ({"go.mod": "", "requirements.txt": "mkdocs"}, "tests", "go test ./..."),
        ({"Cargo.toml": ""}, "build", "cargo build"),
        ({"build.gradle.kts": "", "gradlew": ""}, "tests", "./gradlew test"),
        ({"Gemfile": "gem 'rspec'"}, "tests", "bundle exec rspec"),
        ({"composer.json": SCRIPTS}, "tests", "composer run-script test"),
        ({"Makefile": "test := 1\ncheck: all\n"}, "tests", "make check"),
    ],
)
def test_the_manifest_gives_the_command(tmp_path, project, gate, command):
    for name, text in project.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert command_for(tmp_path, gate) == command


def test_the_command_for_the_example_project_works(example_project):
    ran = run(command_for(example_project, "tests"), example_project, 60)
    assert (ran.command, ran.code) == ("python3 -m unittest discover -s tests", 0)
    assert "Ran 3 tests" in ran.output
