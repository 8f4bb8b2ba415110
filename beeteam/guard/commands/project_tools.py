"""Knows the commands that run a project's tests and linters."""

from __future__ import annotations

import os
import re

from beeteam import shell

# For each language: the files that show a project to be written in it, how its test runs start, and its linters.
_LANGUAGES = {
    "python": (
        r"pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|Pipfile|(tox|pytest)\.ini|.*\.py",
        r"pytest|py\.test|unittest|doctest|nose2|tox|nox|coverage run -m (pytest|unittest)|hatch test"
        r"|((python[\d.]* )?(\S*/)?manage\.py|django-admin|django) test",
        r"ruff (check|format)|flake8|pylint|mypy|pyright|basedpyright|ty check|black|isort",
    ),
    "javascript": (
        r"package\.json|deno\.jsonc?",
        r"jest|vitest|mocha|ava|tap|jasmine|playwright test|node( --\S+)* --test|(deno|bun) test"
        r"|(npm|pnpm|yarn|bun)( run| run-script)? (t|test(:\S+)?)",
        r"eslint|prettier|tsc|oxlint|biome (check|lint|format)|deno (lint|fmt|check)"
        r"|(npm|pnpm|yarn|bun)( run| run-script)? (lint|format|typecheck|type-check)(:\S+)?",
    ),
    "go": (r"go\.(mod|work)", r"go test|gotestsum", r"go (vet|fmt)|gofmt|staticcheck|golangci-lint run"),
    "rust": (r"Cargo\.toml", r"cargo( \+\S+)? (t|test|nextest run)", r"cargo( \+\S+)? (check|clippy|fmt)|rustfmt"),
    "ruby": (r"Gemfile|Rakefile", r"rspec|(rake|rails) (test|spec)", r"rubocop|standardrb"),
    "jvm": (r"pom\.xml|build\.gradle(\.kts)?", r"(mvnw?|gradlew?)( -\S+)* (\S*:)?(test|check|verify)", r"ktlint"),
    "dotnet": (r".*\.(sln|csproj|fsproj)", r"dotnet test", r"dotnet format"),
    "php": (r"composer\.json", r"phpunit|pest|composer test|php artisan test", r"phpstan|phpcs|psalm"),
    "elixir": (r"mix\.exs", r"mix test", r"mix (format|credo)"),
    "swift": (r"Package\.swift", r"swift test", r"swiftlint"),
    "cmake": (r"CMakeLists\.txt", r"ctest", r"clang-(tidy|format)"),
    "make": (r"GNUmakefile|[Mm]akefile", r"make( -[sjk]\d*)* (tests?|check)$", r"make( -[sjk]\d*)* lint$"),
}
_SWEEP = ["bee-team", "sweep"]


def runs_tests(call: shell.Call, suite: str) -> bool:
    """Returns whether the call is known to be a test run. `suite` is the project's own command for that, or ""."""
    if _is_suite(call, suite) or swept_command(call):
        return True
    return any(_starts_with(tests, call) for _, tests, _ in _LANGUAGES.values())


def is_projects_own(call: shell.Call, suite: str, folders: list[str]) -> bool:
    """Returns whether the call runs the suite, or a test runner or a linter of a language that the project uses.

    That is the language of its suite, and any whose manifest lies in one of the `folders`.
    """
    if _is_suite(call, suite) or swept_command(call):
        return True
    names = [name for folder in folders if os.path.isdir(folder) for name in os.listdir(folder)]
    for manifest, tests, linters in _LANGUAGES.values():
        if _starts_with(f"{tests}|{linters}", call):
            has_suite = any(_starts_with(tests, part) for part in shell.calls(suite, "/"))
            if has_suite or any(re.fullmatch(manifest, name) for name in names):
                return True
    return False


def swept_command(call: shell.Call) -> list[str]:
    """Returns the words of the command that `bee-team sweep` is to run, or none for any other call."""
    if call.words[:2] == _SWEEP and "--" in call.words:
        return call.words[call.words.index("--") + 1 :]
    return []


def _is_suite(call: shell.Call, suite: str) -> bool:
    """Returns whether the call is the suite's command, perhaps with more arguments, such as one test's name."""
    wanted = shell.simple_words(suite) if suite else None
    return wanted is not None and any(words[: len(wanted)] == wanted for words in call.readings)


def _starts_with(pattern: str, call: shell.Call) -> bool:
    """Options between a package manager and its subcommand do not count, as in `pnpm --filter api test`."""
    spellings = [*call.readings]
    spellings += [[words[0], *shell.after_options(words)] for words in call.readings if words[0] in ("npm", "pnpm")]
    return any(re.match(rf"(?:{pattern})(?: |$)", " ".join(words)) for words in spellings)
