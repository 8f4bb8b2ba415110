"""A scripted week of ordinary sessions, with five workflows planted among retries, slices and unrelated commands."""

from __future__ import annotations

import random

from beeteam.suggest.commands import names_in
from beeteam.suggest.sessions import PastSession

HOUR = 3600 * 1000
SESSIONS = 26
# Each workflow as it is typed, with the number of sessions that have it whole and the files that they touch.
PLANTED = [
    (
        ["npm test", "npx tsc --noEmit", "npm run lint -- --fix", "git push -u origin HEAD", "gh pr create --fill",
         "gh pr checks --watch"],
        9, ["test/api/orders.test.ts"],
    ),
    (
        ["npm test", "npm version minor", "npm run build", "git push --follow-tags",
         "TOKEN=hunter2 bash scripts/deploy.sh", "gh release create v1.2.0 --notes 'hunter2'"],
        3, ["CHANGELOG.md"],
    ),
    (
        ["npx prisma migrate dev --name add_orders", "npx prisma generate", "npm run db:seed"],
        4, ["prisma/schema.prisma"],
    ),
    (
        ["docker compose -f compose.test.yml up -d", "npx playwright test", "docker compose down"],
        4, ["e2e/checkout.spec.ts"],
    ),
    (
        ["npm run i18n:extract", "python3 tools/translate.py --key hunter2", "make -C locales compile"],
        3, ["locales/de/app.po"],
    ),
]  # fmt: skip
LOOKING = ["ls src", "git status", "git diff", "cat package.json", "rg -n total src | head", "git log --oneline"]
STRAYS = ["npm install", "npm run dev", "docker ps", "npx prettier --write .", "gh issue view 7", "npm ls", "node -v"]


def week(seed: int) -> tuple[list[PastSession], list[list[str]]]:
    """The sessions as the hook would record them, and the steps of each planted workflow.

    Workflows fall on sessions at random, so some share one. Eight more sessions have a slice of the first.
    """
    dice = random.Random(seed)
    work: list[list[tuple[list[str], list[str]]]] = [[] for _ in range(SESSIONS)]
    for typed, times, files in reversed(PLANTED):
        for session in dice.sample(work, times):
            session.append((typed, files))
    chain, _, files = PLANTED[0]
    for session in dice.sample([one for one in work if (chain, files) not in one], 8):
        start = dice.choice([0, 0, 1, 2])
        session.append((chain[start : start + dice.randint(2, 4)], files))
    sessions = []
    for number, parts in enumerate(work):
        lines = [line for typed, _ in parts for line in _with_retry(typed, dice)]
        for line in (*dice.choices(LOOKING, k=6), *dice.sample(STRAYS, dice.randint(0, 3))):
            lines.insert(dice.randint(0, len(lines)), line)
        ran = [name for line in lines for name in names_in(line)]
        touched = [f"src/{dice.choice(['api', 'ui', 'jobs'])}/index.ts", *(one for _, some in parts for one in some)]
        start = (number + 1) * 6 * HOUR
        sessions.append(PastSession(f"s{number}", start, start + HOUR, sorted(set(ran)), touched, ["Bash"], [], ran))
    return sessions, [[name for line in typed for name in names_in(line)] for typed, _, _ in PLANTED]


def _with_retry(typed: list[str], dice: random.Random) -> list[str]:
    """Three times in ten, a step fails and the one before it is run again."""
    at = dice.randrange(1, len(typed))
    return [*typed[: at + 1], *typed[at - 1 :]] if dice.random() < 0.3 else typed
