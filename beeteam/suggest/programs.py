"""How well-known programs are called, and the words that are safe to record for any other."""

from __future__ import annotations

import re


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SHELLS = words("sh bash zsh dash")
# These run a script.
INTERPRETERS = SHELLS | words("python node tsx ts-node ruby php perl pwsh elixir")
# These run another program, either at once or after one of the subcommands given.
RUNNERS = words("npx pnpx bunx uvx yarn pnpm bun")
RUN_WITH = {
    **dict.fromkeys(("uv", "poetry", "pipenv", "pipx", "pdm", "hatch", "pixi", "deno", "go"), words("run")),
    **dict.fromkeys(("pnpm", "yarn", "bun"), words("run exec dlx x")),
    **dict.fromkeys(("npm", "bundle"), words("exec")),
}
# The first word after these is a subcommand or a target.
WITH_SUBCOMMANDS = words("""
    alembic apt apt-get artisan aws az bazel brew bundle cargo cdk changeset composer conda cypress dart dbt deno
    django-admin docker docker-compose dotnet drizzle-kit dvc eas expo fastlane firebase flutter fly flyctl gcloud gh
    git glab go goreleaser gradle gradlew hatch helm heroku just knex kubectl make manage.py mix mkdocs mvn mvnw
    netlify next ng npm nx pdm pip pip3 pipenv pipx playwright podman poetry pre-commit prisma pulumi rails rake ruff
    rustup sam sequelize serverless setup.py sqlx supabase swift systemctl task terraform tofu turbo twine typeorm uv
    vite wrangler
""")
# These subcommands have subcommands or targets of their own.
GROUPS = re.compile(
    r"(npm|turbo|nx|composer) run|deno task|go mod|uv (pip|tool)|(docker|podman) (compose|buildx|image|system)"
    r"|(gh|glab) (pr|mr|issue|run|release|repo|workflow)|git (stash|worktree|submodule|bisect|lfs)|dotnet ef"
    r"|prisma (migrate|db)|supabase (db|migration|functions|gen)|kubectl (rollout|config)|helm (repo|dependency)"
    r"|(terraform|tofu) (state|workspace)|(aws|gcloud|az) \S+|fastlane (ios|android)"
)
# What follows these is a branch, a package or a password, however usual it looks.
COMPLETE = re.compile(r"git .+|.*\b(add|auth|install|login|remove|uninstall)|.*(pass|secret|token).*")
# Options that take no value.
SWITCHES = re.compile(
    r"--?|-[qsyvrB]|-j\d+|\+[\w.-]+|--(silent|quiet|yes|verbose|no-pager|frozen|locked|offline|no-sync|no-install)"
)
VERBS = words("""
    analyze apply audit build bump check clean compile compose create db deploy destroy diff doctor down dump export
    fix fmt format generate import init install lint list login logs migrate pack plan preview publish pull push
    release reset restart restore rollback rollout run seed serve start status stop sync test typecheck up update
    upgrade upload validate verify
""")
TARGETS = words("all canary ci dev development local prod production stage staging")
