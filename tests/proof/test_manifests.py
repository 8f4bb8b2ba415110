import pytest

from beeteam.proof.commands import run
from beeteam.proof.manifests import command_for, is_manifest

SCRIPTS = '{"scripts": {"test": "jest", "lint": "eslint ."}}'
WORKSPACE = {"package.json": '{"workspaces": ["a"]}', "a/package.json": SCRIPTS}
MANAGE = "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'shop.settings')"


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
        ({"manage.py": MANAGE, "shop/tests.py": ""}, "tests", "python3 manage.py test"),
        ({"manage.py": MANAGE, "pyproject.toml": "", "uv.lock": ""}, "tests", "uv run python manage.py test"),
        ({"manage.py": MANAGE, "requirements.txt": "pytest"}, "tests", "python3 manage.py test"),
        ({"src/manage.py": MANAGE, "requirements.txt": ""}, "tests", "python3 src/manage.py test src"),
        ({"manage.py": MANAGE, "pytest.ini": "DJANGO_SETTINGS_MODULE = shop"}, "tests", "python3 -m pytest"),
        (
            {"manage.py": MANAGE, "requirements.txt": "pytest-django", "test_a.py": "def test_a(): ..."},
            "tests",
            "python3 -m pytest --ds=shop.settings",
        ),
        ({"manage.py": "import flask", "setup.py": "", "test_a.py": ""}, "tests", "python3 -m unittest discover -s ."),
        ({"setup.py": "", "my env/pyvenv.cfg": ""}, "tests", "'my env/bin/python' -m unittest discover -s tests"),
        ({"setup.py": "pytest", "docs-env/pyvenv.cfg": ""}, "tests", "python3 -m pytest"),
        ({"pnpm-workspace.yaml": "packages: [a]", "a/package.json": SCRIPTS}, "tests", "pnpm -r --no-bail run test"),
        ({"pnpm-workspace.yaml": "packages: [a]", "a/package.json": SCRIPTS}, "build", ""),
        ({**WORKSPACE}, "tests", "npm run test --workspaces --if-present"),
        ({**WORKSPACE, "yarn.lock": "__metadata:"}, "tests", "yarn workspaces foreach -A run test"),
        ({**WORKSPACE, "yarn.lock": "# yarn lockfile v1"}, "tests", "yarn workspaces run test"),
        ({"CMakeLists.txt": "project(a)"}, "tests", ""),
        ({"CMakeLists.txt": "project(a)\ninclude(CTest)", "Makefile": "test:"}, "tests", "make test"),
        (
            {"CMakeLists.txt": "project(a)", "out/debug/CMakeCache.txt": ""},
            "build",
            "cmake -S . -B out/debug && cmake --build out/debug",
        ),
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


def test_manifests_and_lock_files_are_told_from_sources():
    manifests = ["uv.lock", "apps/web/package.json", "requirements/dev.txt", "Makefile", "build.gradle.kts", "go.sum"]
    others = ["src/package.json.py", "notes/dev.txt", "README.md"]
    assert list(filter(is_manifest, manifests + others)) == manifests
