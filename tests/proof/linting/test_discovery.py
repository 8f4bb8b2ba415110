import json

import pytest
from projects import write

from beeteam.proof.linting import discovery

HOOKS = """\
exclude: |
  (?x)^(
    vendor/.*  # not ours
  )$
repos:
  - repo: https://example.invalid/ruff-pre-commit
    hooks: [{id: ruff, args: [--fix, --select=I]}, {id: ruff-format, files: ^src/}, {id: trailing-whitespace}]
  - repo: local
    hooks:
      - {id: style, entry: tools/style.sh, language: script, types: [python]}
      - {id: slow, entry: make slow, language: system, stages: [pre-push]}
      - {id: fetched, entry: codespell, language: python}
"""
SCRIPTS = {"lint": "eslint . && prettier --check --single-quote src", "typecheck": "tsc -p ."}


@pytest.mark.parametrize(
    ("files", "path", "commands"),
    [
        ({"pyproject.toml": '[project]\nname = "blackjack"\n'}, "a.py", []),
        ({"pyproject.toml": "\ufeff[tool.ruff.lint]\r\n[tool.black]\r\n"}, "a.py", ["black", "ruff check"]),
        (
            {"ruff.toml": "", "requirements-dev.txt": "mypy==1.0\nflake8\n"},
            "a.py",
            ["ruff format", "ruff check", "flake8", "mypy"],
        ),
        ({"ruff.toml": ""}, "tests/data/ugly.py", []),
        (
            {"ruff.toml": "", "web/.prettierrc": "{}", "web/tsconfig.json": "{}"},
            "web/a.ts",
            ["prettier (in web)", "tsc (in web)"],
        ),
        ({"Cargo.toml": "", "core/Cargo.toml": ""}, "core/a.rs", ["cargo fmt (in core)", "cargo clippy (in core)"]),
        (
            {".pre-commit-config.yaml": HOOKS, "ruff.toml": ""},
            "src/a.py",
            ["ruff check --select=I", "ruff format", "./tools/style.sh"],
        ),
        ({".pre-commit-config.yaml": HOOKS}, "a.py", ["ruff check --select=I", "./tools/style.sh"]),
        ({".pre-commit-config.yaml": HOOKS}, "vendor/a.py", []),
        ({".pre-commit-config.yaml": "repos: [", "go.mod": ""}, "a.go", ["gofmt", "go vet"]),
    ],
)
def test_the_linters_of_a_file_are_those_that_the_project_names(tmp_path, files, path, commands):
    write(tmp_path, files)
    assert [one.name for one in discovery.of_project(tmp_path, [path]) if one.concerns(path)] == commands


def test_a_script_keeps_its_flags_and_a_formatter_that_checks_is_made_to_write(tmp_path):
    manifest = {"scripts": SCRIPTS, "devDependencies": {"eslint": "9", "prettier": "3"}}
    write(tmp_path, {"package.json": json.dumps(manifest), "pnpm-lock.yaml": "", "tsconfig.json": "{}"})
    lines = [one.line or one.command for one in discovery.of_project(tmp_path, ["src/a.ts"])]
    assert lines == ["prettier --write --single-quote src", "pnpm run lint", "pnpm run typecheck"]


def test_a_gate_that_checks_the_format_also_gives_the_formatter():
    found = discovery.of_gates({"lint": "uv run ruff check . && uv run ruff format --check .", "fmt": "make fmt"})
    assert [one.line or one.command for one in found if one.formats] == ["uv run ruff format .", "make fmt"]
